// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Finding the event that wrote a record: by its tag, IDENTIFIER or ID. */
#include <errno.h>
#include <linux/compiler.h>
#include <internal/evlist.h>
#include <internal/record.h>
#include <internal/tags.h>
#include <perf/event.h>

static struct perf_evsel *find_id(struct perf_evlist *evlist, u64 id)
{
	struct perf_sample_id *sid = perf_evlist__id2sid(evlist, id);

	return sid ? sid->evsel : NULL;
}

/* Returns the record's id if it were laid out as @layout's, or 0 for none. */
static __always_inline u64 record_id(const struct perf_evsel *layout,
				     const struct perf_event_header *record)
{
	u64 type = perf_evsel__written_fields(layout);
	const __u64 *words = (const __u64 *)record;
	size_t nr = record->size / sizeof(u64), pos;

	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return 0;

	if (record->type != PERF_RECORD_SAMPLE && !layout->attr.sample_id_all)
		return 0;

	if (record->type == PERF_RECORD_SAMPLE) {
		pos = 1;
		if (!(type & PERF_SAMPLE_IDENTIFIER))
			pos += !!(type & PERF_SAMPLE_IP) + !!(type & PERF_SAMPLE_TID) +
			       !!(type & PERF_SAMPLE_TIME) + !!(type & PERF_SAMPLE_ADDR);
	} else {
		/* Other events' trailers differ in length, but end like this one. */
		pos = perf_evsel__trailer_offset(layout, record) / sizeof(u64);
		pos = pos ? pos + __builtin_popcountll(type & PERF_SAMPLE_ID_FIELDS) - 1 : nr - 1;
		if (!(type & PERF_SAMPLE_IDENTIFIER))
			pos -= !!(type & PERF_SAMPLE_CPU) + !!(type & PERF_SAMPLE_STREAM_ID);
	}
	return pos > 0 && pos < nr ? words[pos] : 0;
}

/*
 * The trailer of these records is found from its start, since header.size may be
 * too large. Where the id is then depends on the writer, so try each event.
 */
static noinline struct perf_evsel *find_by_own_trailer(struct perf_evlist *evlist,
						       const struct perf_event_header *record)
{
	struct perf_evsel *evsel;

	if (record->type != PERF_RECORD_KSYMBOL && record->type != PERF_RECORD_BPF_EVENT &&
	    record->type != PERF_RECORD_TEXT_POKE)
		return NULL;

	perf_evlist__for_each_entry(evlist, evsel) {
		u64 id = record_id(evsel, record);

		if (id && find_id(evlist, id) == evsel)
			return evsel;
	}
	return NULL;
}

/*
 * Returns an event with the record's layout, or NULL. That is also the @writer,
 * unless the record is a tool's, or several events share a layout and no id.
 */
struct perf_evsel *perf_evlist__record_layout(struct perf_evlist *evlist,
					      const struct perf_event_header *record,
					      struct perf_evsel **writer)
{
	unsigned int tag = perf_record__tag(record);
	struct perf_evsel *layout;
	bool alone;
	u64 id;

	*writer = NULL;
	if (!evlist->nr_entries || record->type >= PERF_RECORD_USER_TYPE_START)
		return NULL;

	layout = perf_evlist__first(evlist);
	alone = evlist->nr_entries == 1;
	if (layout->attr.tagged) {
		struct perf_tags *tags = perf_evlist__bind_tags(evlist);

		if (!tags)
			return NULL;
		if (!tag)
			return record->type == PERF_RECORD_SAMPLE ? NULL : layout;

		layout = tags->evsel[tag];
		alone = !tags->shared[tag];
	}

	if (alone || !layout) {
		*writer = layout;
		return layout;
	}

	if (record->type != PERF_RECORD_SAMPLE)
		*writer = find_by_own_trailer(evlist, record);
	if (*writer)
		return *writer;

	id = record_id(layout, record);
	if (!id)
		return layout;

	*writer = find_id(evlist, id);
	return *writer;
}

struct perf_evsel *perf_evlist__record_evsel(struct perf_evlist *evlist, const void *record)
{
	struct perf_evsel *writer;

	perf_evlist__record_layout(evlist, record, &writer);
	return writer;
}

static bool same_layout(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->sample_type == b->sample_type &&
	       a->sample_regs_user == b->sample_regs_user &&
	       a->sample_regs_intr == b->sample_regs_intr &&
	       a->branch_sample_type == b->branch_sample_type &&
	       (a->read_format == b->read_format ||
		!(a->sample_type & PERF_SAMPLE_READ || a->counter_read || b->counter_read));
}

static bool same_id_place(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	u64 both = a->sample_type & b->sample_type, one = a->sample_type ^ b->sample_type;
	u64 before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	u64 after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	if ((both | one) & PERF_SAMPLE_IDENTIFIER)
		return both & PERF_SAMPLE_IDENTIFIER;

	return both & PERF_SAMPLE_ID &&
	       __builtin_popcountll(a->sample_type & before) ==
	       __builtin_popcountll(b->sample_type & before) &&
	       __builtin_popcountll(a->sample_type & after) ==
	       __builtin_popcountll(b->sample_type & after);
}

/* Can every record of these events be parsed, if they share a ring? */
bool perf_evlist__parseable(struct perf_evlist *evlist)
{
	const struct perf_event_attr *first = &perf_evlist__first(evlist)->attr;
	struct perf_evsel *evsel;

	perf_evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->attr;

		if (attr->tagged != first->tagged)
			return false;
		if (!attr->tagged && (attr->sample_id_all != first->sample_id_all ||
				      !(same_id_place(attr, first) || same_layout(attr, first))))
			return false;
	}
	return true;
}
