// SPDX-License-Identifier: GPL-2.0
/*
 * perf report --wall: a profile of elapsed time.
 *
 * Every sample of a clock or of cycles is weighed in nanoseconds, and each wait becomes
 * samples at symbols such as "[blocked]". All are given to one event, and then take the
 * report's usual way, so that every sort key and filter applies.
 */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/collections/hashmap-keys.h"
#include "util/counters/read.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/marker/marker.h"
#include "util/marker/waits.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "overlap.h"
#include "scan.h"
#include "unsampled.h"
#include "view.h"
#include "waits.h"
#include "wall.h"

static const char * const symbol_names[SPAN_STATE__NR] = {
	[SPAN_STATE__RUNNING]	= "[unsampled]",
	[SPAN_STATE__RUNNABLE]	= "[runnable]",
	[SPAN_STATE__BLOCKED]	= "[blocked]",
	[SPAN_STATE__IDLE]	= "[idle]",
	[SPAN_STATE__WOKEN]	= "[runnable: woken]",
	[SPAN_STATE__IO]	= "[blocked: I/O]",
};

/**
 * struct span_wall - The state of such a report.
 * @target: The idx of the event that gets all samples.
 * @stacks: That of the one with the stacks of waits, or -1.
 * @clock: That of the one whose samples are of nanoseconds, or -1.
 * @ns_per_cycle: For want of that; otherwise 0.
 * @unsampled: Is told of each sample in a span.
 * @overlapping: The number of samples whose time another event has.
 * @map: Has the @symbols.
 * @symbols: By state.
 * @current: That of the sample which is being added, if it is made up.
 * @summed_row: Its row, if it has no moment of its own.
 * @wakers: The set of their texts, which entries point to.
 */
struct span_wall {
	int			target;
	int			stacks;
	int			clock;
	double			ns_per_cycle;
	struct span_unsampled	unsampled;
	u64			overlapping;
	struct map		*map;
	struct symbol		*symbols[SPAN_STATE__NR];
	struct symbol		*current;
	u32			summed_row;
	struct hashmap		wakers;
};

/* What it takes to hand a sample to the report. */
struct delivery {
	struct span_view	*view;
	const struct perf_tool	*tool;
	struct machine		*machine;
	struct evlist		*evlist;
	event_sample		add;
};

bool evsel__makes_profile(struct evsel *evsel)
{
	return !evsel__samples_markers(evsel) && !evsel__is_counter(evsel) &&
	       !evsel__is_dummy_event(evsel);
}

/* The samples of all such events are added up. */
bool evsel__counts_cycles(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	const char *name = evsel->name ?: "";

	if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
	    attr->counter_read || evsel__overlaps(evsel))
		return false;
	return evsel__match(evsel, HARDWARE, HW_CPU_CYCLES) || strstarts(name, "cycles") ||
	       strstr(name, "/cycles");
}

/*
 * One event in two merged recordings, which have sampled it in different ways. An event
 * that one recording has twice would count the same time twice, and is no twin.
 */
bool evsel__is_twin(struct evsel *evsel, struct evsel *other)
{
	const struct perf_event_attr *a = &evsel->core.attr, *b = &other->core.attr;

	return a->type == b->type && a->config == b->config &&
	       (a->sample_type != b->sample_type || a->sample_period != b->sample_period) &&
	       !strcmp(evsel__name(evsel), evsel__name(other));
}

static int make_symbols(struct span_wall *wall)
{
	struct dso *dso = dso__new("[off-cpu]");

	wall->map = dso ? map__new2(0, dso) : NULL;
	for (int state = 0; wall->map && state < SPAN_STATE__NR; state++) {
		wall->symbols[state] = symbol__new(state + 1, 1, STB_GLOBAL, STT_FUNC,
						   symbol_names[state]);
		if (!wall->symbols[state])
			break;
		dso__insert_symbol(dso, wall->symbols[state]);
		dso__set_loaded(dso);
		/* There is no code, so the TUI is not to offer it. */
		dso__set_annotate_warned(dso);
	}
	dso__put(dso);
	return wall->symbols[SPAN_STATE__NR - 1] ? 0 : -ENOMEM;
}

