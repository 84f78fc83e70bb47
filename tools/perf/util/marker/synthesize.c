// SPDX-License-Identifier: GPL-2.0
/* Making a sample that holds a marker, as the kernel would have written it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/record.h>

#include "util/counters/clock.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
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
	sample.read.group.nr = 0;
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

static struct evsel *evlist__find_markers(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__samples_markers(evsel))
			return evsel;
	}
	return NULL;
}

/* Add a marker from perf itself, which the recording's events need not be watching. */
int perf_event__synthesize_marker(const struct perf_tool *tool, struct evlist *evlist,
				  const char *text, perf_event__handler_t process,
				  struct machine *machine)
{
	struct marker marker = { .data = text, .size = strlen(text) + 1 };
	struct evsel *evsel = evlist__find_markers(evlist);
	struct perf_sample sample = { .pid = getpid(), .tid = getpid(), .period = 1 };
	struct clock_reading now = {};
	union perf_event *event;
	int err;

	if (!evsel) {
		pr_warning("Ignoring the command 'marker': the recording lacks -e marker.\n");
		return 0;
	}

	event = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!event)
		return -ENOMEM;

	sample.misc = PERF_RECORD_MISC_USER |
		      evsel->core.attr.record_tag << PERF_RECORD_MISC_TAG_SHIFT;
	sample.id = evsel->core.ids ? evsel->core.id[0] : 0;
	sample.stream_id = sample.id;
	sample.cpu = max(sched_getcpu(), 0);

	perf_event__synthesize_comm(tool, event, sample.pid, process, machine);
	err = counter_clock__read(&evsel->core.attr, &now);
	sample.time = now.time;
	err = err ?: marker__synthesize(&marker, evsel, &sample, event) ?:
	      process(tool, event, NULL, machine);
	if (err)
		pr_err("Cannot record the marker: %s\n", strerror(-err));
	free(event);
	return err;
}
