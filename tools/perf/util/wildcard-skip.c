// SPDX-License-Identifier: GPL-2.0
/* Leaving out the tracepoints that a wildcard matches but the kernel refuses. */
#include <errno.h>
#include <unistd.h>

#include "perf-sys.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "wildcard-skip.h"

#define MAX_NAMES_SHOWN	5

static bool others_remain(const struct evsel *evsel)
{
	struct evsel *pos;

	evlist__for_each_entry(evsel->evlist, pos) {
		if (pos != evsel && !pos->errored && !evsel__is_dummy_event(pos))
			return true;
	}
	return false;
}

/* The last event is kept, so that what ails them all gets its explanation. */
static bool skip(struct evsel *evsel, int err)
{
	evsel->errored = evsel->from_wildcard && evsel__leader(evsel)->core.nr_members <= 1 &&
			 (err == EPERM || err == EACCES || err == ENODEV || err == EOPNOTSUPP) &&
			 others_remain(evsel);
	return evsel->errored;
}

/* Call this when opening @evsel has failed with @err. */
bool evsel__skip_refused(struct evsel *evsel, int err)
{
	return !evsel->tracking && skip(evsel, err);
}

static int try_open(const struct evsel *evsel)
{
	struct perf_event_attr attr = evsel->core.attr;
	int fd;

	attr.disabled = 1;
	fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? errno : close(fd);
}

/* The event that tracks mappings cannot go once it is set up, so pick one that stays. */
void evlist__skip_refused_first(struct evlist *evlist)
{
	struct evsel *evsel = evlist__get_tracking_event(evlist);

	/* EACCES would be about all events, and has a fallback. */
	while (evsel->from_wildcard && evsel != evlist__last(evlist) &&
	       try_open(evsel) == EPERM && skip(evsel, EPERM)) {
		evsel = evsel__next(evsel);
		evlist__set_tracking_event(evlist, evsel);
	}
}

/* Call this between opening and mapping the events. */
void evlist__drop_skipped(struct evlist *evlist)
{
	struct evsel *evsel, *next;
	int skipped = 0;

	evlist__for_each_entry_safe(evlist, next, evsel) {
		evsel->core.idx -= skipped;
		if (!evsel->errored)
			continue;

		if (!skipped)
			pr_warning("Warning: skipping tracepoints that the kernel refuses:");
		if (skipped++ < MAX_NAMES_SHOWN)
			pr_warning(" %s", evsel__name(evsel));

		evlist__remove(evlist, evsel);
		evsel__close(evsel);
		evsel__delete(evsel);
	}

	if (skipped > MAX_NAMES_SHOWN)
		pr_warning(" and %d more", skipped - MAX_NAMES_SHOWN);
	if (skipped) {
		pr_warning("\n");
		evlist__set_id_pos(evlist);
	}
}
