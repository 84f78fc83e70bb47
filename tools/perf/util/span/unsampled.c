// SPDX-License-Identifier: GPL-2.0
/*
 * The running time in spans that has no samples. A clock misses what is in the kernel,
 * without privilege, and the end of each thread.
 *
 * One thread's samples can stand for more than it ran in a row, by chance, so its shortfall
 * alone would overstate the whole. Each row's is taken over all threads, and then shared
 * among those that fall short, in proportion.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/collections/array-append.h"
#include "unsampled.h"
#include "waits.h"

/* It is its own key, but for @ns. */
struct sampled_time {
	u32	row;
	u32	tid;
	u64	ns;
};

/**
 * struct unsampled_row - Nanoseconds, over all threads.
 * @balance: The running time less that of the samples.
 * @shortfalls: The same, of only those threads for which it is positive.
 */
struct unsampled_row {
	s64	balance;
	u64	shortfalls;
};

static size_t sampled_time__hash(long key, void *ctx __maybe_unused)
{
	const struct sampled_time *time = (void *)key;

	return time->row * 65599 + time->tid;
}

static bool sampled_time__equal(long key, long other_key, void *ctx __maybe_unused)
{
	const struct sampled_time *time = (void *)key, *other = (void *)other_key;

	return time->row == other->row && time->tid == other->tid;
}

int span_unsampled__init(struct span_unsampled *unsampled, const struct span_store *store)
{
	*unsampled = (struct span_unsampled) {
		.rows = calloc(span_store__nr_rows(store), sizeof(*unsampled->rows)),
	};
	hashmap__init(&unsampled->sampled, sampled_time__hash, sampled_time__equal, NULL);
	return unsampled->rows ? 0 : -ENOMEM;
}

int span_unsampled__add_sample(struct span_unsampled *unsampled, u32 row, u32 tid, u64 ns)
{
	struct sampled_time key = { .row = row, .tid = tid }, *time;

	if (!hashmap__find(&unsampled->sampled, &key, &time)) {
		time = memdup(&key, sizeof(key));
		if (!time || hashmap__add(&unsampled->sampled, time, time)) {
			free(time);
			return -ENOMEM;
		}
	}
	time->ns += ns;
	unsampled->rows[row].balance -= ns;
	return 0;
}

static int add_rest(const struct span *first, const struct span_states *own, void *arg)
{
	struct sampled_time key = { .row = first->row, .tid = first->tid }, *time;
	u64 shortfall = own->ns[SPAN_STATE__RUNNING];
	struct span_unsampled *unsampled = arg;
	struct span_rest *rest;

	unsampled->rows[first->row].balance += shortfall;
	if (hashmap__find(&unsampled->sampled, &key, &time)) {
		u64 covered = min(shortfall, time->ns);

		shortfall -= covered;
		time->ns -= covered;
	}
	unsampled->rows[first->row].shortfalls += shortfall;

	rest = array_append(unsampled->rests, unsampled->nr_rests, unsampled->alloc_rests);
	if (!rest)
		return -ENOMEM;

	*rest = (struct span_rest) {
		.time = first->start, .idle = own->ns[SPAN_STATE__IDLE], .unsampled = shortfall,
		.row = first->row, .pid = first->pid, .tid = first->tid,
	};
	return 0;
}

/* Fills @unsampled->rests, for the spans @among those of the bitmap. */
int span_unsampled__finish(struct span_unsampled *unsampled, const struct span_store *store,
			   const unsigned long *among)
{
	int err = span_store__list_own(store, among, add_rest, unsampled);

	for (size_t i = 0; !err && i < unsampled->nr_rests; i++) {
		struct span_rest *rest = &unsampled->rests[i];
		struct unsampled_row *row = &unsampled->rows[rest->row];
		u64 shortfall = rest->unsampled, left = max_t(s64, row->balance, 0);

		/* The last gets what rounding has left. */
		rest->unsampled = shortfall < row->shortfalls ?
				  (u64)(1.0 * shortfall / row->shortfalls * left) : left;
		row->balance -= rest->unsampled;
		row->shortfalls -= shortfall;
	}
	return err;
}

void span_unsampled__exit(struct span_unsampled *unsampled)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&unsampled->sampled), entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&unsampled->sampled);
	free(unsampled->rows);
	free(unsampled->rests);
}
