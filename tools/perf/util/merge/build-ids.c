// SPDX-License-Identifier: GPL-2.0
/* The union of the inputs' build ids. A recording can have only one for a path. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/array-append.h"
#include "util/build-id.h"
#include "util/dso.h"
#include "util/merge/merge.h"

struct entry {
	struct merge_input			*input;
	struct perf_record_header_build_id	*record;
	const char				*name;
};

int merge_input__check_build_ids(const struct merge_input *input)
{
	const struct strbuf *table = &input->features[HEADER_BUILD_ID];
	struct perf_record_header_build_id record;

	for (size_t pos = 0; pos < table->len; pos += record.header.size) {
		size_t left = table->len - pos, name_size;

		memset(&record, 0, sizeof(record));
		memcpy(&record, table->buf + pos, min(left, sizeof(record)));
		name_size = record.header.size - sizeof(record);
		if (record.header.size > left || name_size > PATH_MAX ||
		    !memchr(table->buf + pos + sizeof(record), 0, name_size) ||
		    (record.header.misc & PERF_RECORD_MISC_BUILD_ID_SIZE &&
		     record.size > BUILD_ID_SIZE))
			return merge_input__fail(input, "its table of build ids is damaged");
	}
	return 0;
}

/* The kernel goes by the path of its vmlinux where perf found one. */
static const char *identity(const struct perf_record_header_build_id *record)
{
	int cpumode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (cpumode == PERF_RECORD_MISC_KERNEL && !is_kernel_module(record->filename, cpumode) &&
	    (record->filename[0] != '[' || !strcmp(record->filename, DSO__NAME_KALLSYMS)))
		return DSO__NAME_KALLSYMS;
	return record->filename;
}

static int compare_files(const struct entry *a, const struct entry *b)
{
	return strcmp(a->name, b->name) ?:
	       (a->record->pid > b->record->pid) - (a->record->pid < b->record->pid);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_files(a, b) ?: (a->input > b->input) - (a->input < b->input);
}

static const char *id_text(const struct entry *entry, char text[SBUILD_ID_SIZE])
{
	bool sized = entry->record->header.misc & PERF_RECORD_MISC_BUILD_ID_SIZE;
	struct build_id id;

	build_id__init(&id, entry->record->data, sized ? entry->record->size : BUILD_ID_SIZE);
	build_id__sprintf(&id, text);
	return text;
}

static int check_same_id(const struct entry *a, const struct entry *b)
{
	char text_a[SBUILD_ID_SIZE] = "", text_b[SBUILD_ID_SIZE] = "";

	if (!memcmp(a->record->data, b->record->data, sizeof(a->record->data)))
		return 0;

	if (!strcmp(a->name, DSO__NAME_KALLSYMS))
		return merge__conflict(a->input, b->input,
				       "they are from different kernels (build ids %s and %s)",
				       id_text(a, text_a), id_text(b, text_b));
	return merge__conflict(a->input, b->input,
			       "they have different versions of %s (build ids %s and %s)",
			       a->name, id_text(a, text_a), id_text(b, text_b));
}

/* The first input that has a file speaks for it, with all that it has by that name. */
static int add_entries(struct strbuf *table, const struct entry *entries, size_t nr)
{
	const struct entry *first = entries;
	int err = 0;

	for (const struct entry *entry = entries; !err && entry < entries + nr; entry++) {
		if (compare_files(first, entry))
			first = entry;

		if (entry->input == first->input)
			err = strbuf_add(table, entry->record, entry->record->header.size);
		else
			err = check_same_id(first, entry);
	}
	return err;
}

int merge__join_build_ids(struct merge *merge)
{
	struct entry *entries = NULL, *entry;
	size_t nr = 0, alloc = 0;
	int err;

	merge__for_each_input(merge, input) {
		strbuf__for_each_record(&input->features[HEADER_BUILD_ID], event) {
			entry = array_append(entries, nr, alloc);
			if (!entry) {
				free(entries);
				return -ENOMEM;
			}
			entry->input = input;
			entry->record = &event->build_id;
			entry->name = identity(entry->record);
		}
	}
	if (!nr)
		return 0;

	qsort(entries, nr, sizeof(*entries), compare_entries);
	err = add_entries(&merge->features[HEADER_BUILD_ID], entries, nr);
	free(entries);
	return err;
}
