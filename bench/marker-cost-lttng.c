// SPDX-License-Identifier: GPL-2.0
/* The LTTng-UST provider, which cannot share a file with <lttng/tracef.h>. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "marker-cost-lttng.h"
