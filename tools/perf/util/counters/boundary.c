// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a task's counters where its spans begin and end.
 *
 * Each group gets a marker event whose samples read the group. The recording's
 * own marker event cannot do that: it would miss the markers that come while
 * the group is multiplexed out.
 *
 * A task has one event for each CPU, and a marker reads only the one that it
 * runs on. So where perf may, the group is also read at each context switch.
 */
#include <errno.h>
#include <string.h>

#include "util/counters/boundary.h"
#include "util/counters/open.h"
#include "util/event.h"
#include "util/marker-event.h"

static int add_member(struct evsel *leader, struct evsel **last, u64 config, const char *name)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = config,
		.exclude_kernel = config == PERF_COUNT_SW_MARKER,
	};
	struct evsel *evsel = evsel__new(&attr);

	if (!evsel)
		return -ENOMEM;

	evlist__add(leader->evlist, evsel);
	list_move(&evsel->core.node, &(*last)->core.node);
	*last = evsel;

	evsel__set_leader(evsel, leader);
	leader->core.nr_members = max(leader->core.nr_members, 1) + 1;
	evsel->reads_boundaries = true;
	evsel->name = strdup(name);
	return evsel->name ? 0 : -ENOMEM;
}

static bool samples_markers(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_marker(evsel))
			return true;
	}
	return false;
}

int counters__add_boundary_reads(struct evlist *counters, struct evlist *sampled)
{
	struct evsel *evsel;

	if (!samples_markers(sampled))
		return 0;

	evlist__for_each_entry(counters, evsel) {
		struct evsel *leader = evsel__leader(evsel);
		int err;

		if (counter__is_uncore(evsel) || (evsel != evlist__last(counters) &&
						  evsel__leader(evsel__next(evsel)) == leader))
			continue;

		err = add_member(leader, &evsel, PERF_COUNT_SW_MARKER, "at-marker");
		if (!err && perf_event_paranoid_check(1))
			err = add_member(leader, &evsel, PERF_COUNT_SW_CONTEXT_SWITCHES,
					 "at-switch");
		if (err)
			return err;
	}
	return 0;
}
