// SPDX-License-Identifier: GPL-2.0
/*
 * Finding when a loss began. The kernel tells only when it ends, in the ring that
 * was full, so it began after that ring's last marker. Pass records in file order.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <perf/record.h>

#include "util/evlist.h"
#include "util/evsel.h"
#include "util/marker/marker.h"
#include "rings.h"

/* With --per-thread there is one for each. Further ones count as unknown. */
#define MAX_RINGS	65536

/* Returns -1 if the recording does not tell. */
static int ring_of(struct evsel *evsel, u64 id)
{
	struct perf_sample_id *sid = evlist__id2sid(evsel->evlist, id);

	return sid && (u32)sid->idx < MAX_RINGS ? sid->idx : -1;
}

/* Returns NULL for -1, and without memory. Either way, the ring then counts as unknown. */
static struct span_ring *findnew_ring(struct span_rings *rings, int idx)
{
	struct span_ring *all;

	if (idx < 0)
		return NULL;

	if ((size_t)idx >= rings->nr_rings) {
		ptrdiff_t current = rings->ring ? rings->ring - rings->rings : -1;

		all = reallocarray(rings->rings, idx + 1, sizeof(*all));
		if (!all)
			return NULL;
		memset(all + rings->nr_rings, 0, (idx + 1 - rings->nr_rings) * sizeof(*all));
		rings->ring = current < 0 ? NULL : all + current;
		rings->rings = all;
		rings->nr_rings = idx + 1;
	}
	return &rings->rings[idx];
}

static int enter_ring(struct span_rings *rings, struct evsel *evsel, u64 id)
{
	int idx = ring_of(evsel, id);

	rings->id = id;
	rings->ring = findnew_ring(rings, idx);
	rings->knows_rings |= !!rings->ring;
	return idx >= 0 && !rings->ring ? -ENOMEM : 0;
}

static void end_ring(struct span_rings *rings)
{
	if (!rings->round.earliest_end || rings->last_time < rings->round.earliest_end)
		rings->round.earliest_end = rings->last_time;
}

int span_rings__add_marker(struct span_rings *rings, struct evsel *evsel,
			   const struct perf_record_fields *fields)
{
	if (fields->present & PERF_SAMPLE_ID && fields->id != rings->id &&
	    enter_ring(rings, evsel, fields->id))
		return -ENOMEM;

	/* Where the time turns, the next ring begins. Such a ring has its oldest record last. */
	if (evsel->core.attr.write_backward) {
		if (fields->time > rings->last_time)
			rings->all_from = max(rings->all_from, rings->last_time);
	} else if (fields->time < rings->last_time && rings->round.markers) {
		end_ring(rings);
	}
	span_rings__count_marker(rings, fields->time);
	return 0;
}

void span_rings__end_round(struct span_rings *rings)
{
	if (!rings->round.markers)
		return;

	end_ring(rings);
	if (rings->round.markers > rings->largest.markers)
		rings->largest = rings->round;
	rings->previous = rings->round;
	rings->round = (struct span_round) {};
}

static u64 full_since(const struct span_rings *rings, const struct span_ring *ring)
{
	if (ring && rings->knows_rings)
		return ring->last_time;

	/* Markers need no id. A ring overflows while perf is away, and the next round is large. */
	return min(rings->previous.earliest_end, rings->largest.earliest_end);
}

/* For a PERF_RECORD_LOST. Returns when that loss may have begun. */
u64 span_rings__add_lost(struct span_rings *rings, struct evsel *evsel, u64 id, u64 records)
{
	struct span_ring *ring = findnew_ring(rings, ring_of(evsel, id));
	u64 since = full_since(rings, ring);

	if (ring)
		ring->lost += records;
	rings->lost += records;
	rings->largest = rings->previous;
	return since;
}

/* Likewise for one that tells of shared memory, and precedes the markers of its drain. */
u64 span_rings__add_lost_shared(struct span_rings *rings, u64 markers)
{
	rings->lost += markers;
	return rings->last_shared;
}

/* For a PERF_RECORD_LOST_SAMPLES, with which perf record ends a recording. */
void span_rings__add_total(struct span_rings *rings, struct evsel *evsel,
			   const struct perf_record_fields *fields, u64 records)
{
	struct span_ring *ring = findnew_ring(rings, fields->present & PERF_SAMPLE_ID ?
						     ring_of(evsel, fields->id) : -1);
	u64 since;

	if (!records)
		return;

	rings->totals += records;
	rings->unplaced |= !ring;
	if (ring)
		ring->totals += records;
	if (!evsel__samples_markers(evsel))
		return;

	span_rings__end_round(rings);
	since = full_since(rings, ring);
	rings->earliest = rings->marker_totals ? min(rings->earliest, since) : since;
	rings->marker_totals += records;
	if (ring) {
		ring->earliest = ring->marker_totals ? min(ring->earliest, since) : since;
		ring->marker_totals += records;
	}
}

/* Whether a loss of markers has gone on until the end, and @since when it may have. */
bool span_rings__lost_tail(const struct span_rings *rings, u64 *since)
{
	bool found = false;

	*since = rings->earliest;
	if (rings->unplaced || !rings->knows_rings)
		return rings->marker_totals && rings->totals > rings->lost;

	for (size_t i = 0; i < rings->nr_rings; i++) {
		const struct span_ring *ring = &rings->rings[i];

		if (!ring->marker_totals || ring->totals <= ring->lost)
			continue;
		*since = found ? min(*since, ring->earliest) : ring->earliest;
		found = true;
	}
	return found;
}

/* What no other event's total explains may have been a marker. */
u64 span_rings__lost_markers(const struct span_rings *rings)
{
	return rings->marker_totals + rings->lost - min(rings->lost, rings->totals);
}

void span_rings__exit(struct span_rings *rings)
{
	free(rings->rings);
	memset(rings, 0, sizeof(*rings));
}
