// SPDX-License-Identifier: GPL-2.0
/*
 * Turning a batch of buffered markers into one sample each, at its own time.
 *
 * A batch comes later than the samples that its markers belong among. So a
 * buffer says when it starts to fill, and until its flush arrives the records
 * from that time on stay in the queue.
 *
 * The thread that exits a process flushes the others' buffers too. Whose they
 * are is known from their owners' batches, which may lie in a ring that is read
 * later. So such a foreign batch waits until the next round has ended.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/list.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <internal/mmap.h>
#include <internal/record.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hashmap.h"
#include "util/ordered-events.h"
#include "util/sample.h"
#include "synthesize.h"
#include "type-batch.h"
#include "unpack.h"

/* NTP steers CLOCK_MONOTONIC by at most one part in this. */
#define MAX_DRIFT_DIVISOR	2000
/* Each round looks at all of them. Past this, markers may come out of order. */
#define MAX_OPEN_BUFFERS	16384
/* Past this, a foreign batch is unpacked at once, with what is known by then. */
#define MAX_WAITING_BATCHES	MAX_OPEN_BUFFERS

/**
 * struct buffer - A thread's buffer, as of its latest batch.
 * @pid: The process. Programs choose @id, so it counts only within one.
 * @id: The batch's buffer_id.
 * @tid: The thread that flushed it last as its own, by the kernel's word.
 * @time: The time of the batch, by perf's clock.
 * @flush_time: The same by the program's.
 * @offset: The best estimate of the difference.
 * @open: In marker_unpacker::open while the buffer is filling.
 */
struct buffer {
	u32			pid;
	u64			id;
	u32			tid;
	u64			time;
	u64			flush_time;
	s64			offset;
	struct list_head	open;
};

/* A foreign batch, with a copy of its record. */
struct waiting_batch {
	struct list_head	node;
	struct evsel		*evsel;
	struct buffer		key;
	bool			saw_round;
	u64			record[];
};

struct marker_unpacker {
	struct hashmap		buffers;
	struct list_head	open;
	unsigned int		nr_open;
	struct list_head	waiting;
	unsigned int		nr_waiting;
	u64			last_hold;
	u64			record[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

static size_t buffer__hash(long key, void *ctx __maybe_unused)
{
	const struct buffer *buffer = (const struct buffer *)key;

	return buffer->id * 1000003 + buffer->pid;
}

static bool buffer__equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct buffer *a = (const struct buffer *)key1, *b = (const struct buffer *)key2;

	return a->pid == b->pid && a->id == b->id;
}

static struct marker_unpacker *marker_unpacker__new(void)
{
	struct marker_unpacker *unpacker = zalloc(sizeof(*unpacker));

