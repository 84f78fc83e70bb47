/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_MARKER_UNPACK_H
#define __PERF_UTIL_MARKER_UNPACK_H

#include <linux/types.h>

struct evlist;
struct marker_unpacker;
struct ordered_events;
union perf_event;

/* @event is valid until the function returns. @time is 0 if it has none. */
typedef int (*marker_unpack_fn)(union perf_event *event, u64 time, void *arg);

int marker_unpacker__process(struct marker_unpacker **unpacker, struct evlist *evlist,
			     union perf_event *event, marker_unpack_fn fn, void *arg);
int marker_unpacker__end_round(struct marker_unpacker *unpacker, struct ordered_events *oe,
			       marker_unpack_fn fn, void *arg);
int marker_unpacker__finish(struct marker_unpacker *unpacker, marker_unpack_fn fn, void *arg);
void marker_unpacker__delete(struct marker_unpacker *unpacker);

#endif /* __PERF_UTIL_MARKER_UNPACK_H */
