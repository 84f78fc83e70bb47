// SPDX-License-Identifier: GPL-2.0
/*
 * One pass fills the span store. A second takes the samples the way that perf report does,
 * through the same selection and the same wall.c, so that the totals of both are equal.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ui/progress.h"
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/counters/read.h"
#include "util/data.h"
#include "util/datafile/progress.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/marker/marker.h"
#include "util/marker/waits.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/span/timeline.h"
#include "util/span/waits.h"
#include "util/span/wall.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/time-utils.h"
#include "export.h"
#include "walk.h"

/**
 * struct walker - What of a walk is not for the writer to see.
 * @walk: The rest.
 * @tap: Keeps what is of no use out of the queue.
 * @counters: For a timeline.
 * @progress: Of the spans.
 * @own: The event of the sample that wall.c is looking at, or NULL.
 * @own_ns: What it has made of that sample.
 * @untimed: The samples that a timeline has no place for.
 * @others: Those of events that the format has no room for.
 * @other: One of those events.
 * @err: From a callback that cannot return it.
 */
struct walker {
	struct export_walk	walk;
	struct record_tap	tap;
	struct counter_series	counters;
	struct ui_progress	progress;
	struct evsel		*own;
	u64			own_ns;
	u64			untimed, others;
	struct evsel		*other;
	int			err;
};

static struct walker *walker_of(const struct perf_tool *tool)
{
	return container_of(tool, struct walker, walk.replay.tool);
}

static bool is_timeline(const struct export_walk *walk)
{
	return walk->writer->span;
}

/* Those that perf record --waits adds. */
static bool is_for_waits(struct evsel *evsel)
{
	return evsel__has_wait_stacks(evsel) || evsel__is_tracepoint_named(evsel, "sched_waking");
}

/* The profile is of a clock, or else of cycles, or else of the first event. */
static int merit(const struct export_walk *walk, struct evsel *evsel)
{
	const char *name = evsel__name(evsel);
	size_t len = walk->event_name ? strlen(walk->event_name) : 0;

	if (!evsel__makes_profile(evsel))
		return 0;
	if (walk->event_name)
		return strncmp(name, walk->event_name, len) ? 0 :
		       !name[len] ? 2 : name[len] == ':' || name[len] == '/';
	if (is_for_waits(evsel))
		return 1;
	return evsel__is_clock(evsel) ? 4 : evsel__counts_cycles(evsel) ? 3 : 2;
}

/* For a pipe, not before the first sample, since it tells its events among its records. */
static int choose_event(struct export_walk *walk)
{
	struct evsel *evsel;
	int best = 0;

	evlist__for_each_entry(walk->replay.session->evlist, evsel) {
		if (merit(walk, evsel) > best) {
			best = merit(walk, evsel);
			walk->event = evsel;
		}
	}
	if (best || !walk->event_name)
		return 0;

	pr_err("The recording has no event '%s' whose samples make a profile; see perf evlist.\n",
	       walk->event_name);
	return -EINVAL;
}

/* A hybrid CPU has an event for the cycles of each kind of core. */
static bool counts(const struct export_walk *walk, struct evsel *evsel)
{
	if (!walk->event)
		return false;
	if (evsel == walk->event || evsel__is_twin(evsel, walk->event))
		return true;
	return !walk->event_name && evsel__counts_cycles(walk->event) &&
	       evsel__counts_cycles(evsel);
}

/* Returns whether the options leave it. */
static bool place(struct export_walk *walk, struct export_sample *out, struct span *span)
{
	const struct span_view *view = walk->view;
	u64 time = out->sample->time;

	if (perf_time__ranges_skip_sample(view->filter.ranges, view->filter.nr_ranges, time))
		return false;
	if (out->row)
		return true;

	if (time != -1ULL && span_store__find(view->store, out->sample->tid, time, span)) {
		out->span = span;
		out->row = span->row;
	}
	return span_view__keeps(view, out->span);
}

