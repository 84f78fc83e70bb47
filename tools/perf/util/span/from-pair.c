// SPDX-License-Identifier: GPL-2.0
/*
 * For --span-from: pairing each thread's edges, and putting the spans among its markers.
 *
 * A span is whole when it reaches its lane, and is never among the lane's open ones.
 * So a program's own ends and attributes mean what they would without it.
 */
#include <errno.h>
#include <linux/time64.h>

#include "from-private.h"

/* Between the stamps of two events that listen to the same thing, a host can stop its guest. */
#define MAX_SKEW	NSEC_PER_SEC

/* The flags of a STEP__PAIRED, whose key is an edge or, for a gap, the time of its end. */
enum { PAIRED__EDGE, PAIRED__GAP };

/**
 * struct pairing - Going through the edges of a thread.
 * @pairs: The recording's.
 * @feed: That which has its markers.
 * @last: The edge before the current one in this life of the thread, or NULL.
 * @begun: Some rule may have an open span.
 */
struct pairing {
	struct span_pairs	*pairs;
	u16			feed;
	const struct span_edge	*last;
	bool			begun;
};

static int edge__compare(const void *pa, const void *pb)
{
	const struct span_edge *a = pa, *b = pb;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time) ?:
	       COMPARE(a->sample, b->sample) ?: a->role - b->role ?: a->rule - b->rule;
}

static int interval__compare(const void *a, const void *b)
{
	return COMPARE(((const struct span_interval *)a)->from,
		       ((const struct span_interval *)b)->from);
}

static void join_cuts(struct span_intervals *cuts)
{
	struct span_interval *last = cuts->list;

	if (!cuts->nr)
		return;

	qsort(cuts->list, cuts->nr, sizeof(*cuts->list), interval__compare);
	for (size_t i = 1; i < cuts->nr; i++) {
		if (cuts->list[i].from <= last->to)
			last->to = max(last->to, cuts->list[i].to);
		else
			*++last = cuts->list[i];
	}
	cuts->nr = last + 1 - cuts->list;
}

/* The first moment from @time on at which an edge may have gone missing. */
static u64 cut_from(const struct span_intervals *cuts, u64 time)
{
	const struct span_feed feed = { .blind = cuts->list, .nr_blind = cuts->nr };

	return span_feed__blind_from(&feed, time);
}

static void forget_open(struct pairing *p)
{
	for (size_t i = 0; i < p->pairs->nr_rules; i++) {
		p->pairs->rules[i].open = NO_EDGE;
		p->pairs->rules[i].latest = NO_EDGE;
	}
	p->begun = false;
}

static int add_step(struct pairing *p, const struct span_edge *edge, u64 time, int what, u64 key)
{
	return span_store__add_step(p->pairs->store, edge->tid, &(struct span_step) {
		.kind = STEP__PAIRED, .flags = what, .key = key, .time = time, .pid = edge->pid,
		.feed = p->feed,
	});
}

/* If an end and the next begin may be missing before @time, no span can go on. */
static int pass_cuts(struct pairing *p, u64 time)
{
	u64 from = p->last ? cut_from(&p->pairs->cuts, p->last->time) : SPAN_FOREVER;

	if (from >= time)
		return 0;

	forget_open(p);
	/* After the step of the last edge, which is queued later. */
	from = max(from, p->last->time + 1);
	return add_step(p, p->last, min(from, time - 1), PAIRED__GAP, min(time, p->pairs->latest));
}

static void pair_edge(struct pairing *p, u32 idx)
{
	struct span_edge *edges = p->pairs->edges, *edge = &edges[idx];
	struct span_rule *rule = &p->pairs->rules[edge->rule];
	struct span_edge *open = rule->open == NO_EDGE ? NULL : &edges[rule->open];

	rule->seen[edge->role]++;
	if (edge->role == EDGE__BEGIN) {
		/* One that has failed could have got its end until now. */
		edge->outer = open && open->partner != NO_EDGE ? open->outer : rule->open;
		rule->open = idx;
		rule->latest = idx;
		p->begun = true;
		return;
	}

	if (open && (edge->role == EDGE__END || rule->latest == rule->open)) {
		rule->pairs += open->partner == NO_EDGE;
		open->partner = idx;
		edge->partner = rule->open;
		if (edge->role == EDGE__END)
			rule->open = open->outer;
	}
	rule->latest = NO_EDGE;
}

