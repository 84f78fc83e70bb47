// SPDX-License-Identifier: GPL-2.0
/* Checking, parsing and dumping PERF_RECORD_COUNTER_READ. */
#include <errno.h>
#include <inttypes.h>
#include <perf/event.h>
#include "util/counters/read.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/tool.h"

static size_t entry_words(const struct counter_read *read)
{
	return 2 + read->has_lost;
}

/* Returns -EINVAL unless @event has exactly the layout that @leader asked for. */
int counter_read__parse(struct counter_read *read, const union perf_event *event,
			const struct evsel *leader)
{
	u64 format = leader->core.attr.read_format;
	bool has_enabled = format & PERF_FORMAT_TOTAL_TIME_ENABLED;
	bool has_running = format & PERF_FORMAT_TOTAL_TIME_RUNNING;
	bool group = format & PERF_FORMAT_GROUP;
	const __u64 *first = event->sample.array, *pos = first + 1;
	size_t fixed, entries_size, entry_size;

	if (!evsel__is_counter(leader) || !(format & PERF_FORMAT_ID))
		return -EINVAL;

	*read = (struct counter_read) {
		.total = event->header.misc & PERF_RECORD_MISC_COUNTER_TOTAL,
		.has_lost = format & PERF_FORMAT_LOST,
	};

	fixed = sizeof(event->header) + (group + has_enabled + has_running) * sizeof(u64);
	if (leader->core.attr.sample_id_all)
		fixed += evsel__id_hdr_size(leader);
	if (event->header.size <= fixed)
		return -EINVAL;

	entries_size = event->header.size - fixed;
	entry_size = entry_words(read) * sizeof(u64);
	read->nr = group ? *first : 1;
	if (entries_size % entry_size || entries_size / entry_size != read->nr)
		return -EINVAL;

	if (has_enabled)
		read->enabled = *pos++;
	if (has_running)
		read->running = *pos++;

	/* A lone counter has the times between its count and its id. */
	read->counts = group ? pos : first;
	read->ids = group ? pos + 1 : pos;
	return 0;
}

struct counter_entry counter_read__entry(const struct counter_read *read, u64 idx)
{
	size_t offset = idx * entry_words(read);

	return (struct counter_entry) {
		.id = read->ids[offset],
		.lost = read->has_lost ? read->ids[offset + 1] : 0,
		.values = {
			.count = read->counts[offset],
			.enabled = read->enabled,
			.running = read->running,
		},
	};
}

static void counter_read__dump(const struct counter_read *read, const struct perf_sample *sample,
			       struct evlist *evlist)
{
	printf("%s: %d/%d", read->total ? " (total)" : "", sample->pid, sample->tid);
	if (sample->stream_id != -1ULL)
		printf(" stream %" PRIu64, sample->stream_id);
	printf(" enabled %" PRIu64 " running %" PRIu64 "\n", read->enabled, read->running);

	for (u64 i = 0; i < read->nr; i++) {
		struct counter_entry entry = counter_read__entry(read, i);

		printf("... id %" PRIu64 " value %" PRIu64 " lost %" PRIu64 " %s\n",
		       entry.id, entry.values.count, entry.lost,
		       evsel__name(evlist__id2evsel_strict(evlist, entry.id)));
	}
}

/* Tools get only well-formed records, in which every id is that of a counter. */
int counter_read__deliver(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct evlist *evlist,
			  struct machine *machine)
{
	struct evsel *leader = evlist__event2evsel(evlist, event);
	struct counter_read read;

	if (!leader || counter_read__parse(&read, event, leader)) {
		pr_err("A counter read of %u bytes does not match the layout of event '%s'\n",
		       event->header.size, evsel__name(leader));
		return -EINVAL;
	}

	for (u64 i = 0; i < read.nr; i++) {
		u64 id = counter_read__entry(&read, i).id;
		struct evsel *evsel = evlist__id2evsel_strict(evlist, id);

		if (!evsel || !evsel__is_counter(evsel)) {
			pr_err("A read of '%s' has the id %" PRIu64 ", which is no counter's\n",
			       evsel__name(leader), id);
			return -EINVAL;
		}
	}

	if (dump_trace)
		counter_read__dump(&read, sample, evlist);

	if (!machine) {
		evlist->stats.nr_unprocessable_samples++;
		return 0;
	}
	return tool->counter_read(tool, event, sample, leader, machine);
}