static int find_root(struct export_walk *walk, const struct export_sample *out)
{
	const struct span_store *store = walk->view->store;
	const char *name = "[no span]";

	if (out->row && walk->writer->span_frames)
		return export_stacks__of_row(&walk->stacks, store, out->row);
	if (!walk->writer->all_rooted)
		return 0;

	if (!span_store__nr_spans(store))
		name = thread__comm_str(out->al->thread) ?: "[unknown]";
	return export_stacks__push(&walk->stacks, 0, EXPORT_FRAME__OTHER, name, strlen(name));
}

/* @own: the event whose sample tells the place, or NULL. @state: for time without one, or -1. */
static int deliver(struct export_walk *walk, struct export_sample *out, struct machine *machine,
		   struct evsel *own, int state)
{
	struct addr_location al;
	int stack, err;

	addr_location__init(&al);
	out->al = &al;
	stack = machine__resolve(machine, &al, out->sample) ? -ENOMEM : find_root(walk, out);
	if (own)
		stack = export_stacks__push_sample(&walk->stacks, stack, own, out->sample, &al);
	if (state >= 0)
		stack = export_stacks__push_state(&walk->stacks, stack, state);

	out->stack = stack;
	walk->samples += out->counts;
	walk->ns += out->ns;
	err = stack < 0 ? stack : walk->writer->sample(walk, out);
	out->al = NULL;
	addr_location__exit(&al);
	return err ?: ferror(walk->fp) ? -EIO : 0;
}

/* wall.c calls this for each sample that perf report --wall would have. */
static int add_wall(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		    struct perf_sample *sample, struct evsel *target __maybe_unused,
		    struct machine *machine)
{
	struct walker *w = walker_of(tool);
	struct span_view *view = w->walk.view;
	struct export_sample out = { .sample = sample, .ns = sample->period };
	int state = span_wall__made_up_state(view);
	const struct span_wait *wait;
	struct span span;

	if (state < 0) {
		w->own_ns = sample->period;
		return 0;
	}

	out.row = span_wall__summed_row(view);
	if (!out.row) {
		wait = span_store__next_wait(view->store, sample->tid, sample->time);
		out.wait_from = !wait ? sample->time :
				state == SPAN_STATE__WOKEN ? wait->woken : wait->from;
	}
	return place(&w->walk, &out, &span) ? deliver(&w->walk, &out, machine, w->own, state) : 0;
}

static bool is_about_spans(u64 type)
{
	return (type >= PERF_MARKER_TYPE_SPAN_BEGIN && type <= PERF_MARKER_TYPE_ASYNC_END) ||
	       (type >= PERF_MARKER_TYPE_ENTER && type <= PERF_MARKER_TYPE_SPAN_LABEL);
}

static int walk_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		       struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct walker *w = walker_of(tool);
	struct export_walk *walk = &w->walk;
	struct export_sample out = { .sample = sample, .evsel = evsel };
	bool is_marker = evsel__samples_markers(evsel);
	struct marker marker;
	struct span span;
	int err;

	if (is_marker && !is_timeline(walk))
		return 0;
	if (is_timeline(walk) && sample->time >= FIRST_MADE_UP_TIME) {
		w->untimed++;
		return 0;
	}
	if (is_marker && !marker__parse(&marker, evsel, sample)) {
		if (is_about_spans(marker.type) || !place(walk, &out, &span))
			return 0;
		return walk->writer->marker(walk, sample, &marker) ?: ferror(walk->fp) ? -EIO : 0;
	}

	err = walk->event ? 0 : choose_event(walk);
	if (!err && walk->view->wall) {
		w->own = evsel;
		w->own_ns = 0;
		err = span_wall__process_sample(walk->view, tool, sample, evsel, machine, add_wall);
		w->own = NULL;
		out.ns = w->own_ns;
	}
	if (err || !place(walk, &out, &span))
		return err;

	out.counts = counts(walk, evsel);
	if (is_timeline(walk) || out.counts || out.ns)
		return deliver(walk, &out, machine, evsel, -1);

	if (!walk->view->wall || !is_for_waits(evsel)) {
		w->others++;
		w->other = evsel;
	}
	return 0;
}

