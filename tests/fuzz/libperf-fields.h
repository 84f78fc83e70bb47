/* SPDX-License-Identifier: GPL-2.0 */
/* Whatever the input, all that the parser points to must lie inside the record. */
#include <stdint.h>
#include <stdlib.h>
#include <perf/evsel.h>
#include <perf/record.h>

static void check_inside(const struct perf_record_fields *f, const void *start, __u64 nr,
			 size_t size)
{
	uintptr_t offset = (uintptr_t)start - (uintptr_t)f->header;

	if (nr && (offset > f->header->size || nr > (f->header->size - offset) / size))
		abort();
}

static void check_fields(const struct perf_record_fields *f)
{
	struct perf_counts_values values;

	check_inside(f, f->raw, f->raw_size, 1);
	check_inside(f, f->read.words, f->read.nr, 8);
	check_inside(f, f->callchain, f->callchain_nr, 8);
	check_inside(f, f->branches, f->branch_nr, sizeof(*f->branches));
	check_inside(f, f->branch_counters, f->branch_counters ? f->branch_nr : 0, 8);
	check_inside(f, f->user_regs.values, __builtin_popcountll(f->user_regs.mask), 8);
	check_inside(f, f->intr_regs.values, __builtin_popcountll(f->intr_regs.mask), 8);
	check_inside(f, f->user_stack, f->user_stack_size, 1);
	check_inside(f, f->aux, f->aux_size, 1);
	check_inside(f, f->marker, f->marker_size, 1);
	if (f->read.nr && perf_read_format__get(&f->read, f->read.nr - 1, &values))
		abort();
}
