/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_SUMMARY_H
#define __PERF_COUNTERS_SUMMARY_H

#include <stdio.h>
#include "util/counters/delta.h"

struct counter_row;
struct perf_time_interval;

/**
 * struct counter_summary - The Counters section of a report. Starts out zeroed.
 * @ranges: If not NULL, only reads at these times count.
 * @nr_ranges: Length of @ranges.
 * @cpus: If not NULL, only reads on the CPUs in this bitmap count.
 * @deltas: The reads so far.
 * @rows: Indexed by the evsel's idx; those of sampled events stay empty.
 * @nr_rows: Length of @rows.
 * @counters: Owns the evsels after counter_summary__take_counters().
 */
struct counter_summary {
	struct perf_time_interval *ranges;
	int nr_ranges;
	const unsigned long *cpus;
	struct counter_deltas deltas;
	struct counter_row *rows;
	size_t nr_rows;
	struct evlist *counters;
};

int counter_summary__add(struct counter_summary *summary, const union perf_event *event,
			 const struct perf_sample *sample, struct evsel *leader,
			 struct machine *machine);
int counter_summary__take_counters(struct counter_summary *summary, struct evlist *evlist);
void counter_summary__fprintf(const struct counter_summary *summary, FILE *fp);
void counter_summary__exit(struct counter_summary *summary);

#endif /* __PERF_COUNTERS_SUMMARY_H */