static int walk_switch(const struct perf_tool *tool, union perf_event *event,
		       struct perf_sample *sample, struct machine *machine)
{
	struct export_walk *walk = &walker_of(tool)->walk;

	return span_wall__process_switch(walk->view, tool, event, sample, machine,
					 walk->replay.session->evlist, add_wall);
}

static int walk_counter_read(const struct perf_tool *tool, union perf_event *event,
			     struct perf_sample *sample, struct evsel *leader,
			     struct machine *machine)
{
	return counter_series__add(&walker_of(tool)->counters, event, sample, leader, machine);
}

/* Most records are markers of spans, which the store has already. */
static int tap_record(struct record_tap *tap, struct evsel *evsel,
		      const struct perf_record_fields *fields)
{
	struct export_walk *walk = &container_of(tap, struct walker, tap)->walk;
	struct record_tap *sieve = &walk->view->sieve;

	/* With tags, a record without a time is put after the one before it. */
	if (fields->marker && !(evsel->core.attr.sample_type & PERF_SAMPLE_READ) &&
	    !evsel->evlist->core.tags &&
	    (!is_timeline(walk) || is_about_spans(fields->marker_type)))
		return 1;
	return sieve->record ? sieve->record(sieve, evsel, fields) : 0;
}

static int drop_chunk(struct record_tap *tap __maybe_unused, struct evsel *evsel __maybe_unused,
		      const struct perf_record_fields *fields __maybe_unused,
		      struct perf_chunk *chunk __maybe_unused)
{
	return 1;
}

/* An unwinder has to know of its work before the first mapping. */
static void set_up_call_chains(struct evlist *evlist)
{
	symbol_conf.use_callchain = true;
	callchain_param.order = ORDER_CALLEE;
	callchain_param.key = CCKEY_FUNCTION;
	callchain_param_setup(__evlist__combined_sample_type(evlist), perf_env__arch(evlist->env));
}

static int walk_attr(const struct perf_tool *tool, union perf_event *event, struct evlist **evlist)
{
	int err = perf_event__process_attr(tool, event, evlist);

	if (!err)
		set_up_call_chains(*evlist);
	return err;
}

static void set_up_tool(struct walker *w, const struct option *options)
{
	struct export_walk *walk = &w->walk;
	struct perf_tool *tool = &walk->replay.tool;

	replay__init(&walk->replay);
	tool->sample = walk_sample;
	tool->attr = walk_attr;
	tool->mmap = perf_event__process_mmap;
	tool->mmap2 = perf_event__process_mmap2;
	tool->comm = perf_event__process_comm;
	tool->namespaces = perf_event__process_namespaces;
	tool->fork = perf_event__process_fork;
	tool->build_id = perf_event__process_build_id;
	if (walk->view->wall)
		tool->context_switch = walk_switch;
	if (is_timeline(walk) && !span_view__hides_counters(walk->view))
		tool->counter_read = walk_counter_read;

	span_view__hook(walk->view, options, tool);
	w->tap.record = tap_record;
	w->tap.chunk = is_timeline(walk) ? NULL : drop_chunk;
	tool->tap = &w->tap;

	w->counters.view = COUNTER_VIEW__SOURCE;
	w->counters.ranges = walk->view->filter.ranges;
	w->counters.nr_ranges = walk->view->filter.nr_ranges;
	w->counters.hidden = tool->counter_read != walk_counter_read;
	symbol_conf.keep_exited_threads = true;
}

static void walk_counter(const struct counter_step *step, void *arg)
{
	struct walker *w = arg;

	w->err = w->err ?: w->walk.writer->counter(&w->walk, step);
}

static int walk_span(const struct span *span, const struct span *parent __maybe_unused, void *arg)
{
	struct walker *w = arg;
	struct export_walk *walk = &w->walk;

	ui_progress__update(&w->progress, 1);
	if (!span__is_among(span, walk->view->selection.counted))
		return 0;

	walk->spans++;
	return walk->writer->span(walk, span) ?: ferror(walk->fp) ? -EIO : 0;
}

