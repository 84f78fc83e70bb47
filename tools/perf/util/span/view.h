/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_SPAN_VIEW_H
#define __PERF_UTIL_SPAN_VIEW_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct perf_sample;
struct perf_time_interval;
struct sort_entry;
struct spans;

/**
 * struct span_view - How a command uses spans. Starts out zeroed.
 * @name: Only spans of this name or path, and what is inside them.
 * @slower_than: Only spans that took longer than this.
 * @wanted: Samples need their span, even if all are kept.
 * @table: The table will be printed.
 * @spans: NULL unless one of the above is set.
 */
struct span_view {
	const char	*name;
	const char	*slower_than;
	bool		wanted;
	bool		table;
	struct spans	*spans;
};

#define OPTS_SPAN_VIEW(view)								\
	OPT_STRING(0, "span", &(view)->name, "name",					\
		   "only consider samples inside the spans of this name"),		\
	OPT_STRING(0, "slower-than", &(view)->slower_than, "time|pN",			\
		   "only consider spans that took longer, such as 5ms or p99")

extern struct sort_entry sort_span;

bool sort_keys__name_span(const char *keys);
int span_view__load(struct span_view *view, const char **path, bool force);
bool __span_view__attribute(const struct span_view *view, struct perf_sample *sample);
void span_view__exit(struct span_view *view);

int span_view__fprintf_table(struct span_view *view, struct perf_time_interval *ranges,
			     int nr_ranges, const char *separator, FILE *fp);

/* Give @sample its span. Returns whether to keep it. */
static inline bool span_view__attribute(const struct span_view *view, struct perf_sample *sample)
{
	return !view->spans || __span_view__attribute(view, sample);
}

#endif /* __PERF_UTIL_SPAN_VIEW_H */
