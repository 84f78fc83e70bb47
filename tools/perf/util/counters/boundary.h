/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_BOUNDARY_H
#define __PERF_COUNTERS_BOUNDARY_H

struct evlist;

int counters__add_boundary_reads(struct evlist *counters, struct evlist *sampled);

#endif /* __PERF_COUNTERS_BOUNDARY_H */
