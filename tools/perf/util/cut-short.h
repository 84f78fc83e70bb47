/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_CUT_SHORT_H
#define __PERF_UTIL_CUT_SHORT_H

#include <linux/types.h>

struct perf_data;

/* The first part of a file that is incomplete. */
enum perf_file_cut {
	PERF_FILE_CUT__NONE,
	PERF_FILE_CUT__HEADER,
	PERF_FILE_CUT__DATA,
	PERF_FILE_CUT__FEATURES,
};

enum perf_file_cut perf_data__check_length(struct perf_data *data);
u64 perf_data__whole_records(struct perf_data *data, u64 start);

#endif /* __PERF_UTIL_CUT_SHORT_H */