/* Call this while the @scan is open. Says why it fails with -EINVAL. */
int span_wall__new(struct span_view *view, const struct span_scan *scan)
{
	struct span_wall *wall;
	struct evsel *evsel;
	int cycles = -1;

	if (!span_store__has_switches(view->store)) {
		pr_err("--wall needs context switches. Record with --switch-events.\n"
		       "Without root, that takes a kernel.perf_event_paranoid of 2 or less.\n");
		return -EINVAL;
	}

	wall = zalloc(sizeof(*wall));
	if (!wall)
		return -ENOMEM;

	view->wall = wall;
	wall->stacks = -1;
	wall->clock = -1;
	evlist__for_each_entry_reverse(scan->replay.session->evlist, evsel) {
		if (evsel__has_wait_stacks(evsel))
			wall->stacks = evsel->core.idx;
		if (evsel__is_clock(evsel) && evsel->core.attr.sample_period &&
		    !evsel->core.attr.counter_read)
			wall->clock = evsel->core.idx;
		if (evsel__counts_cycles(evsel))
			cycles = evsel->core.idx;
	}

	if (wall->clock < 0 && scan->cycles)
		wall->ns_per_cycle = 1.0 * span_store__sampled_time(view->store) / scan->cycles;
	wall->target = wall->stacks >= 0 ? wall->stacks : wall->clock >= 0 ? wall->clock :
									      max(cycles, 0);
	hashmap__init(&wall->wakers, string_key__hash, string_key__equal, NULL);
	return span_unsampled__init(&wall->unsampled, view->store);
}

static struct evsel *find_target(const struct delivery *d)
{
	struct evsel *evsel;

	evlist__for_each_entry(d->evlist, evsel) {
		if (evsel->core.idx == d->view->wall->target)
			return evsel;
	}
	return evlist__first(d->evlist);
}

static bool is_the_clock(const struct span_wall *wall, struct evsel *evsel)
{
	struct evsel *clock;

	evlist__for_each_entry(evsel->evlist, clock) {
		if (clock->core.idx == wall->clock)
			return evsel == clock || evsel__is_twin(evsel, clock);
	}
	return false;
}

/* The target may have call chains where the sample's own event has none. */
static int deliver(const struct delivery *d, struct perf_sample *sample, struct evsel *own)
{
	static union perf_event event = { .header.type = PERF_RECORD_SAMPLE };
	struct evsel *target = find_target(d);
	u64 chain[3] = {};

	if (!sample->callchain || !own || !evsel__has_callchain(own)) {
		if (!d->view->wall->current) {
			chain[0] = 2;
			chain[1] = sample->cpumode == PERF_RECORD_MISC_KERNEL ?
				   PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
			chain[2] = sample->ip;
		}
		sample->callchain = (struct ip_callchain *)chain;
	}
	if (target != own) {
		sample->raw_data = NULL;
		sample->raw_size = 0;
	}
	return d->add(d->tool, &event, sample, target, d->machine);
}

/* @like gives the thread, the time, and from @own the stack. */
static int add_state(const struct delivery *d, const struct perf_sample *like, struct evsel *own,
		     enum span_state state, u64 ns)
{
	struct span_wall *wall = d->view->wall;
	struct perf_sample sample = *like;
	int err;

	if (!ns)
		return 0;

	/* Not before the report has said how much room a symbol needs. */
	if (!wall->map && make_symbols(wall))
		return -ENOMEM;

	sample.ip = 0;
	sample.cpumode = PERF_RECORD_MISC_USER;
	sample.period = ns;
	if (state != SPAN_STATE__BLOCKED && state != SPAN_STATE__IO)
		sample.waker = NULL;

	wall->current = wall->symbols[state];
	err = deliver(d, &sample, own);
	wall->current = NULL;
	return err;
}

static int name_waker(struct span_view *view, const struct span_wait *wait, const char **waker)
{
	char *text = NULL;
	size_t size;
	FILE *fp;

	if (wait->waker == SPAN_WAKER__UNKNOWN)
		return 0;

	fp = open_memstream(&text, &size);
	if (!fp)
		return -ENOMEM;

	span_store__fprintf_waker(view->store, wait, fp);
	if (fclose(fp))
		return -ENOMEM;

	if (hashmap__find(&view->wall->wakers, text, waker)) {
		free(text);
		return 0;
	}
	*waker = text;
	return hashmap__add(&view->wall->wakers, text, text);
}

/* The thread cannot begin or end a span meanwhile, but another can end the one that it is in. */
static int add_wait(const struct delivery *d, struct perf_sample *sample, struct evsel *own,
		    struct span_wait *wait)
{
	struct span_view *view = d->view;
	struct span_states states = {};
	const u64 *ns = states.ns;
	u64 until = wait->to;
	struct span span;
	bool found = span_store__find(view->store, sample->tid, wait->from, &span);

	wait->shown = true;
	if (!span_view__keeps(view, found ? &span : NULL))
		return 0;

	/* Outside a span, nothing says for how long the last wait went on. */
	if (found)
		until = min(until, span.end);
	else if (until == ULLONG_MAX)
		return 0;

	sample->span = found ? span_store__path(view->store, span.row) : NULL;
	span_wait__share(wait, wait->from, until, &states);
	return name_waker(view, wait, &sample->waker) ?:
	       add_state(d, sample, own, wait->io ? SPAN_STATE__IO : SPAN_STATE__BLOCKED,
			 ns[SPAN_STATE__BLOCKED]) ?:
	       add_state(d, sample, own, wait->preempted ? SPAN_STATE__RUNNABLE : SPAN_STATE__WOKEN,
			 ns[SPAN_STATE__RUNNABLE]);
}

