/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _TRACE_PERF_IDLE_H
#define _TRACE_PERF_IDLE_H

#include <linux/trace_events.h>

#ifdef CONFIG_PERF_EVENTS
/* Probes free their state as soon as they are unregistered, or are on no list. */
static inline bool perf_trace_can_idle(const struct trace_event_call *call)
{
	return !(call->flags & (TRACE_EVENT_FL_DYNAMIC | TRACE_EVENT_FL_KPROBE |
				TRACE_EVENT_FL_UPROBE));
}

void perf_trace_free_idle(void);

static inline void perf_trace_remove_call(struct trace_event_call *call)
{
	if (call->perf_events)
		perf_trace_free_idle();
}
#else
static inline void perf_trace_remove_call(struct trace_event_call *call) { }
#endif

#endif /* _TRACE_PERF_IDLE_H */