static int walk_visit(const struct span *visit, const struct span *span, void *arg)
{
	struct export_walk *walk = arg;

	if (!span__is_among(span, walk->view->selection.counted))
		return 0;
	return walk->writer->visit(walk, visit, span);
}

static int walk_timeline(struct walker *w)
{
	const struct span_store *store = w->walk.view->store;

	ui_progress__init_size(&w->progress, span_store__nr_spans(store), "Writing spans...");
	return counter_series__finish(&w->counters, w->walk.replay.session->evlist) ?:
	       counter_series__walk_tracks(&w->counters, walk_counter, w) ?: w->err ?:
	       span_store__for_each(store, walk_span, w) ?:
	       span_store__list_visits(store, walk_visit, &w->walk);
}

static int walk_recording(struct walker *w)
{
	struct export_walk *walk = &w->walk;
	struct perf_session *session = walk->replay.session;
	int err = symbol__init(&session->header.env);

	set_up_call_chains(session->evlist);
	if (!err && !perf_data__is_pipe(session->data))
		err = choose_event(walk);
	if (!err && walk->writer->begin)
		err = walk->writer->begin(walk);
	err = err ?: perf_session__process_events(session);
	if (!err && !walk->event)
		err = choose_event(walk);

	if (!err && walk->view->wall)
		err = span_wall__finish(walk->view, &walk->replay.tool, &session->machines.host,
					session->evlist, /*has_all_samples=*/true, add_wall);

	data_progress__begin("convert", "writing", walk->output);
	if (!err && is_timeline(walk))
		err = walk_timeline(w);
	return err ?: walk->writer->end(walk);
}

static void name_omissions(struct walker *w)
{
	struct export_walk *walk = &w->walk;
	bool has_waits = walk->view->wall;

	if (span_view__selects(walk->view) && !walk->samples && !walk->ns && !walk->spans)
		pr_warning("Warning: the options choose no span, or none that has a sample.\n");
	if (w->untimed)
		pr_warning("Left out %" PRIu64 " samples that have no time.\n", w->untimed);
	if (w->others)
		pr_warning("Left out %" PRIu64 " samples of events such as %s: see --event.\n",
			   w->others, evsel__name(w->other));
	if (!has_waits && span_store__has_switches(walk->view->store))
		pr_warning("Left out the time in which threads waited: see --wall.\n");
	export__name_omissions(walk->replay.session, &(struct export_format) {
		.symbols = true,
		.counter_reads = is_timeline(walk),
		.switches = span_store__has_switches(walk->view->store),
	});
}

/*
 * The caller sets @writer, @fp, @output, @view and @event_name, and gets the sums back.
 * @input is no pipe. Says why it fails, unless for lack of memory or in writing.
 */
int export_walk__run(struct export_walk *request, const struct option *options, const char *input,
		     bool force)
{
	struct walker w = { .walk = *request };
	struct export_walk *walk = &w.walk;
	struct span_view *view = walk->view;
	int err;

	view->lenient = true;
	view->likes_wall = walk->writer->always_waits;
	walk->state = calloc(1, walk->writer->size ?: 1);
	if (!walk->state)
		return -ENOMEM;

	data_progress__begin("convert", "reading", "spans");
	err = export_stacks__init(&walk->stacks, walk->writer->detail) ?:
	      span_view__scan(view, options, input, force, NULL) ?: span_store__index(view->store);
	if (!err) {
		data_progress__begin("convert", "reading", "samples");
		set_up_tool(&w, options);
		err = replay__open(&walk->replay, input, force) ?: walk_recording(&w);
	}
	data_progress__end();
	if (!err && !quiet)
		name_omissions(&w);

	request->samples = walk->samples;
	request->ns = walk->ns;
	request->spans = walk->spans;
	if (walk->writer->exit)
		walk->writer->exit(walk);
	free(walk->state);
	export_stacks__exit(&walk->stacks);
	replay__close(&walk->replay);
	counter_series__exit(&w.counters);
	return err;
}
