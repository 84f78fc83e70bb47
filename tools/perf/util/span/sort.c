// SPDX-License-Identifier: GPL-2.0
/* perf report --sort span */
#include <string.h>
#include <linux/kernel.h>

#include "util/hist.h"
#include "util/sort.h"
#include "util/symbol_conf.h"
#include "view.h"

/* @keys is the argument of --sort or --fields, or NULL. */
bool sort_keys__name_span(const char *keys)
{
	while (keys && *keys) {
		size_t len = strcspn(keys, "+,{} ");

		/* A key can be cut short; "s" means another. */
		if (len >= 2 && !strncasecmp(keys, "span", len))
			return true;
		keys += len ?: 1;
	}
	return false;
}

static int64_t sort__span_cmp(struct hist_entry *left, struct hist_entry *right)
{
	if (left->span == right->span)
		return 0;
	if (!left->span || !right->span)
		return left->span ? 1 : -1;
	return strcmp(right->span, left->span);
}

static int hist_entry__span_snprintf(struct hist_entry *he, char *bf, size_t size,
				     unsigned int width)
{
	const char *separator = symbol_conf.field_sep;
	int len = scnprintf(bf, size, "%-*.*s", width, width, he->span ?: "[none]");

	/* As for the other columns. */
	for (char *pos = bf; separator && *separator && (pos = strchr(pos, *separator)); pos++)
		*pos = '.';
	return len;
}

struct sort_entry sort_span = {
	.se_header	= "Span",
	.se_cmp		= sort__span_cmp,
	.se_snprintf	= hist_entry__span_snprintf,
	.se_width_idx	= HISTC_SPAN,
};
