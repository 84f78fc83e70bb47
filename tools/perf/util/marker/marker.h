/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_MARKER_H
#define __PERF_UTIL_MARKER_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct evsel;
struct perf_sample;

/**
 * struct marker - a message from a program
 * @type: says what @data means
 * @data: points into the sample; any program may have put anything there
 * @size: bytes at @data, all of them readable
 * @needs_swap: the program's byte order is not ours
 */
struct marker {
	u64		type;
	const void	*data;
	u32		size;
	bool		needs_swap;
};

/**
 * struct marker_type - what perf knows about a row of types.h
 * @valid: whether the payload has this type's wire format
 * @print: prints a valid payload on one line, and returns the length
 */
struct marker_type {
	bool	(*valid)(const struct marker *marker);
	int	(*print)(const struct marker *marker, FILE *fp);
};

#define MARKER_TYPE(number, name) extern const struct marker_type marker_type__##name;
#include "types.h"
#undef MARKER_TYPE

bool evsel__samples_markers(const struct evsel *evsel);
int marker__parse(struct marker *marker, const struct evsel *evsel,
		  const struct perf_sample *sample);
int marker__fprintf(const struct marker *marker, FILE *fp);
int perf_sample__fprintf_marker(const struct perf_sample *sample, const struct evsel *evsel,
				FILE *fp);

#endif /* __PERF_UTIL_MARKER_H */
