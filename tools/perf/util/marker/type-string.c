// SPDX-License-Identifier: GPL-2.0
/*
 * Type 0, a string: { char text[size - 1]; char nul; }
 *
 * The text should be UTF-8. perf_printf() is the reference writer.
 */
#include "marker.h"

static bool string__decode(struct marker *marker)
{
	return marker__decode_text(marker, 0);
}

const struct marker_type marker_type__string = {
	.name	= "string",
	.decode	= string__decode,
	.print	= marker__fprintf_text,
};
