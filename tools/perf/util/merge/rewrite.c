// SPDX-License-Identifier: GPL-2.0
/* Giving an input's records the layout, ids, times and kernel addresses of the output. */
#include <errno.h>
#include <string.h>
#include <internal/pids.h>
#include <internal/record.h>
#include <perf/evsel.h>
#include <perf/marker/wire.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/merge/merge.h"
#include "util/sample.h"
#include "util/tags/expand.h"

/* Tools queue two rounds of records. */
#define RECORDS_PER_ROUND	4096
/* The most that a sample can gain: an identifier, and the fields that its tag implied. */
#define MAX_GROWTH		(4 * sizeof(u64))

/* Above the ids that a kernel gives. */
#define CGROUP_BOOT_SHIFT	48

/* An error shows in the stream, and is reported when that is closed. */
int merge__write(const struct perf_tool *tool, union perf_event *event,
		 struct perf_sample *sample __maybe_unused, struct machine *machine __maybe_unused)
{
	struct merge *merge = container_of(tool, struct merge, tool);

	merge->output.header.data_size += event->header.size;
	return fwrite_unlocked(event, event->header.size, 1, merge->fp) ? 0 : -EIO;
}

static int write_bare(struct merge *merge, u32 type)
{
	struct perf_event_header header = { .type = type, .size = sizeof(header) };

	return merge__write(&merge->tool, (union perf_event *)&header, NULL, NULL);
}

/* Write merge::record, which is in the form of a kernel's record. */
static int write_rewritten(struct merge *merge)
{
	u16 tag = merge->tagged ? PERF_RECORD_TAG_IDENTIFIER : 0;

	merge->record->header.misc |= tag << PERF_RECORD_MISC_TAG_SHIFT;
	return merge__write(&merge->tool, merge->record, NULL, NULL) ?:
	       ++merge->nr_records % RECORDS_PER_ROUND ? 0 :
	       write_bare(merge, PERF_RECORD_FINISHED_ROUND);
}

static void shift_read_ids(const struct perf_read_format *read, u64 shift)
{
	size_t times = !!(read->format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		       !!(read->format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	size_t each = 2 + !!(read->format & PERF_FORMAT_LOST);
	__u64 *ids = (__u64 *)read->words + 1 + times + !!(read->format & PERF_FORMAT_GROUP);

	for (u64 i = 0; read->format & PERF_FORMAT_ID && i < read->nr; i++)
		ids[i * each] += shift;
}

static void move_addresses(const struct merge_input *input, struct perf_record_fields *fields)
{
	struct perf_branch_entry *branches = (void *)fields->branches;
	__u64 *chain = (__u64 *)fields->callchain;

	fields->ip = merge_input__move_address(input, fields->ip);
	fields->addr = merge_input__move_address(input, fields->addr);
	for (u64 i = 0; i < fields->callchain_nr; i++)
		chain[i] = merge_input__move_address(input, chain[i]);
	for (u64 i = 0; i < fields->branch_nr; i++) {
		branches[i].from = merge_input__move_address(input, branches[i].from);
		branches[i].to = merge_input__move_address(input, branches[i].to);
	}
}

/* Each boot numbers its cgroups from 1, and tools know one path for a number. */
static u64 cgroup_shift(const struct merge *merge, const struct merge_input *input)
{
	return (u64)(input->boot - merge->inputs) << CGROUP_BOOT_SHIFT;
}

/* Only the page sizes follow it, since inputs have no AUX area data. */
static void shift_sample_cgroup(union perf_event *event, const struct perf_record_fields *fields,
				u64 shift)
{
	u64 later = fields->present & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
				       PERF_SAMPLE_AUX);
	__u64 *end = (void *)event + event->header.size;

	end[-1 - __builtin_popcountll(later)] += shift;
}

/* The part of a record that is looked at here. */
static size_t body_size(const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_COMM:
		return offsetof(struct perf_record_comm, comm);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return sizeof(event->fork);
	case PERF_RECORD_CGROUP:
		return offsetof(struct perf_record_cgroup, path);
	case PERF_RECORD_LOST:
		return sizeof(event->lost);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return sizeof(event->throttle);
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_TEXT_POKE:
		return offsetof(struct perf_record_ksymbol, len);
	default:
		return 0;
	}
}

/* Returns 1 if the record is to be left out, 0 if not, or an error. */
static int rewrite_body(struct merge *merge, struct merge_input *input, union perf_event *event,
			u64 time)
{
	switch (event->header.type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		event->fork.time = event->fork.time ? event->fork.time + input->times.shift : time;
		return merge__track_thread(merge, input, event, time);
	case PERF_RECORD_COMM:
		return merge__track_thread(merge, input, event, time);
	case PERF_RECORD_CGROUP:
		event->cgroup.id += cgroup_shift(merge, input);
		break;
	case PERF_RECORD_LOST:
		event->lost.id += input->id_shift;
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		event->throttle.time += input->times.shift;
		/* A lone event has had no id until now. */
		if (!evlist__id2sid(merge_input__evlist(input), event->throttle.id))
			event->throttle.id = evlist__first(merge_input__evlist(input))->core.id[0];
		event->throttle.stream_id = event->throttle.stream_id ?: event->throttle.id;
		event->throttle.id += input->id_shift;
		event->throttle.stream_id += input->id_shift;
		break;
	case PERF_RECORD_KSYMBOL:
		event->ksymbol.addr = merge_input__move_address(input, event->ksymbol.addr);
		break;
	case PERF_RECORD_TEXT_POKE:
		event->text_poke.addr = merge_input__move_address(input, event->text_poke.addr);
		break;
	default:
		break;
	}
	return 0;
}

