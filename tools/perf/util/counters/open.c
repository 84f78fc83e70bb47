// SPDX-License-Identifier: GPL-2.0
/* Where counters count, their attributes, and opening them. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include "perf-sys.h"
#include "util/counters/open.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/record.h"
#include "util/target.h"

bool counters__kernel_lacks_reads(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.size = sizeof(attr),
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.counter_read = 1,
		.read_interval = NSEC_PER_SEC,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	/* Other errors, such as a lack of permission, are explained by the real open. */
	if (fd < 0)
		return errno == EINVAL || errno == E2BIG;

	close(fd);
	return false;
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
		perf_thread_map__set_pid(threads, i, perf_thread_map__pid(sampled->core.threads, i));

	counters->core.has_user_cpus = sampled->core.has_user_cpus;
	perf_evlist__set_maps(&counters->core, sampled->core.user_requested_cpus, threads);
	perf_thread_map__put(threads);
	return 0;
}

/* This stands in for evsel__config(), most of whose defaults are about sampling. */
static void configure(struct evsel *evsel, struct evlist *sampled, struct record_opts *opts,
		      u64 interval_ns)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	bool uncore = counter__is_uncore(evsel);
	bool tasks = !uncore && !target__has_cpu(&opts->target);

	/* The name is made from the attr, and must be the one that the user gave. */
	evsel__name(evsel);

	attr->freq = 0;
	attr->sample_period = 0;
	attr->precise_ip = 0;
	evsel->precise_max = false;
	attr->inherit = tasks && !opts->no_inherit;
	attr->use_clockid = opts->use_clockid;
	attr->clockid = opts->use_clockid ? opts->clockid : 0;
	evsel->ignore_missing_thread = tasks && opts->ignore_missing_thread;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    PERF_FORMAT_ID | PERF_FORMAT_LOST;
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
	evsel->sample_size = __evsel__sample_size(attr->sample_type);
	evsel__calc_id_pos(evsel);

	/* Most other PMUs refuse every exclude bit: set only those asked for. */
	if (!evsel->core.is_pmu_core && !evsel->exclude_GH) {
		attr->exclude_guest = 0;
		attr->exclude_host = 0;
	}

	if (!evsel__is_group_leader(evsel))
		return;

	attr->counter_read = 1;
	attr->read_interval = interval_ns;
	attr->disabled = 1;
	attr->enable_on_exec = tasks && target__enable_on_exec(&opts->target);
	attr->watermark = opts->no_buffering;
	attr->wakeup_watermark = opts->no_buffering;
}

/*
 * On EINVAL, evsel__open() tries again with ever fewer features, and remembers
 * them as missing for all events. A kernel with counter reads misses none.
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

static int open_counter(struct evsel *evsel, struct target *target)
{
	int err = open_as_configured(evsel);
	char why[BUFSIZ], fallback[BUFSIZ];

	if (!err)
		return 0;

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

/* Open @counters beside the events of @sampled. They are all uncore, or none is. */
int counters__open(struct evlist *counters, struct evlist *sampled, struct record_opts *opts,
		   u64 interval_ns)
{
	struct evsel *evsel;
	int err;

	if (evlist__empty(counters))
		return 0;

	if (!counter__is_uncore(evlist__first(counters))) {
		err = place_like(counters, sampled);
		if (err)
			return err;
	}

	evlist__for_each_entry(counters, evsel) {
		err = counter__is_uncore(evsel) ? place_uncore(evsel) : 0;
		if (err)
			return err;

		configure(evsel, sampled, opts, interval_ns);
		err = open_counter(evsel, &opts->target);
		if (err)
			return err;

		evsel->supported = true;
		/* For the file: see evsel__is_counter(). */
		evsel->core.attr.counter_read = 1;
		evsel->core.attr.read_interval = interval_ns;
	}
	return 0;
}
