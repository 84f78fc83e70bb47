// SPDX-License-Identifier: GPL-2.0
/* The durations of the selected spans, sorted within each node. */
#include <errno.h>
#include <stdlib.h>

#include "durations.h"
#include "spans.h"

static int compare(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

int span_durations__init(struct span_durations *durations, const struct spans *spans)
{
	size_t *first = calloc(spans->nr_nodes + 1, sizeof(*first));
	u64 *sorted = calloc(spans->nr, sizeof(*sorted));
	const struct span *span, *end = spans->all + spans->nr;

	*durations = (struct span_durations) { sorted, first };
	if (!first || !sorted)
		return -ENOMEM;

	/* Find where each node's part ends, and fill it from there backwards. */
	for (span = spans->all; span < end; span++) {
		if (span->complete && span->selected)
			first[span->node->idx]++;
	}
	for (size_t i = 1; i <= spans->nr_nodes; i++)
		first[i] += first[i - 1];
	for (span = spans->all; span < end; span++) {
		if (span->complete && span->selected)
			sorted[--first[span->node->idx]] = span->end - span->start;
	}

	for (size_t i = 0; i < spans->nr_nodes; i++)
		qsort(sorted + first[i], first[i + 1] - first[i], sizeof(*sorted), compare);
	return 0;
}

size_t span_durations__of(const struct span_durations *durations, const struct span_node *node,
			  const u64 **sorted)
{
	*sorted = durations->sorted + durations->first[node->idx];
	return durations->first[node->idx + 1] - durations->first[node->idx];
}

void span_durations__exit(struct span_durations *durations)
{
	free(durations->sorted);
	free(durations->first);
}
