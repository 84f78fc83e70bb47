// SPDX-License-Identifier: GPL-2.0
/*
 * The events of the output: those of all inputs, each with an IDENTIFIER, which
 * is the one form in which any number of layouts can share a file.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <perf/evsel.h>

#include "util/counters/read.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/merge/merge.h"
#include "util/span/overlap.h"
#include "util/span/wall.h"

/* The ID would only repeat the IDENTIFIER. */
u64 merge__sample_type(const struct perf_event_attr *attr)
{
	return (attr->sample_type & ~PERF_SAMPLE_ID) | PERF_SAMPLE_IDENTIFIER;
}

static u64 highest_id(struct evlist *evlist)
{
	struct evsel *evsel;
	u64 highest = 0;

	evlist__for_each_entry(evlist, evsel) {
		for (u32 i = 0; i < evsel->core.ids; i++)
			highest = max(highest, evsel->core.id[i]);
	}
	return highest;
}

/* Old recordings of one event have none. */
static int give_missing_ids(struct evlist *evlist, u64 *highest)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.ids)
			continue;

		perf_evsel__free_id(&evsel->core);
		if (perf_evsel__alloc_id(&evsel->core, 1, 1))
			return -ENOMEM;
		perf_evlist__id_add(&evlist->core, &evsel->core, 0, 0, ++*highest);
	}
	return 0;
}

static bool ids_are_taken(struct merge *merge, const struct merge_input *input)
{
	struct evsel *evsel;

	evlist__for_each_entry(merge_input__evlist(input), evsel) {
		for (struct merge_input *other = merge->inputs; other < input; other++) {
			for (u32 i = 0; i < evsel->core.ids; i++) {
				if (!other->id_shift && other->part.start == other &&
				    evlist__id2sid(merge_input__evlist(other), evsel->core.id[i]))
					return true;
			}
		}
	}
	return false;
}

/* A reader finds when a loss began by the last record of its ring, so rings stay apart. */
static void assign_rings(struct merge *merge)
{
	struct evsel *evsel;
	s64 next = 0;

	merge__for_each_input(merge, input) {
		input->ring_shift = next;
		evlist__for_each_entry(merge_input__evlist(input), evsel) {
			for (u32 i = 0; input->part.start == input && i < evsel->core.ids; i++) {
				int idx = evlist__id2sid(evsel->evlist, evsel->core.id[i])->idx;

				next = max(next, input->ring_shift + idx + 1);
			}
		}
	}
}

/* Ids stay as they are, unless an earlier input has them too. */
static int assign_ids(struct merge *merge)
{
	u64 highest = 0;

	merge__for_each_input(merge, input) {
		u64 own = highest_id(merge_input__evlist(input));

		if (own > (u64)INT64_MAX / merge->nr_inputs)
			return merge_input__fail(input, "the ids of its events are damaged");
		highest = max(highest, own);
	}

	merge__for_each_input(merge, input) {
		if (give_missing_ids(merge_input__evlist(input), &highest))
			return -ENOMEM;
	}

	merge__for_each_input(merge, input) {
		if (input->part.start == input && ids_are_taken(merge, input)) {
			input->id_shift = highest;
			highest += highest_id(merge_input__evlist(input));
		}
	}

	merge__for_each_input(merge, input)
		input->id_shift = input->part.start->id_shift;
	assign_rings(merge);
	return 0;
}

static void copy_ids(struct evsel *to, struct evsel *from, const struct merge_input *input)
{
	u64 shift = input->id_shift;

	for (u32 i = 0; i < from->core.ids; i++) {
		struct perf_sample_id *old = evlist__id2sid(from->evlist, from->core.id[i]), *new;

		perf_evlist__id_add(&to->evlist->core, &to->core, 0, to->core.ids, old->id + shift);
		new = evlist__id2sid(to->evlist, old->id + shift);
		new->idx = old->idx < 0 ? -1 : min_t(s64, old->idx + input->ring_shift, INT_MAX);
		new->cpu = old->cpu;
		new->tid = old->tid;
		new->machine_pid = old->machine_pid;
		new->vcpu = old->vcpu;
	}
}

static bool gives_ids(struct merge_input *input, struct evsel *from, struct evsel *to)
{
	return from->priv == to && input->part.start == input;
}

/* Give @to the ids of all events that have become it. */
static int gather_ids(struct merge *merge, struct evsel *to)
{
	struct evsel *from;
	size_t nr = 0;

	merge__for_each_input(merge, input) {
		evlist__for_each_entry(merge_input__evlist(input), from)
			nr += gives_ids(input, from, to) ? from->core.ids : 0;
	}
	if (nr > INT32_MAX || perf_evsel__alloc_id(&to->core, 1, nr))
		return -ENOMEM;

	merge__for_each_input(merge, input) {
		evlist__for_each_entry(merge_input__evlist(input), from) {
			if (gives_ids(input, from, to))
				copy_ids(to, from, input);
		}
	}
	return 0;
}

/* The counts of two counters, which may overlap, must not be added. */
static bool may_combine(struct evsel *evsel)
{
	return !evsel__is_counter(evsel) && evsel__leader(evsel)->core.nr_members <= 1;
}

/* In one event, what @input and an earlier one have both recorded would count twice. */
static bool would_double(struct merge *merge, struct merge_input *input, const struct evsel *to)
{
	struct evsel *from;

	for (struct merge_input *earlier = merge->inputs; earlier < input; earlier++) {
		evlist__for_each_entry(merge_input__evlist(earlier), from) {
			if (from->priv == to && merge__recordings_share_work(merge, input, earlier))
				return true;
		}
	}
	return false;
}

