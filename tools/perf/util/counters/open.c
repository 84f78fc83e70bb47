// SPDX-License-Identifier: GPL-2.0
/* Where counters count, their attributes, and opening them. */
#include <errno.h>
#include <stdio.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include "util/cgroup.h"
#include "util/counters/open.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/perf_api_probe.h"
#include "util/record.h"
#include "util/target.h"

bool counters__kernel_lacks_reads(void)
{
	return perf_kernel_refuses((struct perf_event_attr) {
		.counter_read = 1,
		.read_interval = NSEC_PER_SEC,
	});
}

static bool same_package(struct perf_cpu a, struct perf_cpu b)
{
	return cpu__get_socket_id(a) == cpu__get_socket_id(b) &&
	       cpu__get_die_id(a) == cpu__get_die_id(b);
}

/* Every CPU of a package reads the same value of a per-pkg event: keep the first. */
static struct perf_cpu_map *first_of_each_package(const struct perf_cpu_map *cpus)
{
	struct perf_cpu_map *firsts = perf_cpu_map__empty_new(perf_cpu_map__nr(cpus));
	struct perf_cpu cpu;
	int idx, nr = 0;

	if (!firsts)
		return NULL;

	perf_cpu_map__for_each_cpu(cpu, idx, cpus) {
		int i = 0;

		while (i < nr && !same_package(perf_cpu_map__cpu(firsts, i), cpu))
			i++;
		if (i == nr)
			RC_CHK_ACCESS(firsts)->map[nr++] = cpu;
	}
	perf_cpu_map__set_nr(firsts, nr);
	return firsts;
}

/* Uncore counters ignore the target: they count on their PMU's CPUs, for all tasks. */
static int place_uncore(struct evsel *evsel)
{
	struct evsel *leader = evsel__leader(evsel);
	struct perf_cpu_map *cpus = leader->core.own_cpus;

	perf_cpu_map__put(evsel->core.cpus);
	perf_thread_map__put(evsel->core.threads);
	evsel->core.cpus = leader->per_pkg ? first_of_each_package(cpus) : perf_cpu_map__get(cpus);
	evsel->core.threads = perf_thread_map__new_dummy();
	return evsel->core.cpus && evsel->core.threads ? 0 : -ENOMEM;
}

/* The threads are copied, since opening drops those that have exited from the map. */
static int place_like(struct evlist *counters, struct evlist *sampled)
{
	int nr = perf_thread_map__nr(sampled->core.threads);
	struct perf_thread_map *threads = perf_thread_map__new_array(nr, NULL);

	if (!threads)
		return -ENOMEM;

	for (int i = 0; i < nr; i++)
		perf_thread_map__set_pid(threads, i,
					 perf_thread_map__pid(sampled->core.threads, i));

	counters->core.has_user_cpus = sampled->core.has_user_cpus;
	perf_evlist__set_maps(&counters->core, sampled->core.user_requested_cpus, threads);
	perf_thread_map__put(threads);
	return 0;
}

/* This stands in for evsel__config(), most of whose defaults are about sampling. */
static void configure(struct evsel *evsel, const struct counter_setup *setup)
{
	struct evlist *sampled = setup->sampled;
	struct record_opts *opts = setup->opts;
	struct perf_event_attr *attr = &evsel->core.attr;
	bool uncore = counter__is_uncore(evsel);
	bool tasks = !uncore && !target__has_cpu(setup->target);

	/* The name is made from the attr, and must be the one that the user gave. */
	evsel__name(evsel);

	attr->freq = 0;
	attr->sample_period = evsel->reads_boundaries;
	attr->precise_ip = 0;
	evsel->precise_max = false;
	attr->inherit = tasks && (setup->target == &opts->target ? !opts->no_inherit :
								    !setup->target->tid);
	attr->write_backward = opts->overwrite && setup->by_kernel;
	attr->use_clockid = opts->use_clockid;
	attr->clockid = opts->use_clockid ? opts->clockid : 0;
	evsel->ignore_missing_thread = tasks && (setup->target->pid || opts->ignore_missing_thread);

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    PERF_FORMAT_ID | (setup->by_kernel ? PERF_FORMAT_LOST : 0);
	if (evsel__leader(evsel)->core.nr_members > 1)
		attr->read_format |= PERF_FORMAT_GROUP;

	attr->tagged = evlist__first(sampled)->core.attr.tagged;
	attr->record_tag = attr->tagged ? PERF_RECORD_TAG_IDENTIFIER : 0;
	attr->sample_id_all = 1;
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME;
	attr->sample_type |= tasks ? PERF_SAMPLE_TID : PERF_SAMPLE_CPU;
	if (opts->sample_cpu || evlist__combined_sample_type(sampled) & PERF_SAMPLE_CPU)
		attr->sample_type |= PERF_SAMPLE_CPU;
	if (attr->inherit)
		attr->sample_type |= PERF_SAMPLE_STREAM_ID;
	if (evsel->reads_boundaries)
		attr->sample_type |= PERF_SAMPLE_READ | PERF_SAMPLE_RAW;
	evsel->sample_size = __evsel__sample_size(attr->sample_type);
	evsel__calc_id_pos(evsel);

	/* Most other PMUs refuse every exclude bit: set only those asked for. */
	if (!evsel->core.is_pmu_core && !evsel->exclude_GH) {
		attr->exclude_guest = 0;
		attr->exclude_host = 0;
	}

	if (!evsel__is_group_leader(evsel))
		return;

	attr->counter_read = setup->by_kernel;
	attr->read_interval = setup->by_kernel ? setup->interval_ns : 0;
	attr->disabled = 1;
	attr->enable_on_exec = tasks && target__none(setup->target) &&
			       target__enable_on_exec(&opts->target);
	attr->watermark = opts->no_buffering;
	attr->wakeup_watermark = opts->no_buffering;
}

