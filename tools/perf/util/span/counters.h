/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SPAN_COUNTERS_H
#define __PERF_SPAN_COUNTERS_H

#include <stdio.h>
#include "util/counters/report/series.h"
#include "counts.h"

struct span_figures;

/**
 * struct span_column - A counter in the table of spans.
 * @title: For the header.
 * @estimate: It is CPU-wide, so @values are only its rate meanwhile.
 * @values: By row, in the counter's unit; NAN where unknown.
 */
struct span_column {
	char	*title;
	bool	estimate;
	double	*values;
};

/**
 * struct span_counters - What the counters did in spans. Starts out zeroed.
 * @series: The reads at intervals, which is all that CPU-wide counters have.
 * @counts: The reads of the others, by thread.
 * @columns: One for each row of @series, once they are made.
 * @nr_columns: Their number.
 * @by_timer: No marker has reads, so each mean comes from those at intervals.
 * @listed_only: Only the rows of span_instances__set_apart() will be shown.
 * @withheld: The means that are not shown, since they could be wrong.
 * @causes: A bit for each enum count_doubt that has led to that.
 */
struct span_counters {
	struct counter_series	series;
	struct span_counts	counts;
	struct span_column	*columns;
	size_t			nr_columns;
	bool			by_timer;
	bool			listed_only;
	u64			withheld;
	u32			causes;
};

int span_counters__make_columns(struct span_counters *counters, struct span_store *store,
				const struct span_figures *figures);
void span_counters__fprintf_withheld(const struct span_counters *counters, FILE *fp);
void span_counters__free_columns(struct span_counters *counters);
void span_counters__exit(struct span_counters *counters);

#endif /* __PERF_SPAN_COUNTERS_H */
