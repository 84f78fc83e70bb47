// SPDX-License-Identifier: GPL-2.0
/*
 * The life of perf record's counters.
 *
 * They are opened in lists of their own, out of reach of what configures and
 * maps the sampled events. Then they join the end of the recording's list,
 * from where they are written to the header, enabled and disabled like any
 * other event.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/time64.h>
#include <perf/evsel.h>
#include "util/cgroup.h"
#include "util/counters/clock.h"
#include "util/counters/open.h"
#include "util/counters/record.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/trace-event.h"

static const char *why_not_countable(struct evsel *evsel)
{
	if (evsel__is_tool(evsel) || evsel__is_retire_lat(evsel))
		return "perf stat works it out itself, and the kernel cannot read it";
	if (evsel->bpf_counter)
		return "BPF counters are not supported";
	if (evsel->snapshot)
		return "it is a snapshot value, and only cumulative counts are supported";
	if (evsel->core.requires_cpu && !counter__is_uncore(evsel))
		return "an uncore event needs an uncore event to lead its group";
	if (evsel->core.requires_cpu && perf_cpu_map__is_empty(evsel->core.own_cpus))
		return "the cpumask of its PMU is empty";
	return NULL;
}

static const char *conflicting_option(const struct record_opts *opts, bool switch_output)
{
	if (switch_output)
		return "--switch-output";
	if (opts->overwrite)
		return "--overwrite";
	if (opts->tail_synthesize)
		return "--tail-synthesize";
	if (nr_cgroups)
		return "-G/--cgroup";
	return NULL;
}

/* Refuse what cannot work, before the output file is touched. */
int record_counters__prepare(struct record_counters *counters, struct record_opts *opts,
			     bool switch_output)
{
	const char *why = conflicting_option(opts, switch_output);
	struct evsel *evsel;

	if (!counters->opts.evlist)
		return 0;

	if (why) {
		pr_err("Counters ('stat') cannot be recorded with %s.\n", why);
		return -EINVAL;
	}

	evlist__for_each_entry(counters->opts.evlist, evsel) {
		why = why_not_countable(evsel);
		if (why) {
			pr_err("Cannot count '%s': %s.\n", evsel__name(evsel), why);
			return -EINVAL;
		}
	}

	if (counters__kernel_lacks_reads()) {
		pr_err("This kernel does not support counter reads, which 'stat' needs.\n");
		pr_err("Boot a kernel with the counter read patches (perf_event_attr.counter_read).\n");
		return -EOPNOTSUPP;
	}

	opts->has_counters = true;
	return 0;
}

static int store_ids(struct evsel *evsel, struct evlist *evlist)
{
	if (perf_evsel__alloc_id(&evsel->core, perf_cpu_map__nr(evsel->core.cpus),
				 perf_thread_map__nr(evsel->core.threads)))
		return -ENOMEM;

	for (int n = 0; n < counter__nr_fds(evsel); n++) {
		struct counter_fd fd = counter__fd(evsel, n);
		struct perf_sample_id *sid;

		if (perf_evlist__id_add_fd(&evlist->core, &evsel->core, fd.cpu_idx, fd.thread_idx,
					   fd.fd))
			return -errno;

		sid = xyarray__entry(evsel->core.sample_id, fd.cpu_idx, fd.thread_idx);
		sid->idx = -1;
		sid->cpu = fd.cpu;
		sid->tid = fd.tid;
	}
	return 0;
}

/* Move the open @counters to @evlist. They keep their own CPUs and threads. */
static int join(struct evlist *evlist, struct evlist *counters)
{
	bool propagate = evlist->core.needs_map_propagation;
	struct evsel *evsel, *next;

	evlist__for_each_entry_safe(counters, next, evsel) {
		int err;

		evlist__remove(counters, evsel);
		evlist->core.needs_map_propagation = false;
		evlist__add(evlist, evsel);
		evlist->core.needs_map_propagation = propagate;

		/* evlist__enable() and evlist__disable() visit only these CPUs. */
		evlist->core.all_cpus = perf_cpu_map__merge(evlist->core.all_cpus,
							    evsel->core.cpus);
		err = store_ids(evsel, evlist);
		if (err) {
			pr_err("Cannot get the ids of '%s': %s\n", evsel__name(evsel),
			       strerror(-err));
			return err;
		}
	}
	return 0;
}

/* Call this once the sampled events are open and mapped. */
int record_counters__open(struct record_counters *counters, struct perf_session *session,
			  struct record_opts *opts, struct fdarray *pollfd)
{
	struct evlist *evlist = session->evlist, *targeted = counters->opts.evlist, *uncore;
	u64 interval_ns = (u64)counters->opts.interval_ms * NSEC_PER_MSEC;
	struct evsel *evsel, *next;
	int err;

	if (!targeted)
		return 0;

	uncore = evlist__new();
	if (!uncore)
		return -ENOMEM;

