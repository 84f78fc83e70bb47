// SPDX-License-Identifier: GPL-2.0
/*
 * Turning cumulative counter reads into increases.
 *
 * An id stands for one descriptor. The event behind it and each event that
 * inherits from it is a stream, whose reads cover that stream alone. A total
 * covers them all, including what they counted after their last read.
 *
 * The sum of the streams and a total are both lower bounds of the true count.
 * An increase is the amount by which a record raises the better of the two,
 * so the increases add up to the final total whichever records were lost, and
 * in whichever order the others come.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "perf.h"
#include "util/counters/delta.h"
#include "util/evlist.h"
#include "util/hashmap.h"
#include "util/sample.h"

/* The kernel's ids start at 1. These streams hold the state of a whole id. */
#define STREAM_SUM	0ULL
#define STREAM_REPORTED	(-2ULL)

struct stream {
	u64 id;
	u64 stream_id;
	struct counter_values values;
	/* Of the last read. For STREAM_SUM, the streams below this began before the file. */
	union {
		u64 time;
		u64 first_new;
	};
};

static size_t stream__hash(long key, void *ctx __maybe_unused)
{
	const struct stream *stream = (const struct stream *)key;

	return stream->id * 1000003 + stream->stream_id;
}

static bool stream__equal(long key1, long key2, void *ctx __maybe_unused)
{
	const struct stream *a = (const struct stream *)key1, *b = (const struct stream *)key2;

	return a->id == b->id && a->stream_id == b->stream_id;
}

static struct stream *findnew_stream(struct counter_deltas *deltas, u64 id, u64 stream_id)
{
	struct stream key = { .id = id, .stream_id = stream_id }, *stream;

	if (hashmap__find(deltas->streams, &key, &stream))
		return stream;

	stream = malloc(sizeof(*stream));
	if (!stream)
		return NULL;

	*stream = key;
	if (hashmap__add(deltas->streams, stream, stream)) {
		free(stream);
		return NULL;
	}
	return stream;
}

static u64 raise_value(u64 *value, u64 to)
{
	u64 increase = to > *value ? to - *value : 0;

	*value += increase;
	return increase;
}

static struct counter_values raise_values(struct counter_values *values,
					  const struct counter_values *to)
{
	return (struct counter_values) {
		.count = raise_value(&values->count, to->count),
		.enabled = raise_value(&values->enabled, to->enabled),
		.running = raise_value(&values->running, to->running),
	};
}

static int account(struct counter_deltas *deltas, const struct counter_read *read,
		   const struct counter_entry *entry, const struct perf_sample *sample,
		   struct counter_delta *delta)
{
	bool inherits = delta->evsel->core.attr.sample_type & PERF_SAMPLE_STREAM_ID;
	struct stream *reported = findnew_stream(deltas, entry->id, STREAM_REPORTED);
	struct stream *sum = findnew_stream(deltas, entry->id, STREAM_SUM), *stream;
	struct counter_values step;

	stream = inherits && read->total ? reported :
		 findnew_stream(deltas, entry->id, inherits ? sample->stream_id : entry->id);
	if (!reported || !sum || !stream)
		return -ENOMEM;

	delta->previous = stream->time;
	stream->time = sample->time;

	if (read->base) {
		reported->values = entry->values;
		sum->values = entry->values;
		stream->values = entry->values;
		sum->first_new = inherits ? sample->stream_id : 0;
	} else if (read->total) {
		delta->increase = raise_values(&reported->values, &entry->values);
		delta->lost = entry->lost;
	} else {
		/* The base does not say how much of an old stream's count it has. */
		step = raise_values(&stream->values, &entry->values);
		if (delta->previous || sample->stream_id >= sum->first_new || !inherits)
			counter_values__add(&sum->values, &step);
		delta->increase = raise_values(&reported->values, &sum->values);
	}

	if (delta->evsel->snapshot)
		delta->increase.count = entry->values.count;
	return 0;
}

/*
 * Call @fn for each counter in a record that perf_tool::counter_read was
 * given. Pass every record, and filter in @fn.
 */
int counter_deltas__process(struct counter_deltas *deltas, const union perf_event *event,
			    const struct perf_sample *sample, struct evsel *leader,
			    struct machine *machine, counter_delta_fn fn, void *arg)
{
	struct counter_read read;
	int err = counter_read__parse(&read, event, leader);

	if (!deltas->streams) {
		struct hashmap *streams = hashmap__new(stream__hash, stream__equal, NULL);

		if (IS_ERR(streams))
			return PTR_ERR(streams);
		deltas->streams = streams;
	}

	for (u64 i = 0; !err && i < read.nr; i++) {
		struct counter_entry entry = counter_read__entry(&read, i);
		struct perf_sample_id *sid = evlist__id2sid(leader->evlist, entry.id);
		struct counter_delta delta = {
			.evsel = container_of(sid->evsel, struct evsel, core),
			.cpu = (u32)sid->cpu.cpu < MAX_NR_CPUS ? sid->cpu.cpu : -1,
			.total = read.total,
			.id = entry.id,
		};
		struct perf_sample view = *sample;

		if (counter__reads_boundaries(delta.evsel))
			continue;

		err = account(deltas, &read, &entry, sample, &delta);
		if (err || read.base)
			continue;

		view.id = entry.id;
		view.period = delta.increase.count;
		if (view.cpu >= MAX_NR_CPUS)
			view.cpu = delta.cpu;
		err = fn(&delta, &view, machine, arg);
	}
	return err;
}

void counter_deltas__exit(struct counter_deltas *deltas)
{
	struct hashmap_entry *cur;
	size_t bkt;

	if (!deltas->streams)
		return;

	hashmap__for_each_entry(deltas->streams, cur, bkt)
		free(cur->pvalue);
	hashmap__free(deltas->streams);
	deltas->streams = NULL;
}
