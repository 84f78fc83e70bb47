/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The inside of --span-from. from-rules.c says what each event does, from-scan.c keeps
 * its samples as edges, and from-pair.c pairs those and gives the store whole spans.
 *
 * Unlike markers, events have no numbers that would show a loss, and the kernel tells
 * of one only when it is over. So nothing is paired until the whole recording is read.
 */
#ifndef __PERF_SPAN_FROM_PRIVATE_H
#define __PERF_SPAN_FROM_PRIVATE_H

#include "from.h"
#include "private.h"
#include "rings.h"

struct evlist;

/* In the order in which one sample takes them. */
enum edge_role {
	EDGE__END,
	EDGE__FAIL,
	EDGE__BEGIN,
	NR_RULE_ROLES,
	/* A fork, exec or exit: no span goes on beyond it. */
	EDGE__FATE = NR_RULE_ROLES,
};

#define NO_EDGE		UINT_MAX

/**
 * struct span_rule - An argument of --span-from.
 * @name: That of its spans. The patterns lie in the same allocation.
 * @patterns: By role: the names of its events, or NULL.
 * @name_idx: @name in the store.
 * @seen: By role: the number of edges.
 * @pairs: The number of spans with an end.
 * @open: While a thread is paired: its innermost begin that waits for an end, or NO_EDGE.
 * @latest: Likewise: its last begin, if nothing else of the rule has followed.
 */
struct span_rule {
	char		*name;
	const char	*patterns[NR_RULE_ROLES];
	u32		name_idx;
	u64		seen[NR_RULE_ROLES];
	u64		pairs;
	u32		open;
	u32		latest;
};

/**
 * struct edge_source - An event.
 * @known: The rest has been filled in.
 * @rules: By role: a bit for each rule in which it has that.
 * @original: The idx of the first event that listens to the same thing.
 * @copy: While edges are paired: its last sample that has repeated another event's.
 * @copied: That other sample.
 */
struct edge_source {
	bool	known;
	u64	rules[NR_RULE_ROLES];
	int	original;
	u32	copy;
	u32	copied;
};

/**
 * struct span_edge - What one sample does for one rule.
 * @time: When.
 * @pid: Its process.
 * @tid: Its thread.
 * @sample: Its number in the file.
 * @source: The idx of its event.
 * @values: The index of its first field in span_pairs::values.
 * @partner: For a begin, its end; for an end, its begin; or NO_EDGE.
 * @outer: For a begin, what span_rule::open was before.
 * @nr_values: The number of its fields.
 * @rule: An index.
 * @role: An enum edge_role.
 */
struct span_edge {
	u64	time;
	u32	pid;
	u32	tid;
	u32	sample;
	u32	source;
	u32	values;
	u32	partner;
	u32	outer;
	u16	nr_values;
	u8	rule;
	u8	role;
};

/* A field. Its @key is a name in the store, and so is the @value of a text. */
struct edge_value {
	u64				value;
	u32				key;
	enum span_attribute_type	type;
};

struct span_intervals {
	struct span_interval	*list;
	size_t			nr, alloc;
};

/**
 * struct span_pairs - The state of --span-from for one recording.
 * @store: Gets the spans.
 * @rules: In the order of the options.
 * @sources: By an evsel's idx.
 * @edges: In the order of the file, and at the end by thread and time.
 * @values: The fields of all edges.
 * @nr_samples: The number of those that have made edges.
 * @no_thread: The number of those that could not, for want of a thread.
 * @failed_key: The name of the attribute that EDGE__FAIL gives.
 * @latest: The time of the last record.
 * @rings: When each has lost records.
 * @losses: When any event may have lost some.
 * @own_totals: How many the events of the rules have lost.
 * @tail: When a loss of theirs may have begun that has not ended.
 * @paused: When the recording was paused, or 0.
 * @cuts: When edges may be missing. At the end, in order and disjoint.
 * @may_cross: Spans of several kinds can be on one thread.
 *
 * Each array comes with the number in use, and the number allocated.
 */
struct span_pairs {
	struct span_store	*store;
	struct span_rule	rules[SPAN_MAX_RULES];
	size_t			nr_rules;
	struct edge_source	*sources;
	size_t			nr_sources, alloc_sources;
	struct span_edge	*edges;
	size_t			nr_edges, alloc_edges;
	struct edge_value	*values;
	size_t			nr_values, alloc_values;
	u32			nr_samples;
	u64			no_thread;
	u32			failed_key;
	u64			latest;
	struct span_rings	rings;
	struct span_intervals	losses;
	u64			own_totals;
	u64			tail;
	u64			paused;
	struct span_intervals	cuts;
	bool			may_cross;
};

static inline bool edge_source__is_used(const struct edge_source *source)
{
	return source->rules[EDGE__BEGIN] | source->rules[EDGE__END] | source->rules[EDGE__FAIL];
}

/* from-rules.c */
int span_rule__init(struct span_rule *rule, const char *text);
const struct edge_source *span_pairs__source(struct span_pairs *pairs, struct evsel *evsel);
int span_pairs__check_events(struct span_pairs *pairs, struct evlist *evlist);

/* from-fields.c */
int span_pairs__add_values(struct span_pairs *pairs, struct evsel *evsel,
			   const struct perf_record_fields *fields);

/* from-pair.c */
int span_pairs__pair(struct span_pairs *pairs);

#endif /* __PERF_SPAN_FROM_PRIVATE_H */
