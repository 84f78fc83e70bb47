/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_KILLED_H
#define __PERF_COUNTERS_KILLED_H

#include <stdbool.h>

struct perf_session;

bool perf_session__recover_killed(struct perf_session *session);

#endif /* __PERF_COUNTERS_KILLED_H */
