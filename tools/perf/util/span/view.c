// SPDX-License-Identifier: GPL-2.0
/* What commands do with spans: give samples theirs, keep the chosen ones, print the table. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <subcmd/pager.h>

#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "scan.h"
#include "table.h"
#include "view.h"
#include "waits.h"
#include "wall.h"

static int parse_times(struct span_filter *filter, const struct option *options,
		       struct perf_session *session)
{
	const char *times = options__string(options, "time");
	int room;

	if (!times || filter->ranges)
		return 0;
	return perf_time__parse_for_ranges_reltime(times, session, &filter->ranges, &room,
						   &filter->nr_ranges,
						   options__given(options, "reltime"));
}

/* One pass, with the counters' reads unless @counters is NULL. Says why it fails. */
int span_view__scan(struct span_view *view, const struct option *options, const char *path,
		    bool force, struct span_counters *counters)
{
	struct span_scan scan;
	struct evsel *evsel;
	int err = span_scan__run(&scan, path, force, /*need_markers=*/view->wanted ||
				 !(view->by_wall || view->lenient) || span_view__selects(view),
				 counters, &view->from);

	view->store = scan.store;
	if (!err) {
		evlist__for_each_entry(scan.replay.session->evlist, evsel)
			view->has_counters |= evsel__is_counter(evsel);
		err = parse_times(&view->filter, options, scan.replay.session);
	}
	if (!err && (view->by_wall || (view->likes_wall && span_store__has_switches(view->store))))
		err = span_wall__new(view, &scan);
	if (!err && view->table && options__given(options, "header") && !quiet)
		perf_session__fprintf_info(scan.replay.session, stdout,
					   options__given(options, "show-info"));

	/* First, since the pages of the file would count against us meanwhile. */
	span_scan__close(&scan);
	return err ?: span_selection__init(&view->selection, view->store, &view->filter);
}

/* Call this before opening the session, whose @path it may change. Says why it fails. */
int span_view__load(struct span_view *view, const struct option *options, const char **path,
		    bool force)
{
	if (span_view__check_options(view, options))
		return -EINVAL;
	if (!view->wanted && !view->by_wall && !span_view__selects(view)) {
		if (!view->from.nr)
			return 0;
		pr_warning("Warning: --span-from makes spans, but no option shows them.\n"
			   "Try --spans, --sort span or -F +span.\n");
	}

	if (replay__make_rereadable(path))
		return -EINVAL;
	return span_view__scan(view, options, *path, force, NULL) ?: span_store__index(view->store);
}

/*
 * For a command that keeps several files open, each with its own @ranges of time.
 * @view borrows the options of @model, so end it with span_view__unload().
 */
int span_view__load_like(struct span_view *view, const struct span_view *model,
			 const struct option *options, const struct perf_data *data,
			 const struct perf_time_interval *ranges, int nr_ranges)
{
	const char *path = data->path;

	*view = *model;
	if (ranges) {
		view->filter.ranges = memdup(ranges, nr_ranges * sizeof(*ranges));
		if (!view->filter.ranges)
			return -ENOMEM;
		view->filter.nr_ranges = nr_ranges;
	}
	return span_view__load(view, options, &path, data->force);
}

/* A sample without a time is put after the one before it, which therefore has to be there. */
static bool all_have_times(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!(evsel->core.attr.sample_type & PERF_SAMPLE_TIME))
			return false;
	}
	return true;
}

static int sieve_record(struct record_tap *tap, struct evsel *evsel,
			const struct perf_record_fields *fields)
{
	const struct span_view *view = container_of(tap, struct span_view, sieve);
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct span span;

	/* A count is the difference to the last one, and BPF's output can name another thread. */
	if (fields->header->type != PERF_RECORD_SAMPLE || (fields->present & needed) != needed ||
	    evsel->core.attr.sample_type & (PERF_SAMPLE_READ | PERF_SAMPLE_AUX) ||
	    evsel__is_bpf_output(evsel) ||
	    (evsel->evlist->core.tags && !all_have_times(evsel->evlist)))
		return 0;

	return !span_store__find(view->store, fields->tid, fields->time, &span) ||
	       !span__is_among(&span, view->selection.chosen);
}