static bool name_would_double(struct merge *merge, struct merge_input *input, const char *name)
{
	struct evsel *to;

	evlist__for_each_entry(merge->output.evlist, to) {
		if (!strcmp(to->name, name) && would_double(merge, input, to))
			return true;
	}
	return false;
}

/* Readers add up the events of one name, however they were sampled. Free the result. */
static char *choose_name(struct merge *merge, struct merge_input *input, struct evsel *from)
{
	/* Spans that are there twice count once, and counters are never added up. */
	bool adds_up = from->core.attr.sample_period && evsel__makes_profile(from);
	const char *own = evsel__name(from);
	int len = event_name__len_without_overlap(own);
	char *name = strdup(own);

	for (int n = 1; name && adds_up && name_would_double(merge, input, name); n++) {
		free(name);
		if (asprintf(&name, "%.*s" OVERLAP_LABEL "%d]", len, own, n) < 0)
			return NULL;
	}
	if (name && strcmp(name, own))
		pr_warning("%s overlaps an earlier input, so its %s is now '%s'.\n", input->name,
			   own, name);
	return name;
}

/* The same event from an earlier input. Two runs of one command then make one profile. */
static struct evsel *find_twin(struct merge *merge, struct merge_input *input, struct evsel *from,
			       const struct perf_event_attr *attr, const char *name)
{
	struct evsel *to;

	evlist__for_each_entry(merge->output.evlist, to) {
		if (to->priv != input && !memcmp(&to->core.attr, attr, sizeof(*attr)) &&
		    !strcmp(to->name, name) && may_combine(to) && may_combine(from) &&
		    !would_double(merge, input, to))
			return to;
	}
	return NULL;
}

/* The priv of @from gets its event in the output, whose own is the last input that has it. */
static int copy_event(struct merge *merge, struct merge_input *input, struct evsel *from)
{
	struct evsel *clock = evlist__first(merge_input__evlist(merge->reference));
	struct evsel *leader = evsel__leader(from), *to, *twin;
	struct perf_event_attr attr = from->core.attr;
	char *name = choose_name(merge, input, from);

	if (!name)
		return -ENOMEM;

	attr.size = sizeof(attr);
	attr.sample_type = merge__sample_type(&attr);
	attr.sample_id_all = 1;
	attr.use_clockid = clock->core.attr.use_clockid;
	attr.clockid = clock->core.attr.clockid;
	attr.tagged = merge->tagged;
	attr.record_tag = merge->tagged ? PERF_RECORD_TAG_IDENTIFIER : 0;

	twin = find_twin(merge, input, from, &attr, name);
	to = twin ?: evsel__new(&attr);
	if (twin || !to)
		free(name);
	if (!to)
		return -ENOMEM;

	from->priv = to;
	to->priv = input;
	if (twin)
		return 0;

	evlist__add(merge->output.evlist, to);
	to->name = name;
	to->group_name = from->group_name ? strdup(from->group_name) : NULL;
	if (leader != from && leader->priv) {
		evsel__set_leader(to, leader->priv);
		evsel__leader(to)->core.nr_members = (evsel__leader(to)->core.nr_members ?: 1) + 1;
	}
	return 0;
}

/* Tools take the first event for a sampled one, so the counters go last. */
static int copy_events(struct merge *merge, bool counters)
{
	struct evsel *evsel;

	merge__for_each_input(merge, input) {
		if (input->part.recording != input)
			continue;

		evlist__for_each_entry(merge_input__evlist(input), evsel) {
			if (evsel__is_counter(evsel__leader(evsel)) == counters &&
			    copy_event(merge, input, evsel))
				return -ENOMEM;
		}
	}
	return 0;
}

/* All files of a recording have the same events, which are in the output once. */
static void share_events(struct merge_input *input)
{
	struct evsel *evsel, *copied = evlist__first(merge_input__evlist(input->part.recording));

	evlist__for_each_entry(merge_input__evlist(input), evsel) {
		evsel->priv = copied->priv;
		copied = evsel__next(copied);
	}
}

int merge__join_events(struct merge *merge)
{
	struct evsel *evsel;
	int err;

	merge->output.evlist = evlist__new();
	if (!merge->output.evlist)
		return -ENOMEM;

	merge__for_each_input(merge, input)
		merge->tagged |= evlist__first(merge_input__evlist(input))->core.attr.tagged;

	merge__find_parts(merge);
	err = assign_ids(merge) ?: copy_events(merge, /*counters=*/false) ?:
	      copy_events(merge, /*counters=*/true);
	merge__for_each_input(merge, input)
		share_events(input);
	evlist__for_each_entry(merge->output.evlist, evsel)
		err = err ?: gather_ids(merge, evsel);
	return err;
}

/* The records that tell more of the events than their attrs do. */
int merge__write_events(struct merge *merge)
{
	int err = perf_event__synthesize_id_index(&merge->tool, merge__write, merge->output.evlist,
						  NULL);

	merge__for_each_input(merge, input) {
		struct evlist *evlist = merge_input__evlist(input);

		if (input->part.recording != input)
			continue;

		strbuf__for_each_record(&input->updates, event) {
			struct perf_record_event_update *update = &event->event_update;
			struct evsel *evsel = evlist__id2evsel(evlist, update->id);

			if (evsel && update->type == PERF_EVENT_UPDATE__NAME &&
			    evsel__overlaps(evsel->priv))
				continue;

			update->id = evsel ? evsel->core.id[0] + input->id_shift : 0;
			err = err ?: merge__write(&merge->tool, event, NULL, NULL);
		}
	}
	return err;
}
