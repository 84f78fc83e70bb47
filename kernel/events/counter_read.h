/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_COUNTER_READ_H
#define _KERNEL_EVENTS_COUNTER_READ_H

#include <linux/hrtimer.h>
#include <linux/perf_event.h>

int perf_counter_read_init(struct perf_event *event);
void __perf_counter_read_start(struct perf_event *leader);
void __perf_counter_read_stop(struct perf_event *leader);
void __perf_counter_read_flush(struct perf_event *leader);
void __perf_counter_read_set_ids(struct perf_event *leader, struct perf_sample_data *sample);
void perf_counter_read_exit(struct perf_event_context *ctx);

static inline void perf_counter_read_start(struct perf_event *leader)
{
	if (unlikely(leader->attr.counter_read))
		__perf_counter_read_start(leader);
}

static inline void perf_counter_read_stop(struct perf_event *event)
{
	if (unlikely(event->attr.counter_read))
		__perf_counter_read_stop(event);
}

static inline void perf_counter_read_flush(struct perf_event *event)
{
	if (unlikely(event->attr.counter_read))
		__perf_counter_read_flush(event);
}

/* For a PERF_RECORD_LOST that @event writes on behalf of its task. */
static inline void perf_counter_read_set_ids(struct perf_event *event,
					     struct perf_sample_data *sample)
{
	if (event->attr.counter_read && event->hw.target)
		__perf_counter_read_set_ids(event, sample);
}

static inline void perf_counter_read_free(struct perf_event *event)
{
	if (event->attr.counter_read) {
		hrtimer_cancel(&event->read_timer);
		hrtimer_cancel(&event->stopped_read_timer);
	}
}

/* perf_pmu_migrate_context() can move such an event to another CPU. */
static inline bool is_uncore_event(const struct perf_event *event)
{
	return event->pmu->task_ctx_nr == perf_invalid_context ||
	       (event->pmu->scope != PERF_PMU_SCOPE_NONE && !event->hw.target);
}

/* A trace unit with an AUX area can be uncore in all but its context. */
static inline bool can_migrate(const struct perf_event *event)
{
	return is_uncore_event(event) ||
	       (event->pmu->capabilities & PERF_PMU_CAP_EXCLUSIVE && !event->hw.target);
}

/*
 * A ring must not get a writer on a second CPU. It would if it moved with one of its
 * events, or from the children of one that has no CPU. @event must still have its PMU.
 */
static inline bool perf_counter_read_needs_own_ring(const struct perf_event *event)
{
	return event->attr.counter_read &&
	       (can_migrate(event) || (event->cpu < 0 && event->attr.inherit));
}

#endif /* _KERNEL_EVENTS_COUNTER_READ_H */
