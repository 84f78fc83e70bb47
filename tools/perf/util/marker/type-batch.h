/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_MARKER_TYPE_BATCH_H
#define __PERF_UTIL_MARKER_TYPE_BATCH_H

#include "marker.h"

/* These take a batch that marker__decode() has accepted. @pos starts at 0. */
struct perf_marker_batch marker_batch__head(const struct marker *batch);
bool marker_batch__next(const struct marker *batch, size_t *pos, struct perf_marker_entry *entry,
			struct marker *marker);

#endif /* __PERF_UTIL_MARKER_TYPE_BATCH_H */
