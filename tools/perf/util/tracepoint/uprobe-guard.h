/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TRACEPOINT_UPROBE_GUARD_H
#define __PERF_TRACEPOINT_UPROBE_GUARD_H

#include <stdbool.h>

struct evlist;

void evlist__guard_uprobes(struct evlist *evlist, bool inherit);

#endif /* __PERF_TRACEPOINT_UPROBE_GUARD_H */
