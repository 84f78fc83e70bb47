// SPDX-License-Identifier: GPL-2.0
/* Saying above a profile of spans how much of their time it cannot show. */
#include <linux/kernel.h>

#include "view.h"
#include "waits.h"
#include "wall.h"

static int add_own(const struct span *first __maybe_unused, const struct span_states *own,
		   void *arg)
{
	double *ns = arg;

	for (int state = 0; state <= SPAN_STATE__IDLE; state++)
		ns[state] += own->ns[state];
	return 0;
}

/* Sets @view->note, unless the profile has no spans or is of elapsed time. */
int span_view__make_note(struct span_view *view)
{
	double ns[SPAN_STATE__IDLE + 1] = {}, all = 0;
	char idle[32] = "", shares[64];
	int err;

	if (!span_store__has_switches(view->store)) {
		scnprintf(view->note, sizeof(view->note),
			  "Waits are not shown: for --wall, record with --switch-events");
		return 0;
	}

	err = span_store__list_own(view->store, view->selection.counted, add_own, ns);
	for (int state = 0; state <= SPAN_STATE__IDLE; state++)
		all += ns[state];
	if (err || !all)
		return err;

	if (ns[SPAN_STATE__IDLE])
		scnprintf(idle, sizeof(idle), ", %.0f%% idle", 100 * ns[SPAN_STATE__IDLE] / all);
	scnprintf(shares, sizeof(shares), "%.0f%% blocked, %.0f%% runnable%s",
		  100 * ns[SPAN_STATE__BLOCKED] / all, 100 * ns[SPAN_STATE__RUNNABLE] / all, idle);
	scnprintf(view->note, sizeof(view->note),
		  "%.0f%% of the spans' time is not shown, but is with --wall (%s)",
		  100 - 100 * ns[SPAN_STATE__RUNNING] / all, shares);
	return 0;
}