/*
 * On EINVAL, evsel__open() tries again with ever fewer features, and remembers
 * them as missing for all events.
 */
static int open_as_configured(struct evsel *evsel)
{
	struct perf_missing_features missing = perf_missing_features;
	struct perf_event_attr attr = evsel->core.attr;
	int err = evsel__open(evsel, evsel->core.cpus, evsel->core.threads);

	if (!err && (evsel->core.attr.read_format != attr.read_format ||
		     !evsel->core.attr.sample_id_all))
		err = -EINVAL;
	if (err)
		evsel->core.attr = attr;
	perf_missing_features = missing;
	return err;
}

/* Metrics put their events in weak groups, which a PMU may have too few counters for. */
static struct evsel *leave_group(struct evsel *evsel)
{
	struct evsel *before = evsel__prev(evsel);

	pr_debug("Counting '%s' outside its group\n", evsel__name(evsel));
	list_move_tail(&evsel->core.node, &evsel->evlist->core.entries);
	evsel__remove_from_group(evsel, evsel__leader(evsel));
	return before;
}

/* Returns 1 if the counter might open outside its group. */
static int open_counter(struct evsel *evsel, struct target *target)
{
	int err = open_as_configured(evsel);
	char why[BUFSIZ], fallback[BUFSIZ];

	if (!err)
		return 0;
	if (err == -EINVAL && evsel->weak_group && !evsel__is_group_leader(evsel) &&
	    !arch_evsel__must_be_in_group(evsel))
		return 1;

	if (err == -EOPNOTSUPP)
		scnprintf(why, sizeof(why), "Its PMU does not support these settings.");
	else
		evsel__open_strerror(evsel, target, -err, why, sizeof(why));

	/* Counting in user space alone will do; counting time for cycles will not. */
	if ((err == -EACCES || err == -EOPNOTSUPP) &&
	    evsel__fallback(evsel, target, -err, fallback, sizeof(fallback)) &&
	    !open_as_configured(evsel)) {
		pr_debug("%s\n", fallback);
		return 0;
	}

	ui__error("Cannot count '%s':\n%s\n", evsel__name(evsel), why);
	return err;
}

/* Open @counters beside the sampled events. They are all uncore, or none is. */
int counters__open(struct evlist *counters, const struct counter_setup *setup)
{
	struct evsel *evsel;
	int err;

	if (evlist__empty(counters))
		return 0;

	if (!counter__is_uncore(evlist__first(counters))) {
		err = setup->target == &setup->opts->target ?
			      place_like(counters, setup->sampled) :
			      evlist__create_maps(counters, setup->target);
		if (err) {
			pr_err("Cannot find the tasks or CPUs to count for: %m\n");
			return err;
		}
	}

	evlist__for_each_entry(counters, evsel) {
		/* A cgroup before 'stat' is a target like any other. */
		if (setup->target == &setup->opts->target && !counter__is_uncore(evsel) &&
		    !evsel->cgrp)
			evsel->cgrp = cgroup__get(evlist__first(setup->sampled)->cgrp);

		err = counter__is_uncore(evsel) ? place_uncore(evsel) : 0;
		if (err)
			return err;

		configure(evsel, setup);
		err = open_counter(evsel, setup->target);
		if (err < 0)
			return err;
		if (err) {
			evsel = leave_group(evsel);
			continue;
		}

		if (evsel->filter && perf_evsel__apply_filter(&evsel->core, evsel->filter)) {
			pr_err("Cannot set the filter '%s' on '%s': %m\n", evsel->filter,
			       evsel__name(evsel));
			return -EINVAL;
		}

		evsel->supported = true;
		/* For the file: see evsel__is_counter(). */
		evsel->core.attr.counter_read = 1;
		evsel->core.attr.read_interval = setup->interval_ns;
	}
	return 0;
}
