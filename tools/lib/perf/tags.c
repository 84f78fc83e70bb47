// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Giving events record tags, and keeping track of what each tag stands for. */
#include <errno.h>
#include <string.h>
#include <linux/zalloc.h>
#include <internal/evlist.h>
#include <internal/record.h>
#include <internal/tags.h>

void perf_evlist__assign_tags(struct perf_evlist *evlist)
{
	struct perf_evsel *evsel;
	unsigned int tag = 1;

	perf_evlist__for_each_entry(evlist, evsel) {
		evsel->attr.tagged = 1;
		evsel->attr.record_tag = tag;
		if (tag < PERF_RECORD_TAG_IDENTIFIER)
			tag++;
		else
			evsel->attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	}
	if (evlist->tags)
		evlist->tags->bound = false;
}

static struct perf_tags *findnew_tags(struct perf_evlist *evlist)
{
	if (!evlist->tags)
		evlist->tags = zalloc(sizeof(*evlist->tags));
	return evlist->tags;
}

static bool names_layout(unsigned int tag)
{
	return tag && tag < PERF_RECORD_TAG_IDENTIFIER;
}

/* Take in @size bytes of a PERF_FEATURE_TAG_INFO, before or after its events. */
int perf_evlist__add_tag_info(struct perf_evlist *evlist, const struct perf_tag_info *info,
			      size_t size)
{
	struct perf_tags *tags = findnew_tags(evlist);

	if (!tags)
		return -ENOMEM;
	if (size % sizeof(*info))
		return -EINVAL;

	for (; size; size -= sizeof(*info), info++) {
		if (!names_layout(info->tag) || !names_layout(info->event_tag) ||
		    info->implied & ~PERF_IMPLIABLE_FIELDS ||
		    info->cpu < (info->implied & PERF_SAMPLE_CPU ? 0 : -1))
			return -EINVAL;

		tags->info[info->tag] = *info;
		tags->bound = false;
	}
	return 0;
}

/*
 * Bring the table up to date with the events. Their sample_type then includes
 * the implied fields, so that tools need not care where a field comes from.
 * Returns NULL for want of memory.
 */
struct perf_tags *perf_evlist__bind_tags(struct perf_evlist *evlist)
{
	struct perf_tags *tags = findnew_tags(evlist);
	struct perf_evsel *evsel;

	if (!tags || tags->bound)
		return tags;

	memset(tags->evsel, 0, sizeof(tags->evsel));
	memset(tags->shared, 0, sizeof(tags->shared));

	perf_evlist__for_each_entry(evlist, evsel) {
		unsigned int tag = evsel->attr.record_tag;

		if (!evsel->attr.tagged || tag >= PERF_NR_TAGS)
			continue;

		if (tags->evsel[tag])
			tags->shared[tag] = true;
		else
			tags->evsel[tag] = evsel;

		evsel->tag_info = tags->info;
		evsel->implied_fields |= tags->info[tag].implied & ~evsel->attr.sample_type;
		evsel->attr.sample_type |= evsel->implied_fields;
	}

	for (unsigned int tag = 0; tag < PERF_NR_TAGS; tag++) {
		if (tags->info[tag].tag && !tags->evsel[tag])
			tags->evsel[tag] = tags->evsel[tags->info[tag].event_tag];
	}

	tags->bound = true;
	return tags;
}

/*
 * Where a record of a tagged recording belongs in time. Pass every record, as
 * written, with a @time of 0 if it has none. It then goes right after the one
 * before it in its ring, so it cannot overtake the mappings that it needs.
 */
u64 perf_evlist__order_key(struct perf_evlist *evlist, const struct perf_event_header *record,
			   u64 time)
{
	struct perf_tags *tags = evlist->tags;
	const struct perf_tag_info *info;
	u64 *ring_time;

	/* What a tool has made up is in no ring. */
	if (!tags || !perf_record__tag(record))
		return time;

	info = &tags->info[perf_record__tag(record)];
	ring_time = info->tag && info->cpu >= 0 ? &tags->ring_time[info->cpu % PERF_NR_TAGS] :
						  &tags->last_time;
	if (time)
		*ring_time = tags->last_time = time;
	return time || *ring_time > tags->passed_time ? *ring_time : tags->passed_time;
}