static bool values_differ(const struct span_pairs *pairs, const struct span_edge *a,
			  const struct span_edge *b)
{
	for (u32 i = 0; i < min(a->nr_values, b->nr_values); i++) {
		if (pairs->values[a->values + i].value != pairs->values[b->values + i].value)
			return true;
	}
	return false;
}

/*
 * An event may have been recorded twice, as when two wildcards mean it. Then each has one
 * sample of an occurrence, with the same fields. Filters can give each different ones.
 */
static bool take_as_copy(const struct pairing *p, const struct span_edge *edge)
{
	struct edge_source *sources = p->pairs->sources, *own = &sources[edge->source];
	const struct span_edge *last = p->last;

	if (!last || last->source == edge->source)
		return false;
	if (own->copied == last->sample)
		return own->copy == edge->sample;
	if (own->original != sources[last->source].original ||
	    edge->time - last->time >= MAX_SKEW || values_differ(p->pairs, last, edge))
		return false;

	own->copied = last->sample;
	own->copy = edge->sample;
	return true;
}

/* For the edges of one thread. A copy becomes an EDGE__FATE, which takes no step. */
static int pair_thread(struct pairing *p, u32 first, u32 end)
{
	int err = 0;

	forget_open(p);
	for (u32 i = first; !err && i < end; i++) {
		struct span_edge *edge = &p->pairs->edges[i];

		if (edge->role == EDGE__FATE) {
			err = p->begun ? pass_cuts(p, edge->time) : 0;
			forget_open(p);
			p->last = NULL;
		} else if (take_as_copy(p, edge)) {
			edge->role = EDGE__FATE;
		} else {
			err = pass_cuts(p, edge->time);
			pair_edge(p, i);
			p->last = edge;
		}
	}
	return err ?: p->begun ? pass_cuts(p, SPAN_FOREVER) : 0;
}

/* Of the spans that one sample begins, that which ends last is around the others. */
static int add_begins(struct pairing *p, u32 first, u32 end)
{
	const struct span_edge *edges = p->pairs->edges;
	u64 added = 0;
	int err = 0;

	for (u32 n = first; !err && n < end; n++) {
		u32 outermost = first;
		u64 latest = 0;

		for (u32 i = first; i < end; i++) {
			u32 partner = edges[i].partner;
			u64 time = partner == NO_EDGE ? SPAN_FOREVER : edges[partner].time;

			if (!(added >> (i - first) & 1) && time > latest) {
				outermost = i;
				latest = time;
			}
		}
		added |= 1ULL << (outermost - first);
		err = add_step(p, &edges[first], edges[first].time, PAIRED__EDGE, outermost);
	}
	return err;
}

static bool is_worth_a_step(const struct span_pairs *pairs, u32 idx)
{
	const struct span_edge *edge = &pairs->edges[idx];

	if (edge->partner != NO_EDGE)
		return pairs->edges[edge->partner].partner == idx;

	/* The first of an event that both ends and begins is no end without a begin. */
	return edge->role == EDGE__END &&
	       !(pairs->sources[edge->source].rules[EDGE__BEGIN] >> edge->rule & 1);
}

static int add_thread(struct pairing *p, u32 first, u32 end)
{
	const struct span_edge *edges = p->pairs->edges;
	int err = 0;

	for (u32 i = first, next; !err && i < end; i = next) {
		next = i + 1;
		if (edges[i].role == EDGE__BEGIN) {
			while (next < end && edges[next].sample == edges[i].sample)
				next++;
			err = add_begins(p, i, next);
		} else if (is_worth_a_step(p->pairs, i)) {
			err = add_step(p, &edges[i], edges[i].time, PAIRED__EDGE, i);
		}
	}
	return err;
}

