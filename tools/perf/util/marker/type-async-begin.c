// SPDX-License-Identifier: GPL-2.0
/*
 * Type 3, the begin of a span with an id: { u64 id; char name[]; char nul; }
 *
 * perf_span_begin_id() is the reference writer.
 */
#include <inttypes.h>

#include "marker.h"

static int async_begin__print(const struct marker *marker, FILE *fp)
{
	int printed = fprintf(fp, "[begin %" PRIu64 "] ", marker->id);

	return printed + marker__fprintf_text(marker, fp);
}

const struct marker_type marker_type__async_begin = {
	.name	= "async_begin",
	.decode	= marker__decode_named_word,
	.print	= async_begin__print,
};
