/* SPDX-License-Identifier: GPL-2.0 */
/* The name of a merged event whose threads an earlier one has sampled at the same time. */
#ifndef __PERF_SPAN_OVERLAP_H
#define __PERF_SPAN_OVERLAP_H

#include <string.h>
#include "util/evsel.h"

/* It follows the event's own name, with a number and a bracket. */
#define OVERLAP_LABEL " [overlap "

static inline bool evsel__overlaps(const struct evsel *evsel)
{
	return evsel->name && strstr(evsel->name, OVERLAP_LABEL);
}

static inline int event_name__len_without_overlap(const char *name)
{
	return (strstr(name, OVERLAP_LABEL) ?: strchr(name, '\0')) - name;
}

#endif /* __PERF_SPAN_OVERLAP_H */
