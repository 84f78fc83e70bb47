// SPDX-License-Identifier: GPL-2.0
/*
 * Type 4, the end of the process's span with this id: { u64 id; }
 *
 * perf_span_end_id() is the reference writer.
 */
#include <inttypes.h>

#include "marker.h"

static int async_end__print(const struct marker *marker, FILE *fp)
{
	return fprintf(fp, "[end %" PRIu64 "]", marker->id);
}

const struct marker_type marker_type__async_end = {
	.name	= "async_end",
	.decode	= marker__decode_word,
	.print	= async_end__print,
};
