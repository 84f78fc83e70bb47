/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TRACEPOINT_UPROBE_GUARD_H
#define __PERF_TRACEPOINT_UPROBE_GUARD_H

struct evlist;

void evlist__guard_uprobes(struct evlist *evlist);

#endif /* __PERF_TRACEPOINT_UPROBE_GUARD_H */