static u16 feed_of_markers(struct span_store *store, u32 tid)
{
	const struct span_thread *thread = span_store__find_thread(store, tid);

	for (size_t i = 0; thread && i < thread->nr_steps; i++) {
		if (thread->steps[i].kind < STEP__FORK)
			return thread->steps[i].feed;
	}
	return 0;
}

int span_pairs__pair(struct span_pairs *pairs)
{
	struct span_store *store = pairs->store;
	int err = 0;

	store->pairs = pairs;
	join_cuts(&pairs->cuts);
	if (pairs->nr_edges)
		qsort(pairs->edges, pairs->nr_edges, sizeof(*pairs->edges), edge__compare);

	/* A span that hangs is known to have been open for as long as anything was recorded. */
	if (store->nr_feeds == 1)
		store->feeds->last_marker = max(store->feeds->last_marker, pairs->latest);

	for (u32 first = 0, end = 0; !err && first < pairs->nr_edges; first = end) {
		u32 tid = pairs->edges[first].tid;
		struct pairing p = { .pairs = pairs, .feed = feed_of_markers(store, tid) };

		while (end < pairs->nr_edges && pairs->edges[end].tid == tid)
			end++;
		err = pair_thread(&p, first, end) ?: add_thread(&p, first, end);
	}
	return err;
}

static int add_attribute(const struct span_pairs *pairs, struct span_lane *lane,
			 const struct edge_value *value)
{
	return span_lane__add_attribute(pairs->store, lane, lane->nr - 1, /*follows_begin=*/true,
					&(struct span_step) {
		.name = value->key, .flags = value->type, .key = value->value,
	});
}

static bool has_key(const struct span_pairs *pairs, const struct span_edge *edge, u32 key)
{
	for (u32 i = 0; i < edge->nr_values; i++) {
		if (pairs->values[edge->values + i].key == key)
			return true;
	}
	return false;
}

static int add_span(const struct span_pairs *pairs, struct span_lane *lane,
		    const struct span_edge *begin)
{
	const struct span_edge *end;
	int err = span_lane__append(lane, begin->time, pairs->rules[begin->rule].name_idx,
				    SPAN_KIND__STACKED, /*unnumbered=*/false);

	lane->ties = 0;
	lane->just_begun = false;
	lane->tangled |= pairs->may_cross;
	for (u32 i = 0; !err && i < begin->nr_values; i++)
		err = add_attribute(pairs, lane, &pairs->values[begin->values + i]);
	if (err || begin->partner == NO_EDGE)
		return err;

	end = &pairs->edges[begin->partner];
	lane->slots[lane->nr - 1].unfinished = false;
	err = span_slot__set_length(pairs->store, &lane->slots[lane->nr - 1],
				    end->time - begin->time);
	if (end->role == EDGE__FAIL)
		return err ?: add_attribute(pairs, lane, &(struct edge_value) {
			.key = pairs->failed_key, .type = SPAN_ATTRIBUTE__INTEGER, .value = 1,
		});

	for (u32 i = 0; !err && i < end->nr_values; i++) {
		if (!has_key(pairs, begin, pairs->values[end->values + i].key))
			err = add_attribute(pairs, lane, &pairs->values[end->values + i]);
	}
	return err;
}

/* For a STEP__PAIRED. */
int span_lane__take_paired(struct span_store *store, struct span_lane *lane,
			   const struct span_step *step)
{
	const struct span_edge *edge;

	if (step->flags == PAIRED__GAP)
		return span_lane__add_hole(lane, (struct span_hole) {
			.from = step->time, .to = max(step->key, step->time), .slot = lane->nr,
			.gap = true,
		});

	if (step->time != lane->last)
		lane->ties = 0;
	lane->last = step->time;
	/* It says nothing of whether a marker is missing. */
	if (!lane->sources[0])
		lane->last_sure = step->time;

	edge = &store->pairs->edges[step->key];
	if (edge->role == EDGE__BEGIN)
		return add_span(store->pairs, lane, edge);
	if (edge->partner == NO_EDGE)
		return span_lane__add_lone_end(lane, step->time);

	lane->ties += lane->ties < SLOT_MAX_TIES;
	return 0;
}
