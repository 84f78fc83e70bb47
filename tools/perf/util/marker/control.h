/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_MARKER_CONTROL_H
#define __PERF_UTIL_MARKER_CONTROL_H

#include "util/synthetic-events.h"

struct evlist;

int perf_event__synthesize_marker(const struct perf_tool *tool, struct evlist *evlist,
				  const char *text, perf_event__handler_t process,
				  struct machine *machine);

#endif /* __PERF_UTIL_MARKER_CONTROL_H */
