// SPDX-License-Identifier: GPL-2.0
/*
 * Type 8, the markers from a thread's buffer:
 *
 *	struct perf_marker_batch;
 *	{ struct perf_marker_entry; char data[size]; char padding[]; } entries[];
 *
 * Entries are in time order, none is later than the flush, and none is a batch.
 * perf_marker_flush() is the reference writer.
 */
#include <byteswap.h>
#include <string.h>
#include <linux/kernel.h>

#include "type-batch.h"

struct perf_marker_batch marker_batch__head(const struct marker *batch)
{
	struct perf_marker_batch head;

	memcpy(&head, batch->data, sizeof(head));
	if (batch->needs_swap) {
		head.flush_time = bswap_64(head.flush_time);
		head.buffer_id = bswap_64(head.buffer_id);
		head.flags = bswap_32(head.flags);
	}
	return head;
}

bool marker_batch__next(const struct marker *batch, size_t *pos, struct perf_marker_entry *entry,
			struct marker *marker)
{
	size_t start = sizeof(struct perf_marker_batch) + *pos + sizeof(*entry);

	if (start > batch->size)
		return false;

	memcpy(entry, batch->data + start - sizeof(*entry), sizeof(*entry));
	if (batch->needs_swap) {
		*entry = (struct perf_marker_entry) {
			bswap_64(entry->time), bswap_64(entry->ip),
			bswap_32(entry->type), bswap_32(entry->size),
		};
	}
	if (entry->size > batch->size - start)
		return false;

	*marker = (struct marker) {
		.type = entry->type,
		.data = batch->data + start,
		.size = entry->size,
		.needs_swap = batch->needs_swap,
	};
	*pos += sizeof(*entry) + round_up(entry->size, sizeof(u64));
	return true;
}

static bool batch__decode(struct marker *batch)
{
	struct perf_marker_entry entry;
	struct marker marker;
	size_t pos = 0;
	u64 time = 0;

	if (batch->size < sizeof(struct perf_marker_batch) || batch->size > PERF_MARKER_MAX_SIZE)
		return false;

	for (; marker_batch__next(batch, &pos, &entry, &marker); time = entry.time) {
		if (entry.time < time || entry.type == PERF_MARKER_TYPE_BATCH)
			return false;
	}
	return sizeof(struct perf_marker_batch) + pos == batch->size &&
	       time <= marker_batch__head(batch).flush_time;
}

/* Tools unpack batches, so this shows only one whose thread is unknown. */
static int batch__print(const struct marker *batch, FILE *fp)
{
	int printed = fprintf(fp, "[batch]");
	struct perf_marker_entry entry;
	struct marker marker;

	for (size_t pos = 0; marker_batch__next(batch, &pos, &entry, &marker);) {
		printed += fprintf(fp, " {");
		printed += marker__fprintf(&marker, fp);
		printed += fprintf(fp, "}");
	}
	return printed;
}

const struct marker_type marker_type__batch = {
	.name	= "batch",
	.decode	= batch__decode,
	.print	= batch__print,
};
