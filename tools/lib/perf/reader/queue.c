// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Putting records into time order. In a round, every ring is emptied once. A
 * record that is earlier than one from round N was in its ring by the end of N,
 * so it has been seen by the end of N + 1.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "queue.h"

#define MIN_ARENA	4096
#define MIN_HEAP	64

struct perf_queue_entry {
	u64	key;
	size_t	offset;
};

struct copy {
	u64				key;	/* 0 in a hole */
	struct perf_event_header	record;
};

static size_t copy_size(const struct perf_event_header *record)
{
	return offsetof(struct copy, record) + round_up((size_t)record->size, sizeof(u64));
}

/* Offsets rise with arrival, so records of the same time keep their order. */
static bool before(const struct perf_queue_entry *a, const struct perf_queue_entry *b)
{
	return a->key != b->key ? a->key < b->key : a->offset < b->offset;
}

static void heap_add(struct perf_queue *queue, u64 key, size_t offset)
{
	struct perf_queue_entry entry = { key, offset }, *heap = queue->heap;
	size_t pos = queue->nr++;

	for (; pos && before(&entry, &heap[(pos - 1) / 2]); pos = (pos - 1) / 2)
		heap[pos] = heap[(pos - 1) / 2];
	heap[pos] = entry;
}

static void heap_drop_top(struct perf_queue *queue)
{
	struct perf_queue_entry *heap = queue->heap, last = heap[--queue->nr];
	size_t pos = 0, child;

	for (; (child = 2 * pos + 1) < queue->nr; pos = child) {
		if (child + 1 < queue->nr && before(&heap[child + 1], &heap[child]))
			child++;
		if (!before(&heap[child], &last))
			break;
		heap[pos] = heap[child];
	}
	heap[pos] = last;
}

static void close_holes(struct perf_queue *queue)
{
	size_t end = queue->used, size;

	queue->nr = 0;
	queue->used = 0;
	for (size_t pos = 0; pos < end; pos += size) {
		struct copy *copy = queue->arena + pos;

		size = copy_size(&copy->record);
		if (!copy->key)
			continue;

		heap_add(queue, copy->key, queue->used);
		memmove(queue->arena + queue->used, copy, size);
		queue->used += size;
	}
}

/* Leaves a third of the arena free, so that moving costs a constant per byte pushed. */
static int grow_arena(struct perf_queue *queue, size_t more)
{
	size_t need = queue->used + more, size = 2 * need + MIN_ARENA;
	void *arena;

	if (need + need / 2 <= queue->size)
		return 0;

	arena = size > need ? realloc(queue->arena, size) : NULL;
	if (!arena)
		return -ENOMEM;

	queue->arena = arena;
	queue->size = size;
	return 0;
}

static int grow_heap(struct perf_queue *queue)
{
	size_t room = queue->room ? 2 * queue->room : MIN_HEAP;
	struct perf_queue_entry *heap = realloc(queue->heap, room * sizeof(*heap));

	if (!heap)
		return -ENOMEM;

	queue->heap = heap;
	queue->room = room;
	return 0;
}

int perf_queue__push(struct perf_queue *queue, const struct perf_event_header *record, u64 key)
{
	size_t size = copy_size(record);
	void *copy;

	if (size > queue->size - queue->used) {
		close_holes(queue);
		if (grow_arena(queue, size))
			return -ENOMEM;
	}
	if (queue->nr == queue->room && grow_heap(queue))
		return -ENOMEM;

	copy = queue->arena + queue->used;
	memcpy(copy, &key, sizeof(key));
	memcpy(copy + offsetof(struct copy, record), record, record->size);
	heap_add(queue, key, queue->used);
	queue->used += size;
	queue->held += size;
	queue->latest = max(queue->latest, key);
	return 0;
}

const struct perf_event_header *perf_queue__pop(struct perf_queue *queue)
{
	struct copy *copy;

	if (!queue->nr || (queue->heap->key > queue->release && queue->held <= queue->limit)) {
		/* Records that come too late wait a round, and are in order among themselves. */
		queue->release = 0;
		return NULL;
	}

	copy = queue->arena + queue->heap->offset;
	copy->key = 0;
	queue->held -= copy_size(&copy->record);
	heap_drop_top(queue);
	return &copy->record;
}

void perf_queue__end_round(struct perf_queue *queue)
{
	queue->release = queue->round_end;
	queue->round_end = queue->latest;
}

void perf_queue__release_all(struct perf_queue *queue)
{
	queue->release = queue->latest;
}

void perf_queue__exit(struct perf_queue *queue)
{
	free(queue->arena);
	free(queue->heap);
}
