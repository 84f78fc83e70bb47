/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_OPTIONS_H
#define __PERF_COUNTERS_OPTIONS_H

#include <stdbool.h>

struct evlist;

/**
 * struct counter_opts - The stat section of perf record's command line.
 * @evlist: The events to count, or NULL if there is no such section.
 * @interval_ms: Time between reads.
 */
struct counter_opts {
	struct evlist *evlist;
	unsigned int interval_ms;
};

bool counter_opts__is_section(int argc, const char **argv);
int counter_opts__parse(struct counter_opts *opts, int argc, const char **argv);

#endif /* __PERF_COUNTERS_OPTIONS_H */
