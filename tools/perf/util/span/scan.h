/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_SPAN_SCAN_H
#define __PERF_UTIL_SPAN_SCAN_H

#include <stdbool.h>

struct spans;

struct spans *spans__scan(const char *path, bool force, bool need_markers, bool counters);

#endif /* __PERF_UTIL_SPAN_SCAN_H */
