// SPDX-License-Identifier: GPL-2.0
/*
 * Type 6, a named IEEE 754 number: { double value; char name[]; char nul; }
 *
 * perf_marker_value() is the reference writer.
 */
#include "marker.h"

static int real__print(const struct marker *marker, FILE *fp)
{
	int printed = marker__fprintf_text(marker, fp);

	return printed + fprintf(fp, " = %.15g", marker->real);
}

const struct marker_type marker_type__real = {
	.name	= "real",
	.decode	= marker__decode_named_word,
	.print	= real__print,
};
