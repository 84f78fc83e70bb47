// SPDX-License-Identifier: GPL-2.0
/*
 * Type 5, a named integer: { s64 value; char name[]; char nul; }
 *
 * perf_marker_value() is the reference writer.
 */
#include <inttypes.h>

#include "marker.h"

static int integer__print(const struct marker *marker, FILE *fp)
{
	int printed = marker__fprintf_text(marker, fp);

	return printed + fprintf(fp, " = %" PRId64, marker->integer);
}

const struct marker_type marker_type__integer = {
	.name	= "integer",
	.decode	= marker__decode_named_word,
	.print	= integer__print,
};
