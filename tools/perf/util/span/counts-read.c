// SPDX-License-Identifier: GPL-2.0
/*
 * Turning the reads of a task's counters into pieces between its span markers.
 *
 * A task has one counter for each CPU, and a read shows only one of them. What it
 * counted on a CPU that it has left shows later, and may be from several stretches.
 * counters/record/boundary.c sets up the reads at markers and context switches.
 */
#include <errno.h>
#include <linux/err.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/collections/array-append.h"
#include "util/collections/hashmap-keys.h"
#include "util/counters/read.h"
#include "util/evlist.h"
#include "util/marker/marker.h"
#include "util/sample.h"
#include "counts.h"

/* Less time than this elsewhere, or off the PMU, is none. */
#define MAX_UNSEEN_NS	(10 * NSEC_PER_USEC)

enum occasion {
	AT_ANY_TIME,
	AT_LAST_CUT,
	AT_SWITCH,
	/* It only says where a stream stood when the file began. */
	AT_START,
};

static struct count_thread *add_thread(struct span_counts *counts, u32 tid, u64 time)
{
	struct count_thread *thread, **slot;

	if (!counts->by_tid) {
		struct hashmap *map = hashmap__new(number_key__hash, number_key__equal, NULL);

		if (IS_ERR(map))
			return NULL;
		counts->by_tid = map;
	}

	thread = zalloc(sizeof(*thread));
	if (!thread)
		return NULL;

	slot = array_append(counts->threads, counts->nr_threads, counts->alloc_threads);
	if (!slot) {
		free(thread);
		return NULL;
	}

	*slot = thread;
	thread->tid = tid;
	thread->since = time;
	return hashmap__set(counts->by_tid, (long)tid, thread, NULL, NULL) ? NULL : thread;
}

static struct count_thread *findnew_thread(struct span_counts *counts, u32 tid, u64 time)
{
	struct count_thread *thread;

	if (counts->by_tid && hashmap__find(counts->by_tid, (long)tid, &thread))
		return thread;
	return add_thread(counts, tid, time);
}

int span_counts__add_fork(struct span_counts *counts, u32 tid, u64 time)
{
	return add_thread(counts, tid, time) ? 0 : -ENOMEM;
}

/* Returns false for a marker that begins or ends nothing on its thread. */
static bool cuts(struct marker *marker, u64 *token)
{
	if ((marker->type != PERF_MARKER_TYPE_SPAN_BEGIN &&
	     marker->type != PERF_MARKER_TYPE_SPAN_END &&
	     marker->type != PERF_MARKER_TYPE_ENTER && marker->type != PERF_MARKER_TYPE_LEAVE) ||
	    !marker__decode(marker))
		return false;

	*token = marker->span.source ? (u64)marker->span.source << 32 | marker->span.sequence : 0;
	return true;
}

/* Each listener stamps a marker for itself, in any order, so it is known by its number. */
static struct count_cut *findnew_cut(struct count_thread *thread, u64 token, u64 time)
{
	struct count_cut *cut;

	if (token && thread->nr_cuts && thread->cuts[thread->nr_cuts - 1].token == token)
		return &thread->cuts[thread->nr_cuts - 1];

	cut = array_append(thread->cuts, thread->nr_cuts, thread->alloc_cuts);
	if (cut)
		*cut = (struct count_cut) { time, token };
	return cut;
}

/* For a marker as the store has seen it, or with NULL for an exec. */
int span_counts__add_cut(struct span_counts *counts, u32 tid, u64 time, struct marker *marker)
{
	struct count_thread *thread;
	struct count_cut *cut;
	u64 token = 0;

	if (marker && !cuts(marker, &token))
		return 0;

	thread = findnew_thread(counts, tid, time);
	cut = thread ? findnew_cut(thread, token, time) : NULL;
	if (!cut)
		return -ENOMEM;

	cut->time = time;
	return 0;
}

static struct count_track *findnew_track(struct count_thread *thread, const struct evsel *counter)
{
	struct count_track *track;

	for (size_t i = 0; i < thread->nr_tracks; i++) {
		if (thread->tracks[i].evsel_idx == (u32)counter->core.idx)
			return &thread->tracks[i];
	}

	track = array_append(thread->tracks, thread->nr_tracks, thread->alloc_tracks);
	if (track)
		*track = (struct count_track) { .evsel_idx = counter->core.idx };
	return track;
}

static struct count_stream *findnew_stream(struct count_track *track, u64 id)
{
	struct count_stream *stream;

	for (size_t i = track->nr_streams; i--;) {
		if (track->streams[i].id == id)
			return &track->streams[i];
	}

	stream = array_append(track->streams, track->nr_streams, track->alloc_streams);
	if (stream)
		*stream = (struct count_stream) { .id = id };
	return stream;
}

static int blur_until(struct count_track *track, u32 stretch)
{
	for (; track->settled < stretch; track->settled++) {
		u32 *blurred = array_append(track->blurred, track->nr_blurred,
					    track->alloc_blurred);

		if (!blurred)
			return -ENOMEM;
		*blurred = track->settled;
	}
	return 0;
}

/* A timer's read can fall between two listeners of one marker, and is before the cut then. */
static void pull_back_pieces(struct count_track *track, u32 stretch)
{
	for (size_t i = track->nr_pieces; i-- && track->pieces[i].last > stretch;) {
		track->pieces[i].first = min(track->pieces[i].first, stretch);
		track->pieces[i].last = stretch;
	}
}

