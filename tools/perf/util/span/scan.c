// SPDX-License-Identifier: GPL-2.0
/*
 * Filling a store from a recording, in a pass of its own. Whether a sample is in
 * a slow span, or in one whose markers are all there, shows only afterwards.
 */
#include <byteswap.h>
#include <errno.h>
#include <time.h>
#include <linux/bitmap.h>
#include <linux/zalloc.h>
#include <internal/record.h>
#include <internal/unpack.h>

#include "perf.h"
#include "util/datafile/boot-stamp.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/marker/marker.h"
#include "util/marker/waits.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/stream/stages.h"
#include "util/tags/fields.h"
#include "counters.h"
#include "ingest.h"
#include "scan.h"
#include "store.h"
#include "wall.h"

#define WHO_AND_WHEN	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* What a tap returns. */
enum { PASS_ON, CONSUME };

static bool has_spans(const struct evsel *evsel)
{
	return evsel__samples_markers(evsel) &&
	       (evsel->core.attr.sample_type & WHO_AND_WHEN) == WHO_AND_WHEN;
}

static int add_feeds(struct span_scan *scan, struct evlist *evlist)
{
	int *feeds = reallocarray(scan->feeds, evlist->core.nr_entries + 1, sizeof(*feeds));
	struct evsel *evsel;

	if (!feeds)
		return -ENOMEM;

	scan->feeds = feeds;
	evlist__for_each_entry(evlist, evsel) {
		int feed = -1;

		if (evsel->core.idx != scan->nr_evsels)
			continue;
		if (has_spans(evsel)) {
			feed = span_store__add_feed(scan->store, evsel->core.attr.inherit,
						    evsel->core.attr.context_switch &&
						    evsel->core.attr.sample_id_all);
			if (feed < 0)
				return feed;
			scan->nr_feeds++;
			if (scan->counters && perf_evsel__is_shm_marker(&evsel->core))
				scan->counters->by_timer = true;
		}
		feeds[scan->nr_evsels++] = feed;
		scan->counting |= scan->counters && evsel__is_counter(evsel);
	}
	return 0;
}

static int feed_of(const struct span_scan *scan, const struct evsel *evsel)
{
	return evsel->core.idx < scan->nr_evsels ? scan->feeds[evsel->core.idx] : -1;
}

static int add_blind(struct span_scan *scan, u64 from, u64 to)
{
	int err = 0;

	for (int feed = 0; !err && feed < scan->nr_feeds; feed++)
		err = span_store__add_blind(scan->store, feed, from, to);
	return err;
}

/* By the clock of @evsel; 0 if it is unknown. */
static u64 start_time(const struct span_scan *scan, const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u64 time = 0;

	if (!attr->use_clockid)
		time = scan->start.perf_clock;
	else if (attr->clockid == CLOCK_MONOTONIC)
		time = scan->start.monotonic;
	else if (attr->clockid == CLOCK_REALTIME)
		time = scan->start.realtime;
	return evsel->needs_swap ? bswap_64(time) : time;
}

static int scan_marker(struct span_scan *scan, struct evsel *evsel, int feed,
		       const struct perf_record_fields *fields)
{
	struct span_origin origin = {
		.time = fields->time, .pid = fields->pid, .tid = fields->tid, .feed = feed,
		.buffered = !(fields->present & PERF_SAMPLE_RAW),
	};
	struct marker marker;

	marker.type = fields->marker_type;
	marker.data = fields->marker;
	marker.size = fields->marker_size;
	marker.needs_swap = evsel->needs_swap;
	if (origin.buffered && origin.time < start_time(scan, evsel)) {
		span_store__add_stale(scan->store, &marker);
		return 0;
	}
	return span_rings__add_marker(&scan->rings, evsel, fields) ?:
	       span_store__add_marker(scan->store, &origin, fields->marker ? &marker : NULL);
}

