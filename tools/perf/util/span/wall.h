/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SPAN_WALL_H
#define __PERF_SPAN_WALL_H

#include <stdbool.h>
#include "util/tool.h"

struct addr_location;
struct span_scan;
struct span_view;
struct span_wall;

bool evsel__makes_profile(struct evsel *evsel);
bool evsel__counts_cycles(struct evsel *evsel);
bool evsel__is_twin(struct evsel *evsel, struct evsel *other);

int span_wall__new(struct span_view *view, const struct span_scan *scan);
int span_wall__process_sample(struct span_view *view, const struct perf_tool *tool,
			      struct perf_sample *sample, struct evsel *evsel,
			      struct machine *machine, event_sample add);
int span_wall__process_switch(struct span_view *view, const struct perf_tool *tool,
			      union perf_event *event, struct perf_sample *sample,
			      struct machine *machine, struct evlist *evlist, event_sample add);
int span_wall__finish(struct span_view *view, const struct perf_tool *tool, struct machine *machine,
		      struct evlist *evlist, bool has_all_samples, event_sample add);
void span_wall__locate(const struct span_view *view, struct addr_location *al);
int span_wall__made_up_state(const struct span_view *view);
u32 span_wall__summed_row(const struct span_view *view);
const char *span_state__symbol(int state);
void span_wall__delete(struct span_wall *wall);

/* note.c */
int span_view__make_note(struct span_view *view);

#endif /* __PERF_SPAN_WALL_H */
