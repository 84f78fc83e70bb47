// SPDX-License-Identifier: GPL-2.0
/* Working out the metrics that a recording has saved, with perf stat's evaluator. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/counters/meta.h"
#include "util/counters/metrics.h"
#include "util/counters/series.h"
#include "util/expr.h"
#include "util/metricgroup.h"

/* The evaluator recurses for each metric that a formula uses. */
#define MAX_REFS	256

/* Past the last one, there are only empty ones. */
static const char *next_string(const struct saved_metric *metric, const char *string)
{
	const char *end = metric->strings + metric->size;

	return string < end ? min(string + strlen(string) + 1, end) : end;
}

static int add_value(struct expr_parse_ctx *ctx, const char *id, double value, int instances)
{
	char *copy = strdup(id);

	return copy ? expr__add_id_val_source_count(ctx, copy, value, instances) : -1;
}

/* @counts has one for each row; NAN where there is none. The result is NAN too then. */
double saved_metric__evaluate(const struct saved_metric *metric,
			      const struct counter_series *series, const double *counts,
			      double seconds, const char **unit)
{
	const char *scale_unit = next_string(metric, metric->strings);
	const char *formula = next_string(metric, scale_unit), *pos = next_string(metric, formula);
	struct expr_parse_ctx *ctx = expr__ctx_new();
	double scale = strtod(scale_unit, (char **)unit), value;
	int err = ctx ? add_value(ctx, "duration_time", seconds, 1) : -1;

	for (size_t i = 0; !err && i < series->nr_rows; i++) {
		const struct counter_row *row = &series->rows[i];

		if (row->evsel->metric_id && !isnan(counts[i]))
			err = add_value(ctx, row->evsel->metric_id, counts[i], row->nr_instances);
	}

	for (int nr = 0; !err && *pos; nr++) {
		struct metric_ref ref = { pos, next_string(metric, pos) };

		err = nr < MAX_REFS ? expr__add_ref(ctx, &ref) : -1;
		pos = next_string(metric, ref.metric_expr);
	}

	if (err || expr__parse(&value, ctx, formula))
		value = NAN;
	expr__ctx_free(ctx);
	return *unit == scale_unit ? value : value * scale;
}