/* Where a tag implied the thread, only the records before it tell the process. */
static int complete_pid(struct merge_input *input, union perf_event *event,
			struct perf_record_fields *fields)
{
	if (!merge_input__evlist(input)->core.tags)
		return 0;
	return perf_pids__complete(&input->pids, &event->header, &fields->pid, fields->tid);
}

/* The kernel lets a dump of the stack fill a sample to the limit. Cut off its far end. */
static bool trim_stack(union perf_event *event, const struct perf_record_fields *fields)
{
	__u64 *room = (__u64 *)fields->user_stack - 1, *valid;

	if (!(fields->present & PERF_SAMPLE_STACK_USER) || *room <= MAX_GROWTH)
		return false;

	*room -= MAX_GROWTH;
	event->header.size -= MAX_GROWTH;
	valid = (void *)fields->user_stack + *room;
	memmove(valid, (void *)valid + MAX_GROWTH,
		(void *)event + event->header.size - (void *)valid);
	*valid = min(*valid, *room);
	return true;
}

/* Write @event, which this changes, with the @time that it has in the output. */
int merge__rewrite(struct merge *merge, struct merge_input *input, union perf_event *event,
		   u64 time)
{
	struct perf_record_fields fields = { .size = sizeof(fields) };
	struct perf_event_header *out = &merge->record->header;
	struct evlist *evlist = merge_input__evlist(input);
	struct perf_evsel *writer, *layout;
	size_t body = body_size(event);
	struct perf_sample_id *sid;
	int ret;

	layout = perf_evlist__record_layout(&evlist->core, &event->header, &writer);
	if (!layout || perf_evsel__parse_record(layout, event, &fields) ||
	    (body && perf_evsel__trailer_offset(layout, &event->header) < body))
		return merge_input__fail(input, "a record of type %u is damaged",
					 event->header.type);

	ret = complete_pid(input, event, &fields) ?: rewrite_body(merge, input, event, time);
	if (ret)
		return min(ret, 0);

	/* Each record now needs an id that leads to its layout, also one that perf made up. */
	sid = fields.id ? evlist__id2sid(evlist, fields.id) : NULL;
	if (!sid || sid->evsel != layout)
		fields.id = layout->id[0];
	fields.id += input->id_shift;
	/* In the base of a counter, 0 has a meaning of its own. */
	if (fields.stream_id)
		fields.stream_id += input->id_shift;
	fields.time = time;

	if (input->id_shift && fields.present & PERF_SAMPLE_READ)
		shift_read_ids(&fields.read, input->id_shift);
	if (fields.present & PERF_SAMPLE_CGROUP)
		shift_sample_cgroup(event, &fields, cgroup_shift(merge, input));
	if (input->kernel_moves)
		move_addresses(input, &fields);

	while (perf_record__relayout(layout, &event->header, &fields,
				     merge__sample_type(&layout->attr), out)) {
		if (!trim_stack(event, &fields))
			return merge_input__fail(input, "a record has no room for its event's id");
	}

	if (event->header.type == PERF_RECORD_SAMPLE) {
		/* A batch here is empty, and only tells of a buffer that was not flushed. */
		merge->nr_samples += !fields.marker || fields.marker_type != PERF_MARKER_TYPE_BATCH;
		if (fields.present & PERF_SAMPLE_TIME) {
			evlist = merge->output.evlist;
			evlist->first_sample_time = evlist->first_sample_time ?: time;
			evlist->last_sample_time = time;
		}
	}
	return write_rewritten(merge);
}

static int take_sorted(struct sorter_source *source, union perf_event *event, u64 time, void *arg)
{
	struct merge_input *input = container_of(source, struct merge_input, times);
	struct merge *merge = arg;

	if (merge_part__is_seam(&input->part, event))
		return 0;
	if (event->header.type != PERF_RECORD_STAT)
		return merge__rewrite(merge, input, event, time);

	return merge_stat__convert(input, event, time, merge->record) ?: write_rewritten(merge);
}

int merge__write_records(struct merge *merge, struct sorter *sorter)
{
	return merge__write_clocks(merge) ?:
	       merge__write_events(merge) ?:
	       merge__write_kernel_maps(merge) ?:
	       write_bare(merge, PERF_RECORD_FINISHED_INIT) ?:
	       sorter__drain(sorter, take_sorted, merge) ?:
	       write_bare(merge, PERF_RECORD_FINISHED_ROUND);
}
