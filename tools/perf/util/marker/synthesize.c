// SPDX-License-Identifier: GPL-2.0
/* Making a sample that holds a marker, as the kernel would have written it. */
#include <errno.h>
#include <string.h>
#include <internal/record.h>

#include "util/event.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "marker.h"
#include "synthesize.h"

/*
 * @event has room for any record, and gets the fields of @like. But registers,
 * stack, callers and counts stay empty: they would be those of another moment.
 */
int marker__synthesize(const struct marker *marker, const struct evsel *evsel,
		       const struct perf_sample *like, union perf_event *event)
{
	char raw[sizeof(u32) + sizeof(u64) + PERF_MARKER_MAX_SIZE + sizeof(u64)];
	u64 type = perf_evsel__written_fields(&evsel->core);
	u64 read_format = evsel->core.attr.read_format;
	struct perf_sample sample = *like;
	u64 chain[] = { 2, PERF_CONTEXT_USER, like->ip };
	char *pos;

	if (marker->size > PERF_MARKER_MAX_SIZE || type & PERF_SAMPLE_BRANCH_STACK)
		return -EINVAL;

	pos = mempcpy(raw, &marker->size, sizeof(marker->size));
	pos = mempcpy(pos, &marker->type, sizeof(marker->type));
	memset(mempcpy(pos, marker->data, marker->size), 0, sizeof(u64));

	sample.raw_data = raw;
	sample.raw_size = pos - raw + round_up(marker->size, sizeof(u64));
	sample.callchain = (struct ip_callchain *)chain;
	sample.user_regs = NULL;
	sample.intr_regs = NULL;
	sample.user_stack.size = 0;
	sample.aux_sample.size = 0;
	memset(&sample.read, 0, sizeof(sample.read));
	if (read_format & PERF_FORMAT_GROUP)
		sample.read.group.values = (struct sample_read_value *)chain;

	if (perf_event__sample_event_size(&sample, type, read_format) >= PERF_SAMPLE_MAX_SIZE)
		return -E2BIG;

	event->header = (struct perf_event_header) {
		.type = PERF_RECORD_SAMPLE,
		.misc = like->misc,
		.size = perf_event__sample_event_size(&sample, type, read_format),
	};
	return perf_event__synthesize_sample(event, type, read_format, &sample);
}

/* Such a sample has no counts by which to split it among the members of a group. */
bool marker__lacks_counts(const struct evsel *evsel, const struct perf_sample *sample)
{
	return evsel__samples_markers(evsel) &&
	       !(evsel->core.attr.read_format & PERF_FORMAT_GROUP ? sample->read.group.nr :
								    sample->read.one.id);
}
