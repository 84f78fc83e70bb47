/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SPAN_UNSAMPLED_H
#define __PERF_SPAN_UNSAMPLED_H

#include <linux/types.h>
#include "util/hashmap.h"

struct span_store;

/**
 * struct span_rest - The time of a row and a thread that has no moment of its own.
 * @time: A moment in one of those spans.
 * @idle: See SPAN_STATE__IDLE.
 * @unsampled: Running time for which there are no samples.
 * @row: The row.
 * @pid: The thread's process.
 * @tid: The thread.
 */
struct span_rest {
	u64	time;
	u64	idle;
	u64	unsampled;
	u32	row;
	u32	pid;
	u32	tid;
};

/**
 * struct span_unsampled - The running time in spans, set against their samples.
 * @sampled: The nanoseconds that the samples of each row and thread stand for.
 * @rows: The sums for each row.
 * @rests: The result.
 * @nr_rests: Its length.
 * @alloc_rests: Its capacity.
 */
struct span_unsampled {
	struct hashmap		sampled;
	struct unsampled_row	*rows;
	struct span_rest	*rests;
	size_t			nr_rests;
	size_t			alloc_rests;
};

int span_unsampled__init(struct span_unsampled *unsampled, const struct span_store *store);
int span_unsampled__add_sample(struct span_unsampled *unsampled, u32 row, u32 tid, u64 ns);
int span_unsampled__finish(struct span_unsampled *unsampled, const struct span_store *store,
			   const unsigned long *among);
void span_unsampled__exit(struct span_unsampled *unsampled);

#endif /* __PERF_SPAN_UNSAMPLED_H */
