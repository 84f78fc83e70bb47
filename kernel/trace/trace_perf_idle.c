// SPDX-License-Identifier: GPL-2.0
/*
 * Closing many tracepoints with one grace period.
 *
 * A probe that is being unregistered may still be reading its event's per-CPU
 * lists, which are empty by then. So an event that perf has stopped using stays
 * idle: it keeps the lists, and uses them again if it is opened again. They go
 * together, when perf closes its last tracepoint or one of the events goes away.
 */
#include <linux/percpu.h>
#include <linux/tracepoint.h>

#include "trace.h"
#include "trace_perf_idle.h"

/* On return, no probe that perf has unregistered is running. */
void perf_trace_free_idle(void)
{
	struct trace_event_call *call;

	lockdep_assert_held(&event_mutex);

	tracepoint_synchronize_unregister();

	list_for_each_entry(call, &ftrace_events, list) {
		if (call->perf_refcount)
			continue;
		free_percpu(call->perf_events);
		call->perf_events = NULL;
	}
}
