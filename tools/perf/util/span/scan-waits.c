// SPDX-License-Identifier: GPL-2.0
/* The records that tell a span store when a thread waited, and why. */
#include <errno.h>
#include <linux/zalloc.h>
#ifdef HAVE_LIBTRACEEVENT
#include <traceevent/event-parse.h>
#endif

#include "util/collections/array-append.h"
#include "util/collections/hashmap-keys.h"
#include "util/evsel.h"
#include "util/marker/waits.h"
#include "util/sample.h"
#include "util/tracepoint/task-state.h"
#include "ingest.h"
#include "scan.h"
#include "waits.h"

struct span_wakeup {
	u64	time;
	u32	woken;
	u32	waker;
};

void span_wakeups__init(struct span_wakeups *wakeups)
{
	hashmap__init(&wakeups->tids, number_key__hash, number_key__equal, NULL);
}

void span_wakeups__exit(struct span_wakeups *wakeups)
{
	hashmap__clear(&wakeups->tids);
	zfree(&wakeups->all);
	wakeups->nr = 0;
}

/* Not before the end, since a thread's switch can lie in a later ring than its wake-up. */
int span_wakeups__finish(struct span_wakeups *wakeups, struct span_store *store)
{
	int err = 0;

	for (size_t i = 0; !err && i < wakeups->nr; i++) {
		const struct span_wakeup *wakeup = &wakeups->all[i];
		long tid = wakeup->woken;

		if (hashmap__find(&wakeups->tids, tid, &tid) || !wakeups->namespaced)
			err = span_store__add_turn(store, tid, wakeup->time, SPAN_TURN__WOKEN,
						   wakeup->waker);
	}
	span_wakeups__exit(wakeups);
	return err;
}

/* For PERF_RECORD_SWITCH and PERF_RECORD_SWITCH_CPU_WIDE, with a thread and a time. */
int span_scan__add_switch(struct span_scan *scan, const struct perf_record_fields *fields)
{
	enum span_turn_kind kind = SPAN_TURN__IN;
	u16 misc = fields->header->misc;

	if (misc & PERF_RECORD_MISC_SWITCH_OUT)
		kind = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SPAN_TURN__PREEMPTED :
								    SPAN_TURN__BLOCKED;
	if ((s32)fields->tid <= 0)
		return 0;
	return span_store__add_turn(scan->store, fields->tid, fields->time, kind, 0);
}

#ifdef HAVE_LIBTRACEEVENT
/* The kernel's TRACE_FLAG_HARDIRQ, _SOFTIRQ and _NMI, in common_flags. */
#define IN_INTERRUPT	(0x08 | 0x10 | 0x40)

/* 0 if the sample has no such field. */
static u64 read_field(struct evsel *evsel, const struct perf_record_fields *fields,
		      const char *name)
{
	struct tep_format_field *field = tep_find_any_field(evsel->tp_format, name);
	unsigned long long value = 0;

	if (field && fields->present & PERF_SAMPLE_RAW && field->offset >= 0 && field->size > 0 &&
	    (u64)field->offset + field->size <= fields->raw_size)
		tep_read_number_field(field, fields->raw, &value);
	return value;
}

/* A tracepoint's sample has both numbers of its thread. */
static int learn_tid(struct span_wakeups *wakeups, struct evsel *evsel,
		     const struct perf_record_fields *fields)
{
	long on_machine = (u32)read_field(evsel, fields, "common_pid");
	long tid = (s32)fields->tid;

	/* The tid is -1 at the end of an exit, and 0 outside the namespace. */
	if (!on_machine || tid < 0)
		return 0;

	wakeups->namespaced |= tid != on_machine;
	return tid ? hashmap__set(&wakeups->tids, on_machine, tid, NULL, NULL) : 0;
}

static int add_io(struct span_store *store, struct evsel *evsel,
		  const struct perf_record_fields *fields)
{
	u64 state = read_field(evsel, fields, "prev_state");

	if ((s32)fields->tid <= 0 || !task_state__decode(evsel->tp_format, state).iowait)
		return 0;
	return span_store__add_turn(store, fields->tid, fields->time, SPAN_TURN__IO, 0);
}

static int add_wakeup(struct span_wakeups *wakeups, struct evsel *evsel,
		      const struct perf_record_fields *fields)
{
	u32 woken = read_field(evsel, fields, "pid"), waker = fields->tid;
	struct span_wakeup *wakeup;

	if (!woken)
		return 0;

	/* The thread that an interrupt has happened upon has nothing to do with it. */
	if (read_field(evsel, fields, "common_flags") & IN_INTERRUPT)
		waker = SPAN_WAKER__INTERRUPT;
	else if ((s32)waker <= 0)
		waker = SPAN_WAKER__UNKNOWN;

	wakeup = array_append(wakeups->all, wakeups->nr, wakeups->alloc);
	if (!wakeup)
		return -ENOMEM;

	*wakeup = (struct span_wakeup) { fields->time, woken, waker };
	return 0;
}

/* For any sample with a thread and a time. */
int span_scan__add_tracepoint(struct span_scan *scan, struct evsel *evsel,
			      const struct perf_record_fields *fields)
{
	struct span_wakeups *wakeups = &scan->wakeups;

	if (evsel__is_tracepoint_named(evsel, "sched_switch"))
		return learn_tid(wakeups, evsel, fields) ?: add_io(scan->store, evsel, fields);
	if (evsel__is_tracepoint_named(evsel, "sched_waking"))
		return learn_tid(wakeups, evsel, fields) ?: add_wakeup(wakeups, evsel, fields);
	return 0;
}
#else
int span_scan__add_tracepoint(struct span_scan *scan __maybe_unused,
			      struct evsel *evsel __maybe_unused,
			      const struct perf_record_fields *fields __maybe_unused)
{
	return 0;
}
#endif
