/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_CLOCK_H
#define __PERF_COUNTERS_CLOCK_H

#include <linux/types.h>

struct counting_start;
struct perf_event_attr;

/**
 * struct clock_reading - What a new event shows of the present.
 * @time: The time of its first record.
 * @event_id: Its id, which is above those of all earlier events.
 * @time_zero: From its mapping; 0 if the kernel does not tell.
 * @time_mult: Likewise.
 */
struct clock_reading {
	u64 time;
	u64 event_id;
	u64 time_zero;
	u64 time_mult;
};

int counter_clock__read(const struct perf_event_attr *like, struct clock_reading *now);
int counter_clock__all(struct counting_start *now);

#endif /* __PERF_COUNTERS_CLOCK_H */
