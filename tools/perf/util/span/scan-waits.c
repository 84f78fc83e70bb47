// SPDX-License-Identifier: GPL-2.0
/* The records that tell a span store when a thread waited, and why. */
#include <errno.h>
#include <stdlib.h>
#ifdef HAVE_LIBTRACEEVENT
#include <traceevent/event-parse.h>
#endif

#include "util/collections/array-append.h"
#include "util/evsel.h"
#include "util/marker/waits.h"
#include "util/sample.h"
#include "util/tracepoint/task-state.h"
#include "ingest.h"
#include "private.h"
#include "scan.h"
#include "waits.h"

struct span_wakeup {
	u64	time;
	u32	woken;
	u32	waker;
};

/* @tid is 0 for a thread outside the namespace. */
struct span_alias {
	u64	time;
	u32	on_machine;
	u32	tid;
};

void span_wakeups__exit(struct span_wakeups *wakeups)
{
	free(wakeups->all);
	free(wakeups->aliases);
	*wakeups = (struct span_wakeups) {};
}

static int alias__compare(const void *pa, const void *pb)
{
	const struct span_alias *a = pa, *b = pb;

	return COMPARE(a->on_machine, b->on_machine) ?: COMPARE(a->time, b->time);
}

/* Numbers are used again, so it is the last that was seen with this one, or else the first. */
static u32 find_woken(const struct span_wakeups *wakeups, const struct span_wakeup *wakeup)
{
	const struct span_alias key = { .time = wakeup->time, .on_machine = wakeup->woken };
	const struct span_alias *aliases = wakeups->aliases;
	size_t low = 0, high = wakeups->nr_aliases;

	while (low < high) {
		size_t mid = low + (high - low) / 2;

		if (alias__compare(&aliases[mid], &key) <= 0)
			low = mid + 1;
		else
			high = mid;
	}

	if (low && aliases[low - 1].on_machine == key.on_machine)
		return aliases[low - 1].tid;
	if (low < wakeups->nr_aliases && aliases[low].on_machine == key.on_machine)
		return aliases[low].tid;
	return 0;
}

/* Not before the end, since a thread's switch can lie in a later ring than its wake-up. */
int span_wakeups__finish(struct span_wakeups *wakeups, struct span_store *store)
{
	int err = 0;

	if (wakeups->namespaced)
		qsort(wakeups->aliases, wakeups->nr_aliases, sizeof(*wakeups->aliases),
		      alias__compare);

	for (size_t i = 0; !err && i < wakeups->nr; i++) {
		const struct span_wakeup *wakeup = &wakeups->all[i];
		u32 tid = wakeups->namespaced ? find_woken(wakeups, wakeup) : wakeup->woken;

		if (tid)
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
	u32 on_machine = read_field(evsel, fields, "common_pid");
	struct span_alias *alias;

	/* The tid is -1 at the end of an exit. */
	if (!on_machine || (s32)fields->tid < 0)
		return 0;

	wakeups->namespaced |= fields->tid != on_machine;
	alias = array_append(wakeups->aliases, wakeups->nr_aliases, wakeups->alloc_aliases);
	if (!alias)
		return -ENOMEM;

	*alias = (struct span_alias) { fields->time, on_machine, fields->tid };
	return 0;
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
