/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTIL_SPAN_SPANS_H
#define __PERF_UTIL_SPAN_SPANS_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>
#include "util/hashmap.h"

struct marker;
struct perf_marker_span;

#define SPAN_MAX_DEPTH	128

/**
 * struct span_node - A name, below the names that it was nested in.
 * @parent: The root has none.
 * @child: The first child, in the order in which they first began.
 * @last_child: The last one.
 * @sibling: The parent's next child.
 * @idx: Its place in spans::nodes.
 * @depth: 0 for the root.
 * @async: Its spans have an id, and belong to no thread.
 * @path: Cached by span_node__path().
 * @name_len: The length of @name.
 * @name: Whatever bytes the program chose.
 */
struct span_node {
	struct span_node	*parent;
	struct span_node	*child;
	struct span_node	*last_child;
	struct span_node	*sibling;
	u32			idx;
	u32			depth;
	bool			async;
	char			*path;
	size_t			name_len;
	const char		*name;
};

/**
 * struct span - One time that a node was open.
 * @start: The time of its begin.
 * @end: The last moment at which it is known to have been open.
 * @node: Its name; NULL for the start of a task, which only has a @parent.
 * @parent: The index of the span around it, which is lower; or 0.
 * @pid: Its process.
 * @tid: The thread that began it.
 * @losses: spans::losses when it began.
 * @sequence: That of its begin.
 * @source: That of its struct perf_marker_span.
 * @flags: Those of its struct perf_marker_span.
 * @complete: Its end was seen, so its duration is known.
 * @selected: It is, or is inside, a span that the user's options choose.
 */
struct span {
	u64			start;
	u64			end;
	struct span_node	*node;
	u32			parent;
	u32			pid;
	u32			tid;
	u32			losses;
	u32			sequence;
	u16			source;
	u16			flags;
	bool			complete;
	bool			selected;
};

/* What was wrong with a recording's spans. */
enum span_flaw {
	SPAN_FLAW__NO_BEGIN,
	SPAN_FLAW__NO_END,
	SPAN_FLAW__INTERRUPTED,
	SPAN_FLAW__TOO_DEEP,
	SPAN_FLAW__MALFORMED,
	SPAN_FLAW__LOST,
	SPAN_FLAW__MAX,
};

/**
 * struct span_column - A counter in the table of spans.
 * @title: For the header.
 * @estimate: It is CPU-wide, so @values are only what it counted meanwhile.
 * @values: Indexed like spans::all, in the counter's unit; NAN where unknown.
 */
struct span_column {
	char	*title;
	bool	estimate;
	double	*values;
};

struct span_unended {
	u32	idx;
	u64	until;
};

/**
 * struct spans - All spans of a recording.
 * @all: In the order of their begins. Index 0 stands for no span.
 * @nr: The number in use.
 * @alloc: The number allocated.
 * @nodes: All nodes; the first is the root.
 * @nr_nodes: The number in use.
 * @alloc_nodes: The number allocated.
 * @unended: Spans that were open when their thread or the recording ended.
 * @nr_unended: The number in use.
 * @alloc_unended: The number allocated.
 * @node_map: Nodes by parent and name.
 * @threads: The state of each thread, by tid.
 * @open_async: Spans with an id that are open, by process and id.
 * @losses: How often markers are known to have gone missing so far.
 * @flaws: How many of each.
 * @columns: What the counters did in each span; see counters.c.
 * @nr_columns: Their number.
 */
struct spans {
	struct span		*all;
	size_t			nr, alloc;
	struct span_node	**nodes;
	size_t			nr_nodes, alloc_nodes;
	struct span_unended	*unended;
	size_t			nr_unended, alloc_unended;
	struct hashmap		node_map;
	struct hashmap		threads;
	struct hashmap		open_async;
	u32			losses;
	u64			flaws[SPAN_FLAW__MAX];
	struct span_column	*columns;
	size_t			nr_columns;
};

/* nodes.c */
int spans__init_nodes(struct spans *spans);
void spans__exit_nodes(struct spans *spans);
struct span_node *spans__findnew_node(struct spans *spans, struct span_node *parent,
				      const struct marker *marker);
const char *span_node__path(struct span_node *node);
struct span_node *span_node__next(const struct span_node *node);

/* spans.c. Add what happened in time order, and then finish. */
struct spans *spans__new(void);
void spans__delete(struct spans *spans);
int spans__add_marker(struct spans *spans, struct marker *marker, u32 pid, u32 tid, u64 time);
int spans__add_fork(struct spans *spans, u32 parent_tid, u32 tid, u64 time);
int spans__add_exit(struct spans *spans, u32 tid, u64 time);
void spans__add_loss(struct spans *spans, u64 records);
int spans__finish(struct spans *spans);
const struct span *spans__find(const struct spans *spans, u32 tid, u64 time);
u32 spans__find_begin(const struct spans *spans, u32 tid, u64 time,
		      const struct perf_marker_span *begin);
void spans__fprintf_flaws(const struct spans *spans, FILE *fp);

#endif /* __PERF_UTIL_SPAN_SPANS_H */
