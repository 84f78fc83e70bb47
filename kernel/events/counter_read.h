/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_COUNTER_READ_H
#define _KERNEL_EVENTS_COUNTER_READ_H

#include <linux/hrtimer.h>
#include <linux/perf_event.h>

int perf_counter_read_init(struct perf_event *event);
void __perf_counter_read_start(struct perf_event *event);

static inline void perf_counter_read_start(struct perf_event *leader)
{
	if (unlikely(leader->attr.counter_read))
		__perf_counter_read_start(leader);
}

/* Runs under ctx->lock, so it must not wait for the callback. */
static inline void perf_counter_read_stop(struct perf_event *event)
{
	if (unlikely(event->attr.counter_read))
		hrtimer_try_to_cancel(&event->read_timer);
}

static inline void perf_counter_read_free(struct perf_event *event)
{
	if (event->attr.counter_read)
		hrtimer_cancel(&event->read_timer);
}

/* perf_pmu_migrate_context() can move such an event to another CPU. */
static inline bool is_uncore_event(const struct perf_event *event)
{
	return event->pmu->task_ctx_nr == perf_invalid_context;
}

/* The ring moves with the event, and must not get a writer on a second CPU. */
static inline bool perf_counter_read_needs_own_ring(const struct perf_event *event)
{
	/* A trace unit with an AUX area can be uncore in all but its context. */
	return event->attr.counter_read &&
	       (is_uncore_event(event) || event->pmu->capabilities & PERF_PMU_CAP_EXCLUSIVE);
}

#endif /* _KERNEL_EVENTS_COUNTER_READ_H */
