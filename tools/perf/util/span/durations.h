/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_SPAN_DURATIONS_H
#define __PERF_UTIL_SPAN_DURATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct span_node;
struct spans;

/* Those of the node with index i are sorted[first[i]] to sorted[first[i + 1] - 1]. */
struct span_durations {
	u64	*sorted;
	size_t	*first;
};

int span_durations__init(struct span_durations *durations, const struct spans *spans);
size_t span_durations__of(const struct span_durations *durations, const struct span_node *node,
			  const u64 **sorted);
void span_durations__exit(struct span_durations *durations);

#endif /* __PERF_UTIL_SPAN_DURATIONS_H */