	evlist__uniquify_name(targeted);
	evlist__for_each_entry_safe(targeted, next, evsel) {
		if (counter__is_uncore(evsel)) {
			evlist__remove(targeted, evsel);
			evlist__add(uncore, evsel);
		}
	}

	err = counters__open(targeted, evlist, opts, interval_ns) ?:
	      counters__open(uncore, evlist, opts, interval_ns) ?:
	      join(evlist, targeted) ?:
	      join(evlist, uncore);
	evlist__delete(uncore);
	if (err)
		return err;

	counters->evlist = evlist;
#ifdef HAVE_LIBTRACEEVENT
	if (have_tracepoints(&evlist->core.entries))
		perf_header__set_feat(&session->header, HEADER_TRACING_DATA);
#endif
	return counter_rings__map(&counters->rings, evlist, opts->comp_level) ?:
	       counter_rings__add_pollfds(evlist, pollfd);
}

/* Call this as the workload starts. Its exec enables only what follows tasks. */
void record_counters__start(struct record_counters *counters, struct record_opts *opts)
{
	struct evsel *evsel;

	if (!counters->evlist || !target__enable_on_exec(&opts->target))
		return;

	evlist__for_each_entry(counters->evlist, evsel) {
		if (evsel__leads_counters(evsel) && !evsel->core.attr.enable_on_exec)
			evsel__enable(evsel);
	}
}

/* Call this before the rings are emptied for the last time. */
void record_counters__stop(struct record_counters *counters)
{
	struct evsel *evsel;

	if (!counters->evlist)
		return;

	evlist__for_each_entry(counters->evlist, evsel) {
		if (evsel__leads_counters(evsel))
			evsel__disable(evsel);
	}
}

/* Fill in @event from read(). That fails for a pinned group that lost its PMU. */
static bool read_total(union perf_event *event, struct evsel *leader, int n, u64 now)
{
	struct counter_fd fd = counter__fd(leader, n);
	ssize_t size = perf_evsel__read_size(&leader->core);
	void *values = event->sample.array;
	struct perf_sample sample = {
		.id = leader->core.id[n],
		.stream_id = leader->core.id[n],
		.time = now,
		.cpu = fd.cpu.cpu,
		.pid = -1,
		/* With children, it is no one thread's count. */
		.tid = leader->core.attr.inherit ? -1 : fd.tid,
	};

	if (read(fd.fd, values, size) != size)
		return false;

	size += perf_event__synthesize_id_sample(values + size, leader->core.attr.sample_type,
						 &sample);
	event->header = (struct perf_event_header) {
		.type = PERF_RECORD_COUNTER_READ,
		.misc = PERF_RECORD_MISC_COUNTER_TOTAL |
			leader->core.attr.record_tag << PERF_RECORD_MISC_TAG_SHIFT,
		.size = sizeof(event->header) + size,
	};
	return true;
}

static int write_totals(struct evsel *leader, u64 now, const struct perf_tool *tool,
			perf_event__handler_t process)
{
	union perf_event *event = malloc(PERF_SAMPLE_MAX_SIZE);
	bool complete = true;
	int err = 0;

	if (!event)
		return -ENOMEM;

	for (int n = 0; !err && n < counter__nr_fds(leader); n++) {
		if (read_total(event, leader, n, now))
			err = process(tool, event, NULL, NULL);
		else
			complete = false;
	}

	if (!complete)
		pr_warning("Cannot read the total of '%s': its count ends at the last read.\n",
			   evsel__name(leader));
	free(event);
	return err;
}

/*
 * Write the totals and close the counters. The kernel writes no record when
 * a task exits or a counter stops, so the totals are what makes counts exact.
 */
int record_counters__finish(struct record_counters *counters, const struct perf_tool *tool,
			    perf_event__handler_t process)
{
	struct evsel *evsel;
	u64 now = 0;
	int err;

	if (!counters->evlist)
		return 0;

	/* First, since reading the clock needs a little locked memory. */
	counter_rings__unmap(&counters->rings);

	err = counter_clock__now(&evlist__last(counters->evlist)->core.attr, &now);
	if (err) {
		/* The totals are worth more than their time. */
		pr_warning("The counters' totals have no timestamp: %s\n", strerror(-err));
		err = 0;
	}

	evlist__for_each_entry(counters->evlist, evsel) {
		if (!err && evsel__leads_counters(evsel))
			err = write_totals(evsel, now, tool, process);
	}

	/* Were they left open, their lost reads would be saved as lost samples. */
	evlist__for_each_entry_reverse(counters->evlist, evsel) {
		if (evsel__is_counter(evsel))
			perf_evsel__close(&evsel->core);
	}
	return err;
}

void record_counters__exit(struct record_counters *counters)
{
	counter_rings__unmap(&counters->rings);
	evlist__delete(counters->opts.evlist);
	memset(counters, 0, sizeof(*counters));
}
