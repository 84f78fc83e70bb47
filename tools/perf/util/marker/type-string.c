// SPDX-License-Identifier: GPL-2.0
/*
 * Type 0, a string: { char text[size - 1]; char nul; }
 *
 * The text should be UTF-8. More NULs at its end are padding.
 * perf_printf() in <perf/marker.h> is the reference writer.
 */
#include "escape.h"
#include "marker.h"

static bool string__valid(const struct marker *marker)
{
	const char *text = marker->data;

	return marker->size && !text[marker->size - 1];
}

static int string__print(const struct marker *marker, FILE *fp)
{
	const char *text = marker->data;
	size_t len = marker->size;

	while (len && !text[len - 1])
		len--;

	return fprintf_escaped(text, len, fp);
}

const struct marker_type marker_type__string = {
	.valid	= string__valid,
	.print	= string__print,
};
