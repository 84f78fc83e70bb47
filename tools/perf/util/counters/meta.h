/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_META_H
#define __PERF_COUNTERS_META_H

#include <linux/types.h>
#include "util/synthetic-events.h"

struct evlist;
struct evsel;
struct expr_scanner_ctx;
struct rblist;
struct timespec;

/* Types of PERF_RECORD_EVENT_UPDATE, which a perf that does not know them skips. */
enum {
	/* No payload: the counter's value is a level, not a count. */
	PERF_EVENT_UPDATE__SNAPSHOT	= 200,
	/* A string: what metrics call the counter. */
	PERF_EVENT_UPDATE__METRIC_ID	= 201,
	/* Strings: a metric's name, unit and formula, then those of others it uses. */
	PERF_EVENT_UPDATE__METRIC	= 202,
	/* A struct counting_start, in the files of perf stat record. */
	PERF_EVENT_UPDATE__START	= 203,
};

/**
 * struct counting_start - When perf stat began, by every clock of a recording.
 * @perf_clock: The default clock of events.
 * @monotonic: CLOCK_MONOTONIC.
 * @realtime: CLOCK_REALTIME.
 * @time_zero: As in PERF_RECORD_TIME_CONV, which tells boots apart; or 0.
 * @time_mult: Likewise.
 */
struct counting_start {
	u64 perf_clock;
	u64 monotonic;
	u64 realtime;
	u64 time_zero;
	u64 time_mult;
};

/* The strings of a PERF_EVENT_UPDATE__METRIC. */
struct saved_metric {
	struct saved_metric *next;
	size_t size;
	char strings[];
};

int perf_event__synthesize_counter_meta(const struct perf_tool *tool, struct evlist *evlist,
					struct rblist *metric_events,
					const struct expr_scanner_ctx *metric_target,
					perf_event__handler_t process);
int perf_event__synthesize_counting_start(const struct perf_tool *tool, struct counting_start start,
					  const struct timespec *monotonic,
					  perf_event__handler_t process);
int evsel__process_counter_meta(struct evsel *evsel, const union perf_event *event);
void evlist__free_saved_metrics(struct evlist *evlist);

#endif /* __PERF_COUNTERS_META_H */