static int scan_side_band(struct span_scan *scan, struct evsel *evsel,
			  const struct perf_record_fields *fields)
{
	const union perf_event *event = (const void *)fields->header;
	bool timed = fields->present & PERF_SAMPLE_TIME && fields->time < FIRST_MADE_UP_TIME;
	struct span_origin origin = { .time = timed ? fields->time : 0 };
	size_t room = event->header.size - offsetof(struct perf_record_comm, comm);
	u16 misc = event->header.misc;
	int feed = feed_of(scan, evsel);

	switch (event->header.type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		origin.pid = event->fork.pid;
		origin.tid = event->fork.tid;
		/* perf makes up a fork for each thread that is there already. */
		if (!origin.time || (event->header.type == PERF_RECORD_FORK &&
				     misc & PERF_RECORD_MISC_FORK_EXEC))
			return 0;
		if (event->header.type == PERF_RECORD_EXIT)
			return span_store__add_exit(scan->store, &origin);
		return span_store__add_fork(scan->store, &origin, event->fork.ptid);
	case PERF_RECORD_COMM:
		origin.pid = event->comm.pid;
		origin.tid = event->comm.tid;
		room = min(room, sizeof(event->comm.comm));
		return span_store__add_comm(scan->store, &origin, event->comm.comm,
					    strnlen(event->comm.comm, room),
					    origin.time && misc & PERF_RECORD_MISC_COMM_EXEC);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!origin.time || !(fields->present & PERF_SAMPLE_TID))
			return 0;
		/* Such a ring has lost its oldest switches as it has its oldest markers. */
		if (evsel->core.attr.write_backward &&
		    span_rings__add_marker(&scan->rings, evsel, fields))
			return -ENOMEM;
		return span_scan__add_switch(scan, fields);
	case PERF_RECORD_LOST:
		if (evsel__is_counter(evsel))
			return 0;
		if (misc & PERF_RECORD_MISC_USER)
			return add_blind(scan, span_rings__add_lost_shared(&scan->rings,
									   event->lost.lost),
					 origin.time ?: ULLONG_MAX);
		return add_blind(scan, span_rings__add_lost(&scan->rings, evsel, event->lost.id,
							    event->lost.lost),
				 origin.time ?: ULLONG_MAX);
	case PERF_RECORD_LOST_SAMPLES:
		if (!evsel__is_counter(evsel) && !(misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
			span_rings__add_total(&scan->rings, evsel, fields,
					      event->lost_samples.lost);
		return 0;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		if (feed < 0 || !origin.time)
			return 0;
		return span_store__add_listening(scan->store, feed, origin.time,
						 event->header.type == PERF_RECORD_UNTHROTTLE);
	default:
		return 0;
	}
}

/* Only the counters need anything in one order for all threads. */
static int scan_record(struct record_tap *tap, struct evsel *evsel,
		       const struct perf_record_fields *fields)
{
	struct span_scan *scan = container_of(tap, struct span_scan, tap);
	int feed, err = 0;

	if (evsel->evlist->core.nr_entries > scan->nr_evsels)
		err = add_feeds(scan, evsel->evlist);
	if (!err && scan->pairs)
		err = span_pairs__add_record(scan->pairs, evsel, fields);
	if (err)
		return err;

	feed = feed_of(scan, evsel);
	if (fields->header->type != PERF_RECORD_SAMPLE)
		return scan_side_band(scan, evsel, fields) ?: scan->counting ? PASS_ON : CONSUME;
	if (feed >= 0)
		return scan_marker(scan, evsel, feed, fields) ?: scan->counting ? PASS_ON : CONSUME;
	if (scan->counting && evsel__is_counter(evsel))
		return PASS_ON;

	if ((fields->present & WHO_AND_WHEN) != WHO_AND_WHEN || fields->time >= FIRST_MADE_UP_TIME)
		return CONSUME;

	/* These can be of the whole machine. */
	if (evsel__is_tracepoint_named(evsel, "sched_waking"))
		return span_scan__add_tracepoint(scan, evsel, fields) ?: CONSUME;

	if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
		err = span_scan__add_tracepoint(scan, evsel, fields);
	else if (evsel__counts_cycles(evsel))
		scan->cycles += fields->present & PERF_SAMPLE_PERIOD ?
				fields->period : evsel->core.attr.sample_period;
	return err ?: span_store__note_alive(scan->store, fields->tid, fields->time) ?: CONSUME;
}

static int scan_next_marker(struct record_tap *tap, struct evsel *evsel,
			    const struct tap_marker *next)
{
	struct span_scan *scan = container_of(tap, struct span_scan, tap);
	int feed = feed_of(scan, evsel);
	struct span_origin origin = {
		.time = next->time, .pid = next->pid, .tid = next->tid, .feed = feed,
	};
	struct marker marker;

	if (feed < 0 || scan->counting || evsel->core.attr.write_backward ||
	    !span_rings__go_on(&scan->rings, next->id, next->time))
		return PASS_ON;

	marker.type = next->type;
	marker.data = next->data;
	marker.size = next->size;
	marker.needs_swap = false;
	return span_store__add_marker(scan->store, &origin, &marker) ?: CONSUME;
}

static int scan_chunk(struct record_tap *tap, struct evsel *evsel,
		      const struct perf_record_fields *fields, struct perf_chunk *chunk)
{
	struct span_scan *scan = container_of(tap, struct span_scan, tap);
	struct span_origin origin = {
		.time = fields->time, .pid = fields->pid, .tid = fields->tid,
	};
	int err = 0;

	if (evsel->evlist->core.nr_entries > scan->nr_evsels)
		err = add_feeds(scan, evsel->evlist);
	if (err || feed_of(scan, evsel) < 0)
		return err ?: CONSUME;

	origin.feed = feed_of(scan, evsel);
	scan->rings.last_shared = max(scan->rings.last_shared, origin.time);
	return span_store__add_chunk(scan->store, &origin, chunk) ?:
	       scan->counting ? PASS_ON : CONSUME;
}

static int note_start(const struct perf_tool *tool, union perf_event *event, struct evlist **evlist)
{
	struct span_scan *scan = container_of(tool, struct span_scan, replay.tool);
	size_t offset = offsetof(struct perf_record_event_update, name) +
			offsetof(struct boot_stamp, clocks);

	if (event->header.size >= offset + sizeof(scan->start) &&
	    event->event_update.type == PERF_EVENT_UPDATE__BOOT_STAMP)
		memcpy(&scan->start, (void *)event + offset, sizeof(scan->start));
	return perf_event__process_event_update(tool, event, evlist);
}

static int scan_round(struct record_tap *tap, u64 hold)
{
	struct span_scan *scan = container_of(tap, struct span_scan, tap);

	span_rings__end_round(&scan->rings);
	if (!scan->pairs)
		return span_store__end_round(scan->store, hold);

	span_pairs__end_round(scan->pairs);
	return 0;
}

/* The store's passes need memory of their own. For counters, the queue still has records. */
static void scan_end(struct record_tap *tap)
{
	struct span_scan *scan = container_of(tap, struct span_scan, tap);

	if (!scan->counting)
		replay__release_pages(&scan->replay);
}

static struct span_counters *counters_of(const struct perf_tool *tool)
{
	return container_of(tool, struct span_scan, replay.tool)->counters;
}

static int count_marker(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			struct perf_sample *sample, struct evsel *evsel,
			struct machine *machine __maybe_unused)
{
	struct marker marker;

	if (!has_spans(evsel) || marker__parse(&marker, evsel, sample))
		return 0;
	return span_counts__add_cut(&counters_of(tool)->counts, sample->tid, sample->time, &marker);
}

static int count_read(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct span_counters *counters = counters_of(tool);

	if (event->header.type == PERF_RECORD_SAMPLE)
		return span_counts__add_boundary(&counters->counts, evsel, sample);
	return counter_series__add(&counters->series, event, sample, evsel, machine) ?:
	       span_counts__add_read(&counters->counts, event, sample, evsel);
}

static int count_task(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct span_counts *counts = &counters_of(tool)->counts;
	u16 misc = event->header.misc;

	if (event->header.type == PERF_RECORD_FORK && !(misc & PERF_RECORD_MISC_FORK_EXEC))
		return span_counts__add_fork(counts, event->fork.tid, sample->time);
	if (event->header.type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC)
		return span_counts__add_cut(counts, event->comm.tid, sample->time, NULL);
	return 0;
}

/* With -C, the markers of a thread's time on the other CPUs are missing. */
bool evsel__sees_all_cpus(struct evsel *evsel, const struct perf_env *env)
{
	DECLARE_BITMAP(cpus, MAX_NR_CPUS) = {};

	if (!(evsel->core.attr.sample_type & PERF_SAMPLE_CPU))
		return true;

	for (u32 i = 0; i < evsel->core.ids; i++) {
		struct perf_sample_id *sid = evlist__id2sid(evsel->evlist, evsel->core.id[i]);

		if (!sid || (u32)sid->cpu.cpu >= MAX_NR_CPUS)
			return true;
		__set_bit(sid->cpu.cpu, cpus);
	}
	return !evsel->core.ids || (int)bitmap_weight(cpus, MAX_NR_CPUS) >= env->nr_cpus_online;
}

static int add_losses(struct span_scan *scan, struct perf_session *session)
{
	const struct span_rings *rings = &scan->rings;
	struct evsel *evsel;
	int err = 0;
	u64 since;

	span_store__add_lost(scan->store, max(rings->lost, rings->totals),
			     span_rings__lost_markers(rings));
	if (span_rings__lost_tail(rings, &since))
		err = add_blind(scan, since, ULLONG_MAX);

	evlist__for_each_entry(session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;
		int feed = feed_of(scan, evsel);

		if (err || feed < 0)
			continue;
		if (attr->sample_period > 1 || !evsel__sees_all_cpus(evsel, &session->header.env))
			err = span_store__add_partial(scan->store, feed);
		else if (attr->write_backward)
			err = span_store__add_blind(scan->store, feed, 0,
						    max(rings->all_from, rings->last_time));
	}
	return err;
}

static int add_unflushed(struct span_scan *scan, const struct perf_unpacker *unpacker)
{
	u64 since;
	u32 buffers = unpacker ? perf_unpacker__unflushed(unpacker, &since) : 0;

	if (!buffers)
		return 0;

	span_store__add_unflushed(scan->store, buffers);
	return add_blind(scan, since, ULLONG_MAX);
}

static int explain_no_markers(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__match(evsel, SOFTWARE, SW_MARKER) &&
		    evsel__require_fields(evsel, WHO_AND_WHEN | PERF_SAMPLE_RAW, "finding spans"))
			return -EINVAL;
	}
	pr_err("The recording has no spans: it needs -e marker, with timestamps.\n"
	       "--span-from makes spans from other events.\n");
	return -EINVAL;
}

