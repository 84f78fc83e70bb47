/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SPAN_RINGS_H
#define __PERF_SPAN_RINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct evsel;
struct perf_record_fields;
struct span_store;

/* The markers of one ring in one round, as far as their times show that. */
struct span_round {
	u64	markers;
	u64	earliest_end;
};

/* @last_time is that of its last marker. The others are as in struct span_rings. */
struct span_ring {
	u64	last_time;
	u64	lost, totals, marker_totals;
	u64	earliest;
};

/**
 * struct span_rings - What it takes to tell when markers were lost. Starts out zeroed.
 * @rings: By their index.
 * @nr_rings: The length of that.
 * @knows_rings: Some marker has told which it is of.
 * @id: That of the last marker.
 * @ring: Its entry in @rings, or NULL.
 * @last_time: Its time.
 * @round: The current one.
 * @previous: The last one that had markers.
 * @largest: The one with the most, since the last loss.
 * @all_from: With --overwrite, the time from which every ring has its markers.
 * @last_shared: The time of the latest marker from shared memory, which is in no ring.
 * @lost: The sum of the records that tell of a loss as it ends.
 * @totals: The sum of the events' totals.
 * @marker_totals: The part of that which is of marker events.
 * @earliest: When the first of the rings that lost markers may have become full for good.
 * @unplaced: Some total is of no known ring.
 */
struct span_rings {
	struct span_ring	*rings;
	size_t			nr_rings;
	bool			knows_rings;
	u64			id;
	struct span_ring	*ring;
	u64			last_time;
	struct span_round	round, previous, largest;
	u64			all_from;
	u64			last_shared;
	u64			lost, totals, marker_totals;
	u64			earliest;
	bool			unplaced;
};

int span_rings__add_marker(struct span_rings *rings, struct evsel *evsel,
			   const struct perf_record_fields *fields);
void span_rings__end_round(struct span_rings *rings);
u64 span_rings__add_lost(struct span_rings *rings, struct evsel *evsel, u64 id, u64 records);
u64 span_rings__add_lost_shared(struct span_rings *rings, u64 markers);
void span_rings__add_total(struct span_rings *rings, struct evsel *evsel,
			   const struct perf_record_fields *fields, u64 records);
bool span_rings__lost_tail(const struct span_rings *rings, u64 *since);
u64 span_rings__lost_markers(const struct span_rings *rings);
void span_rings__exit(struct span_rings *rings);

static inline void span_rings__count_marker(struct span_rings *rings, u64 time)
{
	if (rings->ring && rings->ring->last_time < time)
		rings->ring->last_time = time;
	rings->last_time = time;
	rings->round.markers++;
}

/* As span_rings__add_marker(), if the marker only continues the current ring. */
static inline bool span_rings__go_on(struct span_rings *rings, u64 id, u64 time)
{
	if (id != rings->id || time < rings->last_time)
		return false;

	span_rings__count_marker(rings, time);
	return true;
}

#endif /* __PERF_SPAN_RINGS_H */