/* @entry was read at the cut that ends @stretch. */
static int settle(struct count_track *track, u32 stretch, const struct counter_entry *entry)
{
	u64 unseen = entry->values.enabled - entry->values.running;
	bool sharp = track->settled == stretch && track->cut_stream == entry->id &&
		     unseen - track->cut_unseen + MAX_UNSEEN_NS <= 2 * MAX_UNSEEN_NS;

	track->missed_cuts |= track->settled && track->settled < stretch;
	track->cut_stream = entry->id;
	track->cut_unseen = unseen;
	track->settled += sharp;
	return blur_until(track, stretch + 1);
}

static int add_entry(struct count_thread *thread, const struct evsel *counter,
		     const struct counter_entry *entry, enum occasion occasion, u64 time)
{
	struct count_track *track = findnew_track(thread, counter);
	struct count_stream *stream = track ? findnew_stream(track, entry->id) : NULL;
	u32 stretch = thread->nr_cuts - (occasion == AT_LAST_CUT);
	const struct counter_values *values = &entry->values;

	if (!stream)
		return -ENOMEM;

	if (occasion == AT_LAST_CUT)
		pull_back_pieces(track, stretch);

	if (values->count > stream->count && occasion != AT_START) {
		struct count_piece *piece = array_append(track->pieces, track->nr_pieces,
							 track->alloc_pieces);

		if (!piece)
			return -ENOMEM;
		*piece = (struct count_piece) {
			.count = values->count - stream->count, .time = time,
			.first = max(stream->next, track->floor), .last = stretch,
		};
	}

	/* Reads from different rings can come in the wrong order by a hair. */
	track->count += max(values->count, stream->count) - stream->count;
	track->running += max(values->running, stream->running) - stream->running;
	track->enabled = max(track->enabled, values->enabled);
	stream->count = max(values->count, stream->count);
	stream->running = max(values->running, stream->running);
	stream->next = thread->nr_cuts;
	track->read_until = thread->nr_cuts;
	thread->last_read = time;
	if (occasion == AT_SWITCH)
		track->floor = stretch;
	return occasion == AT_LAST_CUT ? settle(track, stretch, entry) : 0;
}

static int add_value(struct count_thread *thread, struct evlist *evlist,
		     const struct counter_entry *entry, enum occasion occasion, u64 time)
{
	struct evsel *counter = evlist__id2evsel_strict(evlist, entry->id);

	if (!counter || !evsel__is_counter(counter) || counter__reads_boundaries(counter))
		return 0;
	return add_entry(thread, counter, entry, occasion, time);
}

/* For a sample of one of the helpers in a counter's group. */
int span_counts__add_boundary(struct span_counts *counts, struct evsel *evsel,
			      const struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct sample_read_value *value = sample->read.group.values;
	enum occasion occasion = AT_ANY_TIME;
	struct count_thread *thread;
	struct marker marker;
	u64 token;

	if (!(attr->sample_type & PERF_SAMPLE_READ) || !(attr->read_format & PERF_FORMAT_GROUP))
		return 0;

	thread = findnew_thread(counts, sample->tid, sample->time);
	if (!thread)
		return -ENOMEM;

	if (attr->config != PERF_COUNT_SW_MARKER) {
		occasion = AT_SWITCH;
	} else if (!marker__parse(&marker, evsel, sample) && cuts(&marker, &token) && token) {
		occasion = AT_LAST_CUT;
		if (!findnew_cut(thread, token, sample->time))
			return -ENOMEM;
	}

	sample_read_group__for_each(value, sample->read.group.nr, attr->read_format) {
		struct counter_entry entry = {
			.id = value->id,
			.values = { value->value, sample->read.time_enabled,
				    sample->read.time_running },
		};

		if (add_value(thread, evsel->evlist, &entry, occasion, sample->time))
			return -ENOMEM;
	}
	return 0;
}

/* For a PERF_RECORD_COUNTER_READ. A total is that of many tasks, and so of no use. */
int span_counts__add_read(struct span_counts *counts, const union perf_event *event,
			  const struct perf_sample *sample, struct evsel *leader)
{
	struct count_thread *thread;
	struct counter_read read;

	if (!counter__follows_tasks(leader) || counter_read__parse(&read, event, leader) ||
	    (read.total && !read.stream_base))
		return 0;

	thread = findnew_thread(counts, sample->tid, sample->time);
	for (u64 i = 0; thread && i < read.nr; i++) {
		struct counter_entry entry = counter_read__entry(&read, i);

		if (add_value(thread, leader->evlist, &entry, read.total ? AT_START : AT_ANY_TIME,
			      sample->time))
			return -ENOMEM;
	}
	return thread ? 0 : -ENOMEM;
}

int span_counts__finish(struct span_counts *counts)
{
	for (size_t i = 0; i < counts->nr_threads; i++) {
		struct count_thread *thread = counts->threads[i];

		for (size_t n = 0; n < thread->nr_tracks; n++) {
			struct count_track *track = &thread->tracks[n];

			track->missed_cuts |= track->settled + 1 < thread->nr_cuts;
			if (blur_until(track, thread->nr_cuts + 1))
				return -ENOMEM;
		}
	}
	return 0;
}

void span_counts__exit(struct span_counts *counts)
{
	for (size_t i = 0; i < counts->nr_threads; i++) {
		struct count_thread *thread = counts->threads[i];

		for (size_t n = 0; n < thread->nr_tracks; n++) {
			free(thread->tracks[n].streams);
			free(thread->tracks[n].pieces);
			free(thread->tracks[n].blurred);
		}
		free(thread->tracks);
		free(thread->cuts);
		free(thread);
	}
	free(counts->threads);
	hashmap__free(counts->by_tid);
	memset(counts, 0, sizeof(*counts));
}
