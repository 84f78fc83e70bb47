// SPDX-License-Identifier: GPL-2.0
/*
 * What a report must know of counters besides their attrs. It goes at the start
 * of the data, so that pipes and recordings that get killed have it too.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <linux/ctype.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <perf/event.h>

#include "util/counters/meta.h"
#include "util/counters/read.h"
#include "util/evlist.h"
#include "util/expr.h"
#include "util/metricgroup.h"
#include "util/rblist.h"
#include "util/strbuf.h"

#define PAYLOAD_OFFSET	offsetof(struct perf_record_event_update, name)

struct writer {
	const struct perf_tool *tool;
	perf_event__handler_t process;
	const struct expr_scanner_ctx *metric_target;
};

static int put(const struct writer *w, u64 id, u64 type, const void *payload, size_t size)
{
	size_t total = PERF_ALIGN(PAYLOAD_OFFSET + size, sizeof(u64));
	struct perf_record_event_update *update;
	int err;

	if (total > UINT16_MAX)
		return -E2BIG;

	update = zalloc(total + sizeof(*update));
	if (!update)
		return -ENOMEM;

	update->header.type = PERF_RECORD_EVENT_UPDATE;
	update->header.size = total;
	update->type = type;
	update->id = id;
	memcpy((void *)update + PAYLOAD_OFFSET, payload, size);
	err = w->process(w->tool, (union perf_event *)update, NULL, NULL);
	free(update);
	return err;
}

static int put_string(const struct writer *w, u64 id, u64 type, const char *text)
{
	return text && *text ? put(w, id, type, text, strlen(text) + 1) : 0;
}

static int add_string(struct strbuf *buf, const char *text)
{
	return strbuf_add(buf, text, strlen(text) + 1);
}

/*
 * Literals such as #num_packages are about this machine, and the report may be
 * elsewhere. They are whole numbers, and a decimal point would follow the locale.
 */
static int add_formula(const struct writer *w, struct strbuf *buf, const char *formula, int runtime)
{
	int err = 0;

	for (size_t len; !err && *formula; formula += len) {
		double value = NAN;
		char literal[64];

		for (len = 1; *formula == '#' && (isalnum(formula[len]) || formula[len] == '_');)
			len++;
		if (len > 1 && len < sizeof(literal)) {
			scnprintf(literal, len + 1, "%s", formula);
			value = expr__get_literal(literal, w->metric_target);
		}

		if (*formula == '?')
			err = strbuf_addf(buf, "%d", runtime);
		else if (isnan(value))
			err = strbuf_add(buf, formula, len);
		else
			err = strbuf_addf(buf, "%.0f", value);
	}
	return err ?: strbuf_addch(buf, '\0');
}

static int put_metric(const struct writer *w, u64 id, const struct metric_expr *metric)
{
	struct strbuf buf = STRBUF_INIT;
	int err = add_string(&buf, metric->metric_name) ?:
		  add_string(&buf, metric->metric_unit ?: "") ?:
		  add_formula(w, &buf, metric->metric_expr, metric->runtime);

	for (struct metric_ref *ref = metric->metric_refs; !err && ref && ref->metric_name; ref++)
		err = add_string(&buf, ref->metric_name) ?:
		      add_formula(w, &buf, ref->metric_expr, metric->runtime);

	err = err ?: put(w, id, PERF_EVENT_UPDATE__METRIC, buf.buf, buf.len);
	strbuf_release(&buf);
	return err;
}

static int put_metrics(const struct writer *w, u64 id, struct rblist *metric_events)
{
	for (unsigned int i = 0; i < rblist__nr_entries(metric_events); i++) {
		struct metric_event *event = container_of(rblist__entry(metric_events, i),
							  struct metric_event, nd);
		struct metric_expr *metric;

		list_for_each_entry(metric, &event->head, nd) {
			int err = put_metric(w, id, metric);

			if (err)
				return err;
		}
	}
	return 0;
}

/* Names go in for all events, since the header gets them only at the end. */
int perf_event__synthesize_counter_meta(const struct perf_tool *tool, struct evlist *evlist,
					struct rblist *metric_events,
					const struct expr_scanner_ctx *metric_target,
					perf_event__handler_t process)
{
	const struct writer w = { tool, process, metric_target };
	struct evsel *evsel;
	u64 id = 0;

	evlist__for_each_entry(evlist, evsel) {
		int err;

		if (!evsel->core.ids)
			continue;

		id = evsel->core.id[0];
		err = put_string(&w, id, PERF_EVENT_UPDATE__NAME, evsel__name(evsel));
		if (!err && evsel__is_counter(evsel))
			err = put_string(&w, id, PERF_EVENT_UPDATE__UNIT, evsel->unit) ?:
			      put(&w, id, PERF_EVENT_UPDATE__SCALE, &evsel->scale,
				  sizeof(evsel->scale)) ?:
			      put_string(&w, id, PERF_EVENT_UPDATE__METRIC_ID, evsel->metric_id);
		if (!err && evsel->snapshot)
			err = put(&w, id, PERF_EVENT_UPDATE__SNAPSHOT, "", 0);
		if (err)
			return err;
	}
	return put_metrics(&w, id, metric_events);
}

/* perf stat counts its times from @monotonic, which is shortly after @start was read. */
int perf_event__synthesize_counting_start(const struct perf_tool *tool, struct counting_start start,
					  const struct timespec *monotonic,
					  perf_event__handler_t process)
{
	u64 later = monotonic->tv_sec * NSEC_PER_SEC + monotonic->tv_nsec - start.monotonic;
	const struct writer w = { tool, process, NULL };

	start.perf_clock += later;
	start.monotonic += later;
	start.realtime += later;
	return put(&w, 0, PERF_EVENT_UPDATE__START, &start, sizeof(start));
}

static int save_metric(struct evlist *evlist, const char *strings, size_t size)
{
	struct saved_metric *metric = zalloc(sizeof(*metric) + size + 1), **last;

	if (!metric)
		return -ENOMEM;

	metric->size = size;
	memcpy(metric->strings, strings, size);
	for (last = &evlist->saved_metrics; *last; last = &(*last)->next) {
		if (!strcmp((*last)->strings, metric->strings)) {
			free(metric);
			return 0;
		}
	}
	*last = metric;
	return 0;
}

int evsel__process_counter_meta(struct evsel *evsel, const union perf_event *event)
{
	const char *payload = (const char *)event + PAYLOAD_OFFSET;
	size_t size = event->header.size > PAYLOAD_OFFSET ? event->header.size - PAYLOAD_OFFSET : 0;

	switch (event->event_update.type) {
	case PERF_EVENT_UPDATE__SNAPSHOT:
		evsel->snapshot = true;
		return 0;
	case PERF_EVENT_UPDATE__METRIC_ID:
		free((char *)evsel->metric_id);
		evsel->metric_id = strndup(payload, size);
		return evsel->metric_id ? 0 : -ENOMEM;
	case PERF_EVENT_UPDATE__METRIC:
		return save_metric(evsel->evlist, payload, size);
	default:
		return 0;
	}
}

void evlist__free_saved_metrics(struct evlist *evlist)
{
	while (evlist->saved_metrics) {
		struct saved_metric *metric = evlist->saved_metrics;

		evlist->saved_metrics = metric->next;
		free(metric);
	}
}
