// SPDX-License-Identifier: GPL-2.0
/* The Counters section of perf report: a total and a rate for each counter. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "perf.h"
#include "util/counters/summary.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/thread.h"
#include "util/time-utils.h"
#include "util/units.h"
#include "util/util.h"

/* Descriptors are enabled one by one, so their times never quite agree. */
#define MULTIPLEXED_BELOW	0.99

struct counter_row {
	struct evsel *evsel;
	struct counter_values sum;
	u64 reads;
	u64 lost;
	bool has_total;
	bool filtered;
	DECLARE_BITMAP(cpus, MAX_NR_CPUS);
};

static struct counter_row *findnew_row(struct counter_summary *summary, struct evsel *evsel)
{
	size_t idx = evsel->core.idx;

	if (realloc_array_as_needed(summary->rows, summary->nr_rows, idx, NULL))
		return NULL;

	summary->rows[idx].evsel = evsel;
	return &summary->rows[idx];
}

static bool is_filtered(const struct counter_summary *summary, const struct perf_sample *sample,
			struct machine *machine)
{
	struct thread *thread;
	bool filtered;

	if (perf_time__ranges_skip_sample(summary->ranges, summary->nr_ranges, sample->time))
		return true;

	if (summary->cpus && sample->cpu != (u32)-1 && !test_bit(sample->cpu, summary->cpus))
		return true;

	thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	filtered = thread && thread__is_filtered(thread);
	thread__put(thread);
	return filtered;
}

static int add_delta(const struct counter_delta *delta, struct perf_sample *sample,
		     struct machine *machine, void *arg)
{
	struct counter_summary *summary = arg;
	struct counter_row *row = findnew_row(summary, delta->evsel);

	if (!row)
		return -ENOMEM;

	row->has_total |= delta->total;
	row->lost += delta->lost;
	if (is_filtered(summary, sample, machine)) {
		row->filtered = true;
		return 0;
	}

	counter_values__add(&row->sum, &delta->increase);
	row->reads += !delta->total;
	if (delta->cpu >= 0)
		__set_bit(delta->cpu, row->cpus);
	return 0;
}

int counter_summary__add(struct counter_summary *summary, const union perf_event *event,
			 const struct perf_sample *sample, struct evsel *leader,
			 struct machine *machine)
{
	return counter_deltas__process(&summary->deltas, event, sample, leader, machine,
				       add_delta, summary);
}

/*
 * Once all records are processed, take the counters out of @evlist, so that
 * no histogram, menu or group column shows them as events without samples.
 */
int counter_summary__take_counters(struct counter_summary *summary, struct evlist *evlist)
{
	struct evsel *evsel, *next;
	int idx = 0;

	evlist__for_each_entry_safe(evlist, next, evsel) {
		struct evsel *leader = evsel__leader(evsel);

		if (!evsel__is_counter(evsel)) {
			evsel->core.idx = idx++;
			continue;
		}

		if (!summary->counters)
			summary->counters = evlist__new();
		if (!summary->counters || !findnew_row(summary, evsel))
			return -ENOMEM;

		/* --group puts all events under the first. */
		if (!evsel__is_counter(leader))
			evsel__remove_from_group(evsel, leader);

		evlist__remove(evlist, evsel);
		evlist__add(summary->counters, evsel);
	}
	return 0;
}

static int row__nr_cpus(const struct counter_row *row)
{
	return bitmap_weight(row->cpus, MAX_NR_CPUS) ?: 1;
}

/* Tasks add up their time on the CPUs, whereas CPUs count side by side. */
static double row__seconds(const struct counter_row *row)
{
	double seconds = (double)row->sum.running / NSEC_PER_SEC;

	return counter__follows_tasks(row->evsel) ? seconds : seconds / row__nr_cpus(row);
}

/* The part of its enabled time for which the counter had the PMU; 1 if unknown. */
static double row__running_share(const struct counter_row *row)
{
	double enabled = row->sum.enabled;

	/*
	 * A task has an event for each CPU. All are enabled wherever it runs,
	 * and only the totals have that time from every one of them.
	 */
	if (counter__follows_tasks(row->evsel)) {
		if (!row->has_total || row->filtered)
			return 1;
		enabled /= row__nr_cpus(row);
	}
	return enabled > 0 ? row->sum.running / enabled : 1;
}

static void row__fprintf(const struct counter_row *row, int name_width, FILE *fp)
{
	const char *unit = row->evsel->unit ?: "";
	double value = row->sum.count * row->evsel->scale;
	double seconds = row__seconds(row), share = row__running_share(row);
	char total[64], rate[64] = "-";

	if (row->evsel->scale == 1)
		scnprintf(total, sizeof(total), "%" PRIu64 "%s%s", row->sum.count,
			  *unit ? " " : "", unit);
	else
		scnprintf(total, sizeof(total), "%.2f%s%s", value, *unit ? " " : "", unit);

	if (seconds > 0 && *unit) {
		scnprintf(rate, sizeof(rate), "%.2f %s/s", value / seconds, unit);
	} else if (seconds > 0) {
		char prefix;
		double scaled = convert_unit_double(value / seconds, &prefix);

		scnprintf(rate, sizeof(rate), "%.2f %c/s", scaled, prefix);
	}

	fprintf(fp, "  %-*s  %18s  %16s  %7" PRIu64 "  %.3f s %s", name_width,
		evsel__name(row->evsel), total, rate, row->reads, seconds,
		counter__follows_tasks(row->evsel) ? "of task time" : "elapsed");

	if (share < MULTIPLEXED_BELOW)
		fprintf(fp, "  (counted %.2f%% of the time)", 100 * share);
	if (row->lost)
		fprintf(fp, "  (%" PRIu64 " reads lost)", row->lost);
	if (row->filtered)
		fputs("  (filtered)", fp);
	if (!row->has_total)
		fputs("  (no final total)", fp);
	fputc('\n', fp);
}

void counter_summary__fprintf(const struct counter_summary *summary, FILE *fp)
{
	int name_width = strlen("Event");
	struct evsel *evsel;

	if (!summary->counters)
		return;

	evlist__for_each_entry(summary->counters, evsel)
		name_width = max(name_width, (int)strlen(evsel__name(evsel)));

	/* Even with --quiet, or the rows would pass for part of a histogram. */
	fputs("# Counters\n", fp);
	if (!quiet)
		fprintf(fp, "#\n# %-*s  %18s  %16s  %7s  %s\n#\n", name_width,
			"Event", "Total", "Rate", "Reads", "Over");

	for (size_t i = 0; i < summary->nr_rows; i++) {
		if (summary->rows[i].evsel)
			row__fprintf(&summary->rows[i], name_width, fp);
	}
	fputs("\n\n", fp);
}

void counter_summary__exit(struct counter_summary *summary)
{
	counter_deltas__exit(&summary->deltas);
	evlist__delete(summary->counters);
	free(summary->rows);
	memset(summary, 0, sizeof(*summary));
}
