/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_CLOCK_H
#define __PERF_COUNTERS_CLOCK_H

#include <linux/types.h>

struct perf_event_attr;

int counter_clock__now(const struct perf_event_attr *attr, u64 *now);

#endif /* __PERF_COUNTERS_CLOCK_H */
