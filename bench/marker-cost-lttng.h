/* SPDX-License-Identifier: GPL-2.0 */
/* The LTTng-UST tracepoint of marker-cost.c. LTTng reads this file many times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "marker-cost-lttng.h"

#if !defined(MARKER_COST_LTTNG_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define MARKER_COST_LTTNG_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(bench, message, LTTNG_UST_TP_ARGS(const char *, text),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_array_text(char, text, text, 32)))

#endif

#include <lttng/tracepoint-event.h>
