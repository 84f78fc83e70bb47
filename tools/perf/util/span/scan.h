/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SPAN_SCAN_H
#define __PERF_SPAN_SCAN_H

#include <stdbool.h>
#include "util/datafile/clock.h"
#include "util/stream/replay.h"
#include "util/stream/tap.h"
#include "from.h"
#include "rings.h"

struct perf_env;
struct span_counters;
struct span_store;

/**
 * struct span_wakeups - Those of a recording, until it is known whom they woke.
 * @all: The array. A tracepoint names the woken thread by its number on the machine.
 * @nr: Its length.
 * @alloc: Its capacity.
 * @aliases: Which thread of perf's PID namespace had such a number, and when.
 * @nr_aliases: Its length.
 * @alloc_aliases: Its capacity.
 * @namespaced: Some thread's two numbers differ.
 */
struct span_wakeups {
	struct span_wakeup	*all;
	size_t			nr;
	size_t			alloc;
	struct span_alias	*aliases;
	size_t			nr_aliases;
	size_t			alloc_aliases;
	bool			namespaced;
};

/**
 * struct span_scan - One pass over a recording that fills a store.
 * @replay: Its session is there for the caller, until span_scan__close().
 * @tap: Takes the records.
 * @store: The result, which is the caller's to delete.
 * @counters: Gets the reads, unless it is NULL.
 * @counting: It is not, and the recording has some.
 * @feeds: By an evsel's idx: its feed, or -1.
 * @nr_evsels: The length of that; a pipe can bring events at any time.
 * @nr_feeds: How many of them are not -1.
 * @cycles: The sum of the periods of the samples that count them.
 * @start: When the recording began, or zeroes.
 * @rings: When each has lost records.
 * @wakeups: For --waits.
 * @pairs: For --span-from, or NULL.
 */
struct span_scan {
	struct replay		replay;
	struct record_tap	tap;
	struct span_store	*store;
	struct span_counters	*counters;
	bool			counting;
	int			*feeds;
	int			nr_evsels;
	int			nr_feeds;
	u64			cycles;
	struct counting_start	start;
	struct span_rings	rings;
	struct span_wakeups	wakeups;
	struct span_pairs	*pairs;
};

int span_scan__run(struct span_scan *scan, const char *path, bool force, bool need_markers,
		   struct span_counters *counters, const struct span_from *from);
void span_scan__close(struct span_scan *scan);
bool evsel__sees_all_cpus(struct evsel *evsel, const struct perf_env *env);

/* scan-waits.c */
int span_wakeups__finish(struct span_wakeups *wakeups, struct span_store *store);
void span_wakeups__exit(struct span_wakeups *wakeups);
int span_scan__add_switch(struct span_scan *scan, const struct perf_record_fields *fields);
int span_scan__add_tracepoint(struct span_scan *scan, struct evsel *evsel,
			      const struct perf_record_fields *fields);

#endif /* __PERF_SPAN_SCAN_H */
