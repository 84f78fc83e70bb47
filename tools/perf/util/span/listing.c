// SPDX-License-Identifier: GPL-2.0
/*
 * The table of spans, or the slowest of a row, as lines to choose from.
 *
 * Each listing reads the recording for itself. The profile's store has no counters, and
 * those of single spans need a store that is divided for them, which can be done once.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/data.h"
#include "listing.h"
#include "table.h"
#include "view.h"

struct maker {
	struct span_view	view;
	struct span_counters	counters;
	struct span_table	table;
	struct span_instances	instances;
};

static int work_out(struct maker *m, const struct span_request *request)
{
	struct span_store *store = m->view.store;
	int err = 0;

	m->table = (struct span_table) { .store = store, .counters = &m->counters };
	m->counters.listed_only = request->row;
	if (request->row)
		err = span_instances__find(&m->instances, store, &m->view.selection, request->row,
					   request->slowest) ?:
		      span_instances__set_apart(&m->instances, store);
	if (!err)
		err = span_figures__init(&m->table.figures, store, &m->view.selection) ?:
		      span_counters__make_columns(&m->counters, store, &m->table.figures);
	if (err || request->row)
		return err;
	return span_table__order(&m->table, request->keys) ?:
	       span_figures__find_spread(&m->table.figures);
}

static int print(struct maker *m, const struct span_request *request, char **text)
{
	size_t size;
	FILE *fp = open_memstream(text, &size);
	int err;

	if (!fp)
		return -ENOMEM;

	if (request->row)
		err = span_instances__fprintf(&m->instances, m->view.store, &m->counters, NULL, fp);
	else
		err = span_table__fprintf(&m->table, NULL, fp);
	span_store__fprintf_flaws(m->view.store, fp);
	span_counters__fprintf_withheld(&m->counters, fp);
	return fclose(fp) ? -ENOMEM : err;
}

/* The lines below the header are those of the rows or spans, one for each. */
static int describe(struct maker *m, u32 nth, struct span_line *line)
{
	const struct span *span = nth < m->instances.nr ? &m->instances.spans[nth] : NULL;
	const char *path;

	if (!span && nth >= m->table.nr_rows)
		return 0;

	if (span)
		line->zoom.number = span->number;
	else
		line->zoom.row = m->table.rows[nth];

	path = span_store__path(m->view.store, span ? span->row : line->zoom.row);
	if (path && !span)
		line->name = strdup(path);
	else if (path && asprintf(&line->name, "%s #%u", path, span->number) < 0)
		line->name = NULL;
	return line->name ? 0 : -ENOMEM;
}

static int split(struct maker *m, struct span_listing *listing)
{
	char *rest = listing->text;
	size_t nr = 1;
	int err = 0;

	for (const char *pos = rest; (pos = strchr(pos, '\n')); pos++)
		nr++;
	listing->lines = calloc(nr, sizeof(*listing->lines));
	if (!listing->lines)
		return -ENOMEM;

	for (u32 i = 0; !err && rest && *rest; i++) {
		listing->lines[listing->nr_lines++].text = strsep(&rest, "\n");
		if (i)
			err = describe(m, i - 1, &listing->lines[i]);
	}
	return err;
}

/* Says why it fails, unless for lack of memory. */
int span_listing__init(struct span_listing *listing, const struct span_request *request)
{
	struct maker m = {
		.view.from = request->model->from, .view.filter = request->model->filter,
	};
	int err;

	m.view.filter.zoom = (struct span_zoom) {};
	m.view.filter.ranges = NULL;
	*listing = (struct span_listing) {};

	err = span_view__scan(&m.view, request->options, request->data->path, request->data->force,
			      &m.counters);
	if (!err) {
		listing->has_switches = span_store__has_switches(m.view.store);
		err = work_out(&m, request) ?: print(&m, request, &listing->text) ?:
		      split(&m, listing);
	}
	if (err)
		span_listing__exit(listing);

	span_instances__exit(&m.instances);
	free(m.table.rows);
	span_figures__exit(&m.table.figures);
	span_counters__exit(&m.counters);
	span_view__unload(&m.view);
	return err;
}

void span_listing__exit(struct span_listing *listing)
{
	for (u32 i = 0; i < listing->nr_lines; i++)
		free(listing->lines[i].name);
	zfree(&listing->lines);
	zfree(&listing->text);
	listing->nr_lines = 0;
}
