/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TAGS_CONFIG_H
#define __PERF_TAGS_CONFIG_H

#include <stdbool.h>

struct evlist;
struct evsel;
struct record_opts;

void evlist__protect_tracking(struct evlist *evlist);
void evsel__config_chosen_fields(struct evsel *evsel);
bool evlist__config_tags(struct evlist *evlist, struct record_opts *opts);

#endif /* __PERF_TAGS_CONFIG_H */
