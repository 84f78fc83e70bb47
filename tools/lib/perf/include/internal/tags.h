/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
#ifndef __LIBPERF_INTERNAL_TAGS_H
#define __LIBPERF_INTERNAL_TAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/perf_event.h>
#include <linux/types.h>

struct perf_evlist;
struct perf_evsel;

#define PERF_NR_TAGS		(PERF_RECORD_TAG_IDENTIFIER + 1)

/*
 * The feat_id of a PERF_RECORD_HEADER_FEATURE that holds an array of struct
 * perf_tag_info. If a recording has one, it is its first record, in a file as
 * in a pipe: a recording that is killed never gets its feature sections.
 */
#define PERF_FEATURE_TAG_INFO	201

#define PERF_IMPLIABLE_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/**
 * struct perf_tag_info - what a tag tells besides a layout
 * @tag: the tag in the records
 * @event_tag: the record_tag in the attr of their event
 * @cpu: the CPU that wrote them, or -1 for any
 * @implied: fields that were left out because they can be rebuilt: the CPU from
 *	     @cpu, the period from @period, the TID from a tracepoint's common_pid
 * @period: the period of every sample
 */
struct perf_tag_info {
	u16	tag;
	u16	event_tag;
	s32	cpu;
	u64	implied;
	u64	period;
};

/**
 * struct perf_tags - the tags of an evlist
 * @info: indexed by tag; all zeroes where the recording says nothing
 * @evsel: indexed by tag; the first event that has it
 * @shared: indexed by tag; more events have it
 * @bound: @evsel and @shared are up to date
 * @last_time: the time of the last record that had one
 * @ring_time: the same for each CPU's ring, where tags tell the CPU
 * @passed_time: what has been put in order already; its user may set it
 */
struct perf_tags {
	struct perf_tag_info	info[PERF_NR_TAGS];
	struct perf_evsel	*evsel[PERF_NR_TAGS];
	bool			shared[PERF_NR_TAGS];
	bool			bound;
	u64			last_time;
	u64			ring_time[PERF_NR_TAGS];
	u64			passed_time;
};

static inline unsigned int perf_record__tag(const struct perf_event_header *record)
{
	return (record->misc & PERF_RECORD_MISC_TAG_MASK) >> PERF_RECORD_MISC_TAG_SHIFT;
}

int perf_evlist__add_tag_info(struct perf_evlist *evlist, const struct perf_tag_info *info,
			      size_t size);
struct perf_tags *perf_evlist__bind_tags(struct perf_evlist *evlist);
u64 perf_evlist__order_key(struct perf_evlist *evlist, const struct perf_event_header *record,
			   u64 time);

#endif /* __LIBPERF_INTERNAL_TAGS_H */