static int read_recording(struct span_scan *scan, bool need_markers)
{
	struct perf_session *session = scan->replay.session;
	int err = perf_session__process_events(session) ?: add_feeds(scan, session->evlist);

	if (err)
		return err;
	if (need_markers && !scan->nr_feeds && !scan->pairs)
		return explain_no_markers(session->evlist);

	err = add_losses(scan, session) ?: add_unflushed(scan, session->stages->unpacker) ?:
	      (scan->pairs ? span_pairs__finish(scan->pairs, session) : 0) ?:
	      span_wakeups__finish(&scan->wakeups, scan->store) ?: span_store__finish(scan->store);
	if (err || !scan->counting)
		return err;
	return span_counts__finish(&scan->counters->counts) ?:
	       counter_series__finish(&scan->counters->series, session->evlist);
}

/* Says why it fails, and what is wrong with the spans. Call span_scan__close() in any case. */
int span_scan__run(struct span_scan *scan, const char *path, bool force, bool need_markers,
		   struct span_counters *counters, const struct span_from *from)
{
	struct perf_tool *tool = &scan->replay.tool;
	bool dumping = dump_trace;
	int err;

	*scan = (struct span_scan) {
		.tap = {
			.record = scan_record, .next_marker = from->nr ? NULL : scan_next_marker,
			.chunk = scan_chunk, .round = scan_round, .end = scan_end,
		},
		.store = span_store__new(),
		.counters = counters,
	};
	replay__init(&scan->replay);
	tool->tap = &scan->tap;
	tool->no_warn = true;
	tool->event_update = note_start;
	if (counters) {
		tool->sample = count_marker;
		tool->counter_read = count_read;
		tool->boundary_read = count_read;
		tool->fork = count_task;
		tool->comm = count_task;
	}

	dump_trace = false;
	err = scan->store ? replay__open(&scan->replay, path, force) : -ENOMEM;
	if (!err && from->nr) {
		scan->pairs = span_pairs__new(from, scan->store);
		err = scan->pairs ? 0 : -ENOMEM;
	}
	if (!err)
		err = read_recording(scan, need_markers);
	span_pairs__delete(scan->pairs);
	scan->pairs = NULL;
	dump_trace = dumping;

	if (err == -ENOMEM)
		pr_err("There is not enough memory for the recording's spans\n");
	if (err == -E2BIG)
		pr_err("The recording has over %d spans, %d names or %d marker events\n", INT_MAX,
		       SPAN_MAX_NAMES, SPAN_MAX_FEEDS);
	if (!err) {
		span_store__fprintf_flaws(scan->store, stderr);
		return 0;
	}

	span_store__delete(scan->store);
	scan->store = NULL;
	return err;
}

void span_scan__close(struct span_scan *scan)
{
	replay__close(&scan->replay);
	span_rings__exit(&scan->rings);
	span_wakeups__exit(&scan->wakeups);
	zfree(&scan->feeds);
}
