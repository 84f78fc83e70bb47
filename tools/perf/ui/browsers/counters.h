/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UI_BROWSERS_COUNTERS_H
#define __PERF_UI_BROWSERS_COUNTERS_H

#include <stdbool.h>
#include <linux/compiler.h>

struct counter_series;

#ifdef HAVE_SLANG_SUPPORT
void tui__offer_counters(const struct counter_series *series, const char **time_str);
bool tui__counters_window(void);
#else
static inline void tui__offer_counters(const struct counter_series *series __maybe_unused,
				       const char **time_str __maybe_unused)
{
}

static inline bool tui__counters_window(void)
{
	return false;
}
#endif

#endif /* __PERF_UI_BROWSERS_COUNTERS_H */
