// SPDX-License-Identifier: GPL-2.0
/* The arguments of --span-from, and the events that they mean. */
#include <errno.h>
#include <fnmatch.h>
#include <subcmd/parse-options.h>

#include "util/counters/read.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/marker/marker.h"
#include "util/tags/fields.h"
#include "util/text/escape.h"
#include "from-private.h"
#include "overlap.h"

#define MAX_LISTED	20

/* For NAME=BEGIN,END[,FAIL]. Free the rule's name afterwards, also after an error. */
int span_rule__init(struct span_rule *rule, const char *text)
{
	static const enum edge_role order[] = { EDGE__BEGIN, EDGE__END, EDGE__FAIL };
	char *rest = strdup(text);

	*rule = (struct span_rule) { .name = rest };
	if (!rest)
		return -ENOMEM;

	strsep(&rest, "=");
	for (size_t i = 0; rest && i < ARRAY_SIZE(order); i++) {
		rule->patterns[order[i]] = strsep(&rest, ",");
		if (!*rule->patterns[order[i]])
			return -EINVAL;
	}
	return *rule->name && rule->patterns[EDGE__END] && !rest ? 0 : -EINVAL;
}

int span_from__parse(const struct option *opt, const char *text, int unset)
{
	struct span_from *from = opt->value;
	struct span_rule rule;
	int err;

	if (unset) {
		from->nr = 0;
		return 0;
	}

	err = span_rule__init(&rule, text);
	free(rule.name);
	if (err) {
		pr_err("--span-from takes NAME=BEGIN,END or NAME=BEGIN,END,FAIL: '%s'\n", text);
		return err;
	}

	/* Each span would lie inside a copy of itself. */
	for (size_t i = 0; i < from->nr; i++) {
		if (!strcmp(from->rules[i], text))
			return 0;
	}
	if (from->nr == SPAN_MAX_RULES) {
		pr_err("--span-from can be given %d times.\n", SPAN_MAX_RULES);
		return -EINVAL;
	}
	from->rules[from->nr++] = text;
	return 0;
}

static bool matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

/*
 * The terms of an event need not be named, nor the group and modifiers of a tracepoint.
 * Merged events that overlap are all meant: each may have threads that the others lack.
 */
static bool evsel__is_meant(struct evsel *evsel, const char *pattern)
{
	const char *whole = evsel__name(evsel);
	char name[256], *colon;

	if (evsel__is_dummy_event(evsel) || evsel__is_counter(evsel))
		return false;

	scnprintf(name, sizeof(name), "%.*s", event_name__len_without_overlap(whole), whole);
	if (matches(pattern, whole) || matches(pattern, name))
		return true;

	*strchrnul(name, '/') = '\0';
	colon = strchr(name, ':');
	if (colon && evsel->core.attr.type == PERF_TYPE_TRACEPOINT) {
		*strchrnul(colon + 1, ':') = '\0';
		if (!fnmatch(pattern, colon + 1, 0))
			return true;
	}
	return !fnmatch(pattern, name, 0);
}

static bool has_role(struct evsel *evsel, const struct span_rule *rule, enum edge_role role)
{
	const char *pattern = rule->patterns[role], *end = rule->patterns[EDGE__END];

	if (!pattern || !evsel__is_meant(evsel, pattern))
		return false;

	/* 'f*' also means f__return. Only an event that is named twice ends and begins. */
	return role == EDGE__END || !evsel__is_meant(evsel, end) ||
	       (role == EDGE__BEGIN && !strcmp(pattern, end));
}

static int find_original(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	struct evsel *other;

	evlist__for_each_entry(evsel->evlist, other) {
		const struct perf_event_attr *its = &other->core.attr;

		if (its->type == attr->type && its->config == attr->config &&
		    its->config1 == attr->config1 && its->config2 == attr->config2)
			return other->core.idx;
	}
	return evsel->core.idx;
}

/* A pipe names its events late, but before their samples. Returns NULL without memory. */
const struct edge_source *span_pairs__source(struct span_pairs *pairs, struct evsel *evsel)
{
	struct edge_source *source;

	while (pairs->nr_sources <= (size_t)evsel->core.idx) {
		source = array_append(pairs->sources, pairs->nr_sources, pairs->alloc_sources);
		if (!source)
			return NULL;
		*source = (struct edge_source) {};
	}

	source = &pairs->sources[evsel->core.idx];
	if (source->known)
		return source;

	source->known = true;
	for (size_t i = 0; i < pairs->nr_rules; i++) {
		for (int role = 0; role < NR_RULE_ROLES; role++) {
			if (has_role(evsel, &pairs->rules[i], role))
				source->rules[role] |= 1ULL << i;
		}
	}
	if (edge_source__is_used(source))
		source->original = find_original(evsel);
	return source;
}

static int check_event(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (evsel__samples_markers(evsel)) {
		pr_err("--span-from cannot use '%s': markers make spans by themselves.\n",
		       evsel__name(evsel));
		return -EINVAL;
	}
	if (attr->freq || attr->sample_period != 1) {
		pr_err("--span-from needs every occurrence of '%s', but only some were recorded.\n"
		       "-F and -c apply to all events: use -e cpu-clock/freq=999/ instead.\n",
		       evsel__name(evsel));
		return -EINVAL;
	}
	return evsel__require_fields(evsel, PERF_SAMPLE_TID | PERF_SAMPLE_TIME, "--span-from") ?
	       -EINVAL : 0;
}

static void list_events(struct evlist *evlist)
{
	struct evsel *evsel;
	int nr = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_dummy_event(evsel) || evsel__is_counter(evsel))
			continue;
		if (nr++ == MAX_LISTED) {
			fputs("  and more, which perf evlist shows\n", stderr);
			break;
		}
		fputs("  ", stderr);
		fprintf_escaped(evsel__name(evsel), strlen(evsel__name(evsel)), stderr);
		fputc('\n', stderr);
	}
}

/* Says why it fails with -EINVAL. */
int span_pairs__check_events(struct span_pairs *pairs, struct evlist *evlist)
{
	u64 found[NR_RULE_ROLES] = {};
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct edge_source *source = span_pairs__source(pairs, evsel);

		if (!source)
			return -ENOMEM;
		if (edge_source__is_used(source) && check_event(evsel))
			return -EINVAL;
		for (int role = 0; role < NR_RULE_ROLES; role++)
			found[role] |= source->rules[role];
	}

	for (size_t i = 0; i < pairs->nr_rules; i++) {
		const struct span_rule *rule = &pairs->rules[i];

		for (int role = NR_RULE_ROLES; role--;) {
			if (!rule->patterns[role] || found[role] >> i & 1)
				continue;

			pr_err("--span-from %s: found no event for '%s'. The recording has:\n",
			       rule->name, rule->patterns[role]);
			list_events(evlist);
			return -EINVAL;
		}
	}
	return 0;
}