	if (unpacker) {
		hashmap__init(&unpacker->buffers, buffer__hash, buffer__equal, NULL);
		INIT_LIST_HEAD(&unpacker->open);
		INIT_LIST_HEAD(&unpacker->waiting);
		unpacker->last_hold = ULLONG_MAX;
	}
	return unpacker;
}

void marker_unpacker__delete(struct marker_unpacker *unpacker)
{
	struct waiting_batch *waiting, *next;
	struct hashmap_entry *cur;
	size_t bkt;

	if (!unpacker)
		return;

	list_for_each_entry_safe(waiting, next, &unpacker->waiting, node)
		free(waiting);
	hashmap__for_each_entry((&unpacker->buffers), cur, bkt)
		free(cur->pvalue);
	hashmap__clear(&unpacker->buffers);
	free(unpacker);
}

/* Returns NULL for another thread's buffer that its owner has never flushed. */
static struct buffer *findnew_buffer(struct marker_unpacker *unpacker, u32 pid,
				     const struct perf_marker_batch *head)
{
	struct buffer key = { .pid = pid, .id = head->buffer_id }, *buffer;

	if (hashmap__find(&unpacker->buffers, &key, &buffer))
		return buffer;
	if (head->flags & PERF_MARKER_BATCH_FOREIGN)
		return NULL;

	buffer = malloc(sizeof(*buffer));
	if (!buffer)
		return ERR_PTR(-ENOMEM);

	*buffer = key;
	INIT_LIST_HEAD(&buffer->open);
	if (hashmap__add(&unpacker->buffers, buffer, buffer)) {
		free(buffer);
		return ERR_PTR(-ENOMEM);
	}
	return buffer;
}

static void set_open(struct marker_unpacker *unpacker, struct buffer *buffer, bool open)
{
	if (!list_empty(&buffer->open)) {
		list_del_init(&buffer->open);
		unpacker->nr_open--;
	}
	if (open && unpacker->nr_open < MAX_OPEN_BUFFERS) {
		list_add(&buffer->open, &unpacker->open);
		unpacker->nr_open++;
	}
}

/*
 * What to add to the program's times. The kernel stamps a batch after the
 * program does, and much later if it is preempted between the two. So of two
 * estimates the smaller is the better.
 */
static s64 clock_offset(const struct buffer *buffer, const struct perf_event_attr *attr,
			u64 time, u64 flush_time)
{
	s64 offset = time - flush_time;

	/* Unless a time namespace lies between them, the clocks are one. */
	if (attr->use_clockid && attr->clockid == CLOCK_MONOTONIC && (u64)offset < NSEC_PER_SEC)
		return 0;

	if (buffer->time && flush_time >= buffer->flush_time)
		offset = min(offset, (s64)((u64)buffer->offset +
					   (flush_time - buffer->flush_time) / MAX_DRIFT_DIVISOR));
	return offset;
}

static int unpack(struct marker_unpacker *unpacker, struct evsel *evsel,
		  const struct marker *batch, struct perf_sample *sample,
		  marker_unpack_fn fn, void *arg)
{
	struct perf_marker_batch head = marker_batch__head(batch);
	struct buffer *buffer = findnew_buffer(unpacker, sample->pid, &head);
	u64 time = evsel->core.attr.sample_type & PERF_SAMPLE_TIME ? sample->time : 0;
	union perf_event *event = (void *)unpacker->record;
	struct perf_marker_entry entry;
	struct marker marker;
	s64 offset;
	int err = 0;

	if (IS_ERR_OR_NULL(buffer))
		return PTR_ERR(buffer);

	offset = clock_offset(buffer, &evsel->core.attr, time, head.flush_time);
	if (head.flags & PERF_MARKER_BATCH_FOREIGN)
		sample->tid = buffer->tid;

	/* A thread that migrates has batches in several rings, in any order. */
	if (time >= buffer->time) {
		buffer->tid = sample->tid;
		buffer->time = time;
		buffer->flush_time = head.flush_time;
		buffer->offset = offset;
		set_open(unpacker, buffer, time && head.flags & PERF_MARKER_BATCH_OPEN);
	}

	for (size_t pos = 0; !err && marker_batch__next(batch, &pos, &entry, &marker);) {
		sample->time = min(entry.time + offset, time) ?: time;
		sample->ip = entry.ip;
		err = marker__synthesize(&marker, evsel, sample, event) ?:
			      fn(event, sample->time, arg);
	}
	return err ?: 1;
}

static int start_waiting(struct marker_unpacker *unpacker, struct evsel *evsel,
			 const union perf_event *event, u32 pid, u64 buffer_id)
{
	struct waiting_batch *waiting = zalloc(sizeof(*waiting) + event->header.size);

	if (!waiting)
		return -ENOMEM;

	waiting->evsel = evsel;
	waiting->key = (struct buffer) { .pid = pid, .id = buffer_id };
	memcpy(waiting->record, event, event->header.size);
	list_add_tail(&waiting->node, &unpacker->waiting);
	unpacker->nr_waiting++;
	return 1;
}

/* Returns as marker_unpacker__process() does. */
static int process_batch(struct marker_unpacker *unpacker, struct evsel *evsel,
			 union perf_event *event, bool may_wait, marker_unpack_fn fn, void *arg)
{
	struct perf_sample sample;
	struct marker batch;
	int ret = 0;