/* Call this for every sample. @add has no need to give it its span. */
int span_wall__process_sample(struct span_view *view, const struct perf_tool *tool,
			      struct perf_sample *sample, struct evsel *evsel,
			      struct machine *machine, event_sample add)
{
	const struct delivery d = { view, tool, machine, evsel->evlist, add };
	struct span_wall *wall = view->wall;
	struct perf_sample copy = *sample;
	struct span_wait *wait;
	struct span span;
	bool found;

	/* It comes just before the record of its switch. */
	if (evsel->core.idx == wall->stacks) {
		wait = span_store__next_wait(view->store, sample->tid, sample->time);
		return wait && !wait->shown ? add_wait(&d, &copy, evsel, wait) : 0;
	}

	if (wall->ns_per_cycle && evsel__counts_cycles(evsel)) {
		copy.period *= wall->ns_per_cycle;
	} else if (!is_the_clock(wall, evsel)) {
		wall->overlapping += evsel__overlaps(evsel);
		return 0;
	}

	found = span_store__find(view->store, sample->tid, sample->time, &span);
	if (!span_view__keeps(view, found ? &span : NULL))
		return 0;

	if (found && span__is_among(&span, view->selection.counted) &&
	    span_unsampled__add_sample(&wall->unsampled, span.row, sample->tid, copy.period))
		return -ENOMEM;

	copy.span = found ? span_store__path(view->store, span.row) : NULL;
	return deliver(&d, &copy, evsel);
}

int span_wall__process_switch(struct span_view *view, const struct perf_tool *tool,
			      union perf_event *event, struct perf_sample *sample,
			      struct machine *machine, struct evlist *evlist, event_sample add)
{
	const struct delivery d = { view, tool, machine, evlist, add };
	struct perf_sample copy;
	struct span_wait *wait;

	if (!(event->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
		return 0;

	wait = span_store__next_wait(view->store, sample->tid, sample->time);
	if (!wait || wait->shown || wait->from != sample->time)
		return 0;

	copy = *sample;
	return add_wait(&d, &copy, NULL, wait);
}

/*
 * Adds the time that has no moment of its own.
 * @has_all_samples: no option has kept some from being counted.
 */
int span_wall__finish(struct span_view *view, const struct perf_tool *tool, struct machine *machine,
		      struct evlist *evlist, bool has_all_samples, event_sample add)
{
	const struct delivery d = { view, tool, machine, evlist, add };
	struct span_wall *wall = view->wall;
	int err = span_unsampled__finish(&wall->unsampled, view->store, view->selection.counted);

	for (size_t i = 0; !err && i < wall->unsampled.nr_rests; i++) {
		const struct span_rest *rest = &wall->unsampled.rests[i];
		struct perf_sample sample = {
			.pid = rest->pid, .tid = rest->tid, .time = rest->time, .cpu = -1,
			.span = span_store__path(view->store, rest->row),
		};

		wall->summed_row = rest->row;
		err = add_state(&d, &sample, NULL, SPAN_STATE__IDLE, rest->idle) ?:
		      add_state(&d, &sample, NULL, SPAN_STATE__RUNNING,
				has_all_samples ? rest->unsampled : 0);
	}
	if (wall->overlapping)
		pr_warning("Left out %" PRIu64 " samples of the merged events that overlap.\n",
			   wall->overlapping);
	return err;
}

/* Call this once a sample's address has been resolved. */
void span_wall__locate(const struct span_view *view, struct addr_location *al)
{
	struct symbol *symbol = view->wall ? view->wall->current : NULL;

	if (!symbol)
		return;

	map__put(al->map);
	al->map = map__get(view->wall->map);
	al->sym = symbol;
	al->addr = symbol->start;
	if (symbol_conf.sym_list && strlist__has_entry(symbol_conf.sym_list, symbol->name))
		al->filtered &= ~(1 << HIST_FILTER__SYMBOL);
}

/* The enum span_state that the sample which is being added stands for; -1 for a real one. */
int span_wall__made_up_state(const struct span_view *view)
{
	for (int state = 0; view->wall->current && state < SPAN_STATE__NR; state++) {
		if (view->wall->symbols[state] == view->wall->current)
			return state;
	}
	return -1;
}

/* The row whose sum that sample is, or 0 if its time tells its span. */
u32 span_wall__summed_row(const struct span_view *view)
{
	return view->wall->summed_row;
}

const char *span_state__symbol(int state)
{
	return symbol_names[state];
}

void span_wall__delete(struct span_wall *wall)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!wall)
		return;

	hashmap__for_each_entry((&wall->wakers), entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&wall->wakers);
	map__put(wall->map);
	span_unsampled__exit(&wall->unsampled);
	free(wall);
}
