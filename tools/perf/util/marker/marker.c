// SPDX-License-Identifier: GPL-2.0
/* Finding the marker in a sample, and printing it by its type. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <internal/record.h>

#include "util/evsel.h"
#include "util/marker-event.h"
#include "util/sample.h"
#include "marker.h"

static const struct marker_type *const marker_types[] = {
#define MARKER_TYPE(number, name)[number] = &marker_type__##name,
#include "types.h"
#undef MARKER_TYPE
};

/*
 * A marker event that is only read by its group leader has no period, and its
 * samples are copies of the leader's, raw data included.
 */
bool evsel__samples_markers(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return evsel__is_marker(evsel) && attr->sample_period &&
	       (attr->sample_type & PERF_SAMPLE_RAW);
}

/* Returns -EINVAL if the sample is too short, which only damage to a file can cause. */
int marker__parse(struct marker *marker, const struct evsel *evsel,
		  const struct perf_sample *sample)
{
	struct perf_record_fields fields;

	fields.raw = sample->raw_data;
	fields.raw_size = sample->raw_size;
	if (perf_record_fields__find_marker(&fields, evsel->needs_swap))
		return -EINVAL;

	*marker = (struct marker) {
		.type = fields.marker_type,
		.data = fields.marker,
		.size = fields.marker_size,
		.needs_swap = evsel->needs_swap,
	};
	return 0;
}

static int fprintf_hex(const u8 *bytes, u32 size, FILE *fp)
{
	int printed = 0;

	for (u32 i = 0; i < size; i++)
		printed += fprintf(fp, " %02x", bytes[i]);

	return printed;
}

/* What cannot be decoded is shown in hex, so that nothing is lost or guessed. */
int marker__fprintf(const struct marker *marker, FILE *fp)
{
	const struct marker_type *type = NULL;
	int printed;

	if (marker->type < ARRAY_SIZE(marker_types))
		type = marker_types[marker->type];

	if (type && type->valid(marker))
		return type->print(marker, fp);

	printed = fprintf(fp, "[%stype %" PRIu64 "]", type ? "malformed " : "", marker->type);
	return printed + fprintf_hex(marker->data, marker->size, fp);
}

int perf_sample__fprintf_marker(const struct perf_sample *sample, const struct evsel *evsel,
				FILE *fp)
{
	struct marker marker;
	int printed;

	if (!marker__parse(&marker, evsel, sample))
		return marker__fprintf(&marker, fp);

	printed = fprintf(fp, "[malformed marker]");
	return printed + fprintf_hex(sample->raw_data, sample->raw_size, fp);
}
