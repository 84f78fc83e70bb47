/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATAFILE_CLOCK_H
#define __PERF_DATAFILE_CLOCK_H

#include <linux/types.h>

struct perf_event_attr;

/**
 * struct clock_reading - What a new event shows of the present.
 * @time: The time of its first record.
 * @event_id: Its id, which is above those of all earlier events.
 * @time_zero: From its mapping; 0 if the kernel does not tell.
 * @time_mult: Likewise.
 * @before: CLOCK_MONOTONIC, shortly before @time.
 * @after: And shortly after.
 * @realtime: CLOCK_REALTIME, also between those two.
 */
struct clock_reading {
	u64 time;
	u64 event_id;
	u64 time_zero;
	u64 time_mult;
	u64 before;
	u64 after;
	u64 realtime;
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

int event_clock__read(const struct perf_event_attr *like, struct clock_reading *now);
int event_clock__all(struct counting_start *now);

#endif /* __PERF_DATAFILE_CLOCK_H */
