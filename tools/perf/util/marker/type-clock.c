// SPDX-License-Identifier: GPL-2.0
/*
 * Type 7, what an application's clock read: { u64 reading; char name[]; char nul; }
 *
 * The unit is the clock's own. perf_marker_clock() is the reference writer.
 */
#include <inttypes.h>

#include "marker.h"

static int clock__print(const struct marker *marker, FILE *fp)
{
	int printed = fprintf(fp, "[clock] ");

	printed += marker__fprintf_text(marker, fp);
	return printed + fprintf(fp, " = %" PRIu64, marker->reading);
}

const struct marker_type marker_type__clock = {
	.name	= "clock",
	.decode	= marker__decode_named_word,
	.print	= clock__print,
};
