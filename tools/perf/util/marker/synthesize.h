/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_MARKER_SYNTHESIZE_H
#define __PERF_UTIL_MARKER_SYNTHESIZE_H

#include "util/synthetic-events.h"

struct evlist;
struct evsel;
struct marker;

int marker__synthesize(const struct marker *marker, const struct evsel *evsel,
		       const struct perf_sample *like, union perf_event *event);
int perf_event__synthesize_marker(const struct perf_tool *tool, struct evlist *evlist,
				  const char *text, perf_event__handler_t process,
				  struct machine *machine);

#endif /* __PERF_UTIL_MARKER_SYNTHESIZE_H */