/* Call this once the command has set up its @tool. */
void span_view__hook(struct span_view *view, const struct option *options, struct perf_tool *tool)
{
	/* Those events switch whatever span they are in. */
	if (!span_view__selects(view) || options__given(options, "switch-on") ||
	    options__given(options, "switch-off"))
		return;

	view->sieve.record = sieve_record;
	tool->tap = &view->sieve;
}

/* For a report's section on the counters, which is of the whole recording. */
bool span_view__hides_counters(const struct span_view *view)
{
	if (span_view__selects(view) && view->has_counters)
		pr_warning("The counters are left out: --spans shows their counts in spans.\n");
	return span_view__selects(view);
}

bool __span_view__attribute(const struct span_view *view, struct perf_sample *sample)
{
	struct span span;
	bool found = sample->time != -1ULL &&
		     span_store__find(view->store, sample->tid, sample->time, &span);

	sample->span = found ? span_store__path(view->store, span.row) ?: "[out of memory]" : NULL;
	return span_view__keeps(view, found ? &span : NULL);
}

struct by_key {
	const struct span_store	*store;
	const char		*key;
	char			room[SPAN_NUMBER_SIZE];
};

static const char *value_of(const struct span *span, size_t *len, void *arg)
{
	struct span_attribute attribute;
	struct by_key *by = arg;

	if (!span_store__find_attribute(by->store, span, by->key, strlen(by->key), &attribute))
		return NULL;

	span_attribute__spell(&attribute, by->room);
	*len = attribute.text_len;
	return attribute.text;
}

static int divide(struct span_view *view, struct span_instances *instances)
{
	struct by_key by = { .store = view->store, .key = view->by };

	if (view->slowest)
		return span_instances__find(instances, view->store, &view->selection, 0,
					    view->slowest) ?:
		       span_instances__set_apart(instances, view->store);
	if (!view->by)
		return 0;
	return span_store__check_key(view->store, by.key, strlen(by.key)) ?:
	       span_store__divide(view->store, value_of, &by);
}

/* perf report --spans, which needs one pass and so no copy of a pipe. */
int span_view__print_table(struct span_view *view, const struct option *options, const char *path,
			   bool force)
{
	struct span_counters counters = { .listed_only = view->slowest };
	struct span_table table = { .counters = &counters, .key = view->by };
	const char *separator = symbol_conf.field_sep;
	struct span_instances instances = {};
	int err = span_view__check_options(view, options);

	if (err)
		return err;
	if (strcmp(path, "-"))
		setup_pager();

	err = span_view__scan(view, options, path, force, &counters);
	if (err)
		goto out;

	table.store = view->store;
	err = divide(view, &instances) ?:
	      span_figures__init(&table.figures, view->store, &view->selection) ?:
	      span_counters__make_columns(&counters, view->store, &table.figures);
	if (!err && view->slowest)
		err = span_instances__fprintf(&instances, view->store, &counters, separator,
					      stdout);
	else if (!err)
		err = span_table__order(&table, options__string(options, "sort")) ?:
		      (separator ? 0 : span_figures__find_spread(&table.figures)) ?:
		      span_table__fprintf(&table, separator, stdout);
	if (err == -ENOMEM)
		pr_err("There is not enough memory for the table of spans\n");
	if (!err && span_store__nr_rows(view->store) == 1)
		pr_warning("The recording has no spans.\n");
	if (!err)
		span_counters__fprintf_withheld(&counters, stderr);
out:
	span_instances__exit(&instances);
	free(table.rows);
	span_figures__exit(&table.figures);
	span_counters__exit(&counters);
	return err;
}

/* The options stay, for another recording. */
void span_view__unload(struct span_view *view)
{
	span_wall__delete(view->wall);
	view->wall = NULL;
	span_ends__delete(view->ends);
	view->ends = NULL;
	*view->note = 0;
	span_selection__exit(&view->selection);
	span_store__delete(view->store);
	view->store = NULL;
	view->has_counters = false;
	zfree(&view->filter.ranges);
	view->filter.nr_ranges = 0;
}

void span_view__exit(struct span_view *view)
{
	span_view__unload(view);
	zfree(&view->filter.patterns);
	zfree(&view->filter.conditions);
}
