/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Finding a record's event, and parsing the record. See libperf-records(7). */
#ifndef __LIBPERF_RECORD_H
#define __LIBPERF_RECORD_H

#include <stddef.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include <perf/core.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_counts_values;
struct perf_evlist;
struct perf_evsel;

/**
 * struct perf_read_format - counter values, as read(2) lays them out
 * @format: the PERF_FORMAT_* bits that describe them
 * @nr: number of counters; perf_read_format__get() returns each
 * @words: the data
 */
struct perf_read_format {
	__u64		format;
	__u64		nr;
	const __u64	*words;
};

/**
 * struct perf_record_regs - sampled registers
 * @abi: PERF_SAMPLE_REGS_ABI_*; with _NONE there are no registers
 * @mask: which registers
 * @values: one for each bit of @mask, the lowest first
 */
struct perf_record_regs {
	__u64		abi;
	__u64		mask;
	const __u64	*values;
};

/*
 * A parsed record. Set @size to the size of this struct before passing it, so
 * that it can grow. Pointers lead into the record, and live as long as it does.
 * A field whose bit is not in @present is 0.
 */
struct perf_record_fields {
	size_t				size;
	const struct perf_event_header	*header;
	/* NULL if the record does not tell, or was made up by a tool. */
	struct perf_evsel		*evsel;
	/* PERF_SAMPLE_* bits. IDENTIFIER comes with ID, as both fill in @id. */
	__u64				present;

	__u64				ip;
	__u32				pid, tid;
	__u64				time;
	__u64				addr;
	__u64				id;
	__u64				stream_id;
	__u32				cpu;
	__u32				raw_size;
	const void			*raw;
	/* Without PERF_SAMPLE_PERIOD, a sample still has its event's fixed period. */
	__u64				period;
	/* Also for PERF_RECORD_READ and PERF_RECORD_COUNTER_READ. */
	struct perf_read_format		read;
	__u64				callchain_nr;
	const __u64			*callchain;
	__u64				branch_nr;
	__u64				branch_hw_idx;
	const struct perf_branch_entry	*branches;
	/* One for each branch, or NULL. */
	const __u64			*branch_counters;
	struct perf_record_regs		user_regs;
	/* The part of the dump that is valid. */
	__u64				user_stack_size;
	const void			*user_stack;
	union perf_sample_weight	weight;
	__u64				data_src;
	__u64				transaction;
	struct perf_record_regs		intr_regs;
	__u64				phys_addr;
	__u64				cgroup;
	__u64				data_page_size;
	__u64				code_page_size;
	__u64				aux_size;
	const void			*aux;

	/* The payload, which any program may have chosen; NULL unless a marker. */
	const void			*marker;
	__u64				marker_type;
	__u64				marker_size;
};

LIBPERF_API void perf_evlist__assign_tags(struct perf_evlist *evlist);

/* @record is 8-byte aligned, and as long as its header says. */
LIBPERF_API struct perf_evsel *perf_evlist__record_evsel(struct perf_evlist *evlist,
							 const void *record);
LIBPERF_API int perf_evlist__parse_record(struct perf_evlist *evlist, const void *record,
					  struct perf_record_fields *fields);
LIBPERF_API int perf_evsel__parse_record(struct perf_evsel *evsel, const void *record,
					 struct perf_record_fields *fields);

LIBPERF_API int perf_read_format__parse(struct perf_read_format *read, __u64 format,
					const void *data, size_t size);
LIBPERF_API int perf_read_format__get(const struct perf_read_format *read, __u64 idx,
				      struct perf_counts_values *values);

#ifdef __cplusplus
}
#endif

#endif /* __LIBPERF_RECORD_H */