	if (!evsel__parse_sample(evsel, event, &sample) && !marker__parse(&batch, evsel, &sample) &&
	    marker__decode(&batch)) {
		struct perf_marker_batch head = marker_batch__head(&batch);

		if (may_wait && head.flags & PERF_MARKER_BATCH_FOREIGN)
			ret = start_waiting(unpacker, evsel, event, sample.pid, head.buffer_id);
		else
			ret = unpack(unpacker, evsel, &batch, &sample, fn, arg);
	}
	perf_sample__exit(&sample);
	return ret;
}

/* A batch whose thread stays unknown goes to @fn as it is. */
static int stop_waiting(struct marker_unpacker *unpacker, struct waiting_batch *waiting,
			marker_unpack_fn fn, void *arg)
{
	union perf_event *event = (void *)waiting->record;
	int ret = process_batch(unpacker, waiting->evsel, event, /*may_wait=*/false, fn, arg);
	u64 time;

	if (!ret) {
		if (evsel__parse_sample_timestamp(waiting->evsel, event, &time))
			time = 0;
		ret = fn(event, time, arg);
	}
	list_del(&waiting->node);
	unpacker->nr_waiting--;
	free(waiting);
	return min(ret, 0);
}

/* A thread that exits or starts another program will not flush any more. */
static void close_buffers(struct marker_unpacker *unpacker, u32 tid)
{
	struct buffer *buffer, *next;

	list_for_each_entry_safe(buffer, next, &unpacker->open, open) {
		if (buffer->tid == tid)
			set_open(unpacker, buffer, false);
	}
}

static bool holds_batch(const struct evsel *evsel, const union perf_event *event)
{
	struct perf_record_fields fields;

	return evsel && evsel__samples_markers(evsel) && !evsel->needs_swap &&
	       !__perf_evsel__parse_record(&evsel->core, &event->header, 0, &fields) &&
	       fields.present & PERF_SAMPLE_RAW &&
	       !perf_record_fields__find_marker(&fields, /*swapped=*/false) &&
	       fields.marker_type == PERF_MARKER_TYPE_BATCH;
}

/*
 * Pass every record, as written. Returns 1 if it was a batch, whose markers go to
 * a @fn now or later; 0 if the record stands for itself; or an error.
 */
int marker_unpacker__process(struct marker_unpacker **unpacker, struct evlist *evlist,
			     union perf_event *event, marker_unpack_fn fn, void *arg)
{
	struct evsel *evsel;

	if (*unpacker && (event->header.type == PERF_RECORD_EXIT ||
			  (event->header.type == PERF_RECORD_COMM &&
			   event->header.misc & PERF_RECORD_MISC_COMM_EXEC)))
		close_buffers(*unpacker, event->header.type == PERF_RECORD_EXIT ?
					 event->fork.tid : event->comm.tid);

	if (event->header.type != PERF_RECORD_SAMPLE)
		return 0;

	evsel = evlist__event2evsel(evlist, event);
	if (!holds_batch(evsel, event))
		return 0;

	*unpacker = *unpacker ?: marker_unpacker__new();
	if (!*unpacker)
		return -ENOMEM;

	return process_batch(*unpacker, evsel, event,
			     (*unpacker)->nr_waiting < MAX_WAITING_BATCHES, fn, arg);
}

/*
 * Call this when every ring has been read once more. With @oe, do so before its
 * flush, to keep back what a batch may yet precede.
 */
int marker_unpacker__end_round(struct marker_unpacker *unpacker, struct ordered_events *oe,
			       marker_unpack_fn fn, void *arg)
{
	struct waiting_batch *waiting, *next;
	u64 hold = ULLONG_MAX;
	struct buffer *buffer;

	if (!unpacker)
		return 0;

	list_for_each_entry_safe(waiting, next, &unpacker->waiting, node) {
		if (waiting->saw_round) {
			int err = stop_waiting(unpacker, waiting, fn, arg);

			if (err)
				return err;
			continue;
		}
		waiting->saw_round = true;
		if (hashmap__find(&unpacker->buffers, &waiting->key, &buffer))
			hold = min(hold, buffer->time);
	}
	if (!oe)
		return 0;

	list_for_each_entry(buffer, &unpacker->open, open)
		hold = min(hold, buffer->time);

	/* Like any record, a batch can come a round after a later one. */
	oe->next_flush = min(oe->next_flush, hold);
	oe->next_flush = min(oe->next_flush, unpacker->last_hold);
	unpacker->last_hold = hold;
	return 0;
}

/* Call this after the last record. */
int marker_unpacker__finish(struct marker_unpacker *unpacker, marker_unpack_fn fn, void *arg)
{
	int err = 0;

	while (!err && unpacker && unpacker->nr_waiting)
		err = stop_waiting(unpacker, list_first_entry(&unpacker->waiting,
							      struct waiting_batch, node), fn, arg);
	return err;
}
