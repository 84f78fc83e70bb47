/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_METRICS_H
#define __PERF_COUNTERS_METRICS_H

struct counter_series;
struct saved_metric;

double saved_metric__evaluate(const struct saved_metric *metric,
			      const struct counter_series *series, const double *counts,
			      double seconds, const char **unit);

#endif /* __PERF_COUNTERS_METRICS_H */
