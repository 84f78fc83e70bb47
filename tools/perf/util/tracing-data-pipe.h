/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TRACING_DATA_PIPE_H
#define __PERF_TRACING_DATA_PIPE_H

#include <stddef.h>

struct perf_session;

void *tracing_data__read_pipe(struct perf_session *session, size_t size);

#endif /* __PERF_TRACING_DATA_PIPE_H */
