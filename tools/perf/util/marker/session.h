/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_MARKER_SESSION_H
#define __PERF_UTIL_MARKER_SESSION_H

#include <linux/types.h>

struct perf_session;
union perf_event;

int perf_session__unpack_markers(struct perf_session *session, union perf_event *event,
				 u64 file_offset, const char *file_path);
int perf_session__final_flush(struct perf_session *session);

#endif /* __PERF_UTIL_MARKER_SESSION_H */
