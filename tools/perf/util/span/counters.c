// SPDX-License-Identifier: GPL-2.0
/* A column of the table for each counter: a task's as the mean per span, and a CPU's as a rate. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/text/escape.h"
#include "counters.h"
#include "figures.h"
#include "select.h"

/* A mean that could be further off than this is not shown. */
#define MAX_ERROR_PERCENT	5

/* What a counter has counted by a time, from the ends of its intervals. */
struct progress {
	u64	time;
	double	count;
};

struct estimate {
	const unsigned long	*among;
	struct progress		*progress;
	size_t			nr;
	double			*counts;
	u64			*times;
};

static double counted_by(const struct progress *progress, size_t nr, u64 time)
{
	size_t low = 0, high = nr - 1;

	if (time < progress[low].time || time > progress[high].time)
		return NAN;

	while (high - low > 1) {
		size_t mid = low + (high - low) / 2;

		if (progress[mid].time <= time)
			low = mid;
		else
			high = mid;
	}
	return progress[low].count + (progress[high].count - progress[low].count) *
	       (time - progress[low].time) / (progress[high].time - progress[low].time);
}

static int estimate_span(const struct span *span, const struct span *parent __maybe_unused,
			 void *arg)
{
	struct estimate *e = arg;
	double count = counted_by(e->progress, e->nr, span->end) -
		       counted_by(e->progress, e->nr, span->start);

	if (!isnan(count) && span__is_among(span, e->among)) {
		e->counts[span->row] += count;
		e->times[span->row] += span->end - span->start;
	}
	return 0;
}

static int estimate_rates(const struct counter_series *series, const struct counter_row *row,
			  const struct span_figures *figures, double *rates)
{
	u32 nr_rows = span_store__nr_rows(figures->store);
	struct estimate e = {
		.among = figures->selection->counted,
		.progress = calloc(series->nr_points + 1, sizeof(*e.progress)),
		.nr = 1,
		.counts = rates,
		.times = calloc(nr_rows, sizeof(*e.times)),
	};
	int err = -ENOMEM;

	if (!e.progress || !e.times)
		goto out;

	e.progress[0].time = row->first;
	for (size_t n = 0; n < series->nr_points; n++) {
		const struct counter_point *point = &series->points[n];

		if (&series->rows[point->row] != row)
			continue;
		e.progress[e.nr].time = min(point->end, row->last);
		e.progress[e.nr].count = e.progress[e.nr - 1].count +
					 point->count * row->evsel->scale;
		e.nr++;
	}

	err = row->evsel->snapshot ? 0 : span_store__for_each(figures->store, estimate_span, &e);
	for (u32 i = 0; i < nr_rows; i++)
		rates[i] = e.times[i] ? rates[i] * NSEC_PER_SEC / e.times[i] : NAN;
out:
	free(e.progress);
	free(e.times);
	return err;
}

static double mean_of(struct span_counters *counters, const struct span_figures *figures, u32 idx,
		      const struct span_count *count)
{
	const struct span_row *row = span_store__row(figures->store, idx);
	u32 nr = figures->sums[idx].count;

	if (counters->listed_only && !row->own_variant)
		return NAN;

	/* No thread is known to work for these. */
	if (!nr || (row->has_ids && !row->entered) || row->interleaved)
		return NAN;

	/* The truth is between the sure count and that with all of the rest. */
	if (!row->lossy &&
	    100 * (count->maybe / 2 + count->missed) <= MAX_ERROR_PERCENT * count->sure)
		return (count->sure + count->maybe / 2) / nr;

	counters->withheld++;
	counters->causes |= row->lossy ? 1 << COUNT_DOUBT__LOST : count->causes;
	return NAN;
}

static int find_means(struct span_counters *counters, u32 column, struct span_store *store,
		      const struct span_figures *figures)
{
	struct span_count *by_row = calloc(span_store__nr_rows(store), sizeof(*by_row));
	double scale = counters->series.rows[column].evsel->scale;
	int err = -ENOMEM;

	if (by_row)
		err = span_counts__share(&counters->counts, &counters->series, column, store,
					 figures->selection->counted, by_row);
	for (u32 i = 0; !err && i < span_store__nr_rows(store); i++)
		counters->columns[column].values[i] =
			scale * mean_of(counters, figures, i, &by_row[i]);

	free(by_row);
	return err;
}

static int make_column(struct span_counters *counters, u32 idx, struct span_store *store,
		       const struct span_figures *figures)
{
	const struct counter_row *row = &counters->series.rows[idx];
	struct span_column *column = &counters->columns[idx];
	const char *unit = row->evsel->unit ?: "";
	char title[256];

	column->estimate = !counter__follows_tasks(row->evsel);
	scnprintf(title, sizeof(title), "%s%s%s%s", row->name,
		  *unit || column->estimate ? " " : "", unit,
		  column->estimate ? "/s (estimate)" : counters->by_timer ? " (estimate)" : "");
	column->title = strdup_escaped(title, strlen(title));
	column->values = calloc(span_store__nr_rows(store), sizeof(*column->values));
	if (!column->title || !column->values)
		return -ENOMEM;

	if (column->estimate)
		return estimate_rates(&counters->series, row, figures, column->values);
	return find_means(counters, idx, store, figures);
}

/* The series and the counts are finished. */
int span_counters__make_columns(struct span_counters *counters, struct span_store *store,
				const struct span_figures *figures)
{
	int err = 0;

	counters->columns = calloc(counters->series.nr_rows + 1, sizeof(*counters->columns));
	if (!counters->columns)
		return -ENOMEM;

	counters->nr_columns = counters->series.nr_rows;
	for (size_t i = 0; !err && i < counters->nr_columns; i++)
		err = make_column(counters, i, store, figures);
	return err;
}

void span_counters__fprintf_withheld(const struct span_counters *counters, FILE *fp)
{
	static const char * const advice[COUNT_DOUBT__NR] = {
		[COUNT_DOUBT__MIGRATED] =
			"Threads changed CPU unseen: pin them, or record with perf_event_paranoid=1.",
		[COUNT_DOUBT__UNREAD] =
			"Markers in shared memory have no reads: shorten -I, or use the kernel's.",
		[COUNT_DOUBT__MULTIPLEXED] =
			"The counter was off its PMU: count fewer events, or use one type of core.",
		[COUNT_DOUBT__UNWATCHED] =
			"Some threads were not counted: give 'stat' the target of the recording.",
		[COUNT_DOUBT__LOST] =
			"Markers are missing: record with a larger -m, and without a pause.",
	};

	if (!counters->withheld)
		return;

	fprintf(fp,
		"Warning: %" PRIu64
		" means of counters could be over %d%% off, and are not shown.\n",
		counters->withheld, MAX_ERROR_PERCENT);
	for (int cause = 0; cause < COUNT_DOUBT__NR; cause++) {
		if (!(counters->causes & 1 << cause))
			continue;
		if (counters->by_timer && cause == COUNT_DOUBT__UNWATCHED)
			fputs("A kernel without counter reads gives no count by thread.\n", fp);
		else
			fprintf(fp, "%s\n", advice[cause]);
	}
}

void span_counters__free_columns(struct span_counters *counters)
{
	for (size_t i = 0; i < counters->nr_columns; i++) {
		free(counters->columns[i].title);
		free(counters->columns[i].values);
	}
	zfree(&counters->columns);
	counters->nr_columns = 0;
}

void span_counters__exit(struct span_counters *counters)
{
	span_counters__free_columns(counters);
	span_counts__exit(&counters->counts);
	counter_series__exit(&counters->series);
}
