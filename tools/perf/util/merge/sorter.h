/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MERGE_SORTER_H
#define __PERF_MERGE_SORTER_H

#include <stdbool.h>
#include <linux/types.h>

struct sorter;
union perf_event;

/**
 * struct sorter_source - Where some of the records come from.
 * @first: The least key other than 0. Records with a key of 0 go just before it.
 * @last: The greatest key.
 * @shift: Is added to the keys. It may change until the records are taken out.
 */
struct sorter_source {
	u64	first, last;
	s64	shift;
};

/* @record may be changed, and is valid until the function returns. */
typedef int (*sorter_fn)(struct sorter_source *source, union perf_event *record, u64 key,
			 void *arg);

struct sorter *sorter__new(const char *directory);
int sorter__add(struct sorter *sorter, struct sorter_source *source,
		const union perf_event *record, u64 key);
int sorter__drain(struct sorter *sorter, sorter_fn fn, void *arg);
void sorter__delete(struct sorter *sorter);

#endif /* __PERF_MERGE_SORTER_H */
