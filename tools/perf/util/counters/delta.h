/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_DELTA_H
#define __PERF_COUNTERS_DELTA_H

#include "util/counters/read.h"

struct hashmap;

/* What the reads so far have shown. Starts out zeroed. */
struct counter_deltas {
	struct hashmap *streams;
};

/**
 * struct counter_delta - What one record adds to one counter.
 * @evsel: The counter.
 * @cpu: The CPU on which it was opened, or -1 for any.
 * @total: The record is a total, and @increase what no read accounts for.
 * @lost: Reads that were dropped or skipped. Only totals tell.
 * @increase: Count and times since the previous read. For a snapshot, the
 *	      count is the value itself.
 * @previous: The time of the previous read of this thread or CPU, or 0.
 * @id: The id of the descriptor.
 */
struct counter_delta {
	struct evsel *evsel;
	int cpu;
	bool total;
	u64 lost;
	struct counter_values increase;
	u64 previous;
	u64 id;
};

/* @sample has the counter's id, and the increase of its count as the period. */
typedef int (*counter_delta_fn)(const struct counter_delta *delta, struct perf_sample *sample,
				struct machine *machine, void *arg);

int counter_deltas__process(struct counter_deltas *deltas, const union perf_event *event,
			    const struct perf_sample *sample, struct evsel *leader,
			    struct machine *machine, counter_delta_fn fn, void *arg);
void counter_deltas__exit(struct counter_deltas *deltas);

#endif /* __PERF_COUNTERS_DELTA_H */
