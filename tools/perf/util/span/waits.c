// SPDX-License-Identifier: GPL-2.0
/*
 * Turning a thread's switches into waits, and sharing a span's time among the states.
 *
 * Waits go by tid and not by life: they matter only where a span of that life lies.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>

#include "util/text/escape.h"
#include "private.h"
#include "waits.h"

/* Spans come in the order of their begins, so the next wait is seldom further on than this. */
#define HINT_REACH	4

int span_store__add_turn(struct span_store *store, u32 tid, u64 time, enum span_turn_kind kind,
			 u32 waker)
{
	struct span_thread *thread = span_store__findnew_thread(store, tid);
	struct span_turn *turn;

	turn = thread ? array_append(thread->turns, thread->nr_turns, thread->alloc_turns) : NULL;
	if (!turn)
		return -ENOMEM;

	*turn = (struct span_turn) { time, waker, kind };
	store->has_switches |= kind == SPAN_TURN__IN;
	store->has_wakeups |= kind == SPAN_TURN__WOKEN;
	return 0;
}

static int turn__compare(const void *pa, const void *pb)
{
	const struct span_turn *a = pa, *b = pb;

	return COMPARE(a->time, b->time) ?: COMPARE(a->kind, b->kind);
}

/*
 * The thread was running at @time, with no switch in. If that can have gone missing, @wait
 * is known to have lasted only until then. The spans of that while are marked as doubtful.
 */
static bool cut_short(const struct span_store *store, struct span_wait *wait, u64 time)
{
	u64 blind = SPAN_FOREVER;

	for (size_t i = 0; i < store->nr_feeds; i++)
		blind = min(blind, span_feed__blind_from(&store->feeds[i], wait->from));
	if (blind >= time)
		return false;

	wait->to = blind;
	wait->woken = min(wait->woken, blind);
	return true;
}

/* Two events can tell of one switch, so a turn that changes nothing is passed over. */
static int find_waits(const struct span_store *store, struct span_thread *thread)
{
	struct span_wait *wait = NULL;
	bool sorted = true, io = false;
	size_t alloc = 0;

	for (size_t i = 1; i < thread->nr_turns; i++)
		sorted &= thread->turns[i - 1].time <= thread->turns[i].time;
	if (!sorted)
		qsort(thread->turns, thread->nr_turns, sizeof(*thread->turns), turn__compare);

	for (const struct span_turn *turn = thread->turns; thread->nr_turns--; turn++) {
		if (wait && turn->kind < SPAN_TURN__WOKEN && cut_short(store, wait, turn->time))
			wait = NULL;

		if (turn->kind == SPAN_TURN__IO) {
			io = !wait;
		} else if (turn->kind == SPAN_TURN__WOKEN) {
			if (wait && wait->woken == SPAN_FOREVER) {
				wait->woken = turn->time;
				wait->waker = turn->waker;
			}
		} else if (turn->kind == SPAN_TURN__IN) {
			if (wait) {
				wait->to = turn->time;
				wait->woken = min(wait->woken, turn->time);
			}
			wait = NULL;
			io = false;
		} else if (!wait) {
			bool preempted = turn->kind == SPAN_TURN__PREEMPTED;

			wait = array_append(thread->waits, thread->nr_waits, alloc);
			if (!wait)
				return -ENOMEM;
			*wait = (struct span_wait) {
				.from = turn->time, .woken = preempted ? turn->time : SPAN_FOREVER,
				.to = SPAN_FOREVER, .preempted = preempted, .io = io && !preempted,
			};
		}
	}
	if (wait)
		cut_short(store, wait, max(thread->done, thread->alive));

	thread->nr_turns = 0;
	zfree(&thread->turns);
	return 0;
}

int span_store__find_waits(struct span_store *store)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&store->threads), entry, bucket) {
		if (find_waits(store, entry->pvalue))
			return -ENOMEM;
	}
	return 0;
}

bool span_store__has_switches(const struct span_store *store)
{
	return store->has_switches;
}

bool span_store__has_wakeups(const struct span_store *store)
{
	return store->has_wakeups;
}

/* A bit for each state that the recording can tell from the others. */
u32 span_store__states_shown(const struct span_store *store)
{
	if (!store->has_switches)
		return 0;

	return 1 << SPAN_STATE__RUNNING | 1 << SPAN_STATE__RUNNABLE | 1 << SPAN_STATE__BLOCKED |
	       store->has_visits << SPAN_STATE__IDLE | store->has_wakeups << SPAN_STATE__WOKEN |
	       store->has_wakeups << SPAN_STATE__IO;
}

/* The number of the thread's waits that were over by @time. */
static size_t over_by(struct span_thread *thread, u64 time)
{
	size_t low = 0, high = thread->nr_waits;

	if (!thread->wait_hint || thread->waits[thread->wait_hint - 1].to <= time) {
		size_t reach = min(thread->wait_hint + HINT_REACH, high);

		for (low = thread->wait_hint; low < reach && thread->waits[low].to <= time; low++)
			;
		if (low < reach)
			high = low;
	}

	while (low < high) {
		size_t mid = low + (high - low) / 2;

		if (thread->waits[mid].to <= time)
			low = mid + 1;
		else
			high = mid;
	}
	thread->wait_hint = low;
	return low;
}

/* The one that the thread is in at @time, or else its next; or NULL. */
struct span_wait *span_store__next_wait(struct span_store *store, u32 tid, u64 time)
{
	struct span_thread *thread = span_store__find_thread(store, tid);
	size_t idx = thread ? over_by(thread, time) : 0;

	return thread && idx < thread->nr_waits ? &thread->waits[idx] : NULL;
}

static u64 overlap(u64 from, u64 to, u64 other_from, u64 other_to)
{
	from = max(from, other_from);
	to = min(to, other_to);
	return to > from ? to - from : 0;
}

/* Adds the part of @wait between these times to @states, and takes it from the running time. */
void span_wait__share(const struct span_wait *wait, u64 from, u64 to, struct span_states *states)
{
	u64 blocked = overlap(wait->from, wait->woken, from, to);
	u64 runnable = overlap(wait->woken, wait->to, from, to);

	states->ns[SPAN_STATE__RUNNING] -= blocked + runnable;
	states->ns[SPAN_STATE__RUNNABLE] += runnable;
	states->ns[SPAN_STATE__BLOCKED] += blocked;
	states->ns[SPAN_STATE__WOKEN] += wait->preempted ? 0 : runnable;
	states->ns[SPAN_STATE__IO] += wait->io ? blocked : 0;
	if (blocked > states->longest_ns) {
		states->longest = wait;
		states->longest_ns = blocked;
	}
}

static void share_thread(struct span_thread *thread, u64 from, u64 to, struct span_states *states)
{
	size_t i = over_by(thread, from);

	states->ns[SPAN_STATE__RUNNING] += to - from;
	for (; i < thread->nr_waits && thread->waits[i].from < to; i++)
		span_wait__share(&thread->waits[i], from, to, states);
}

/* A thread may well never have left the CPU. But of a merged file, only a part may tell. */
static bool knows_waits(const struct span_store *store, const struct span_lane *lane)
{
	return store->feeds[lane->feed].has_switches || lane->life->thread->nr_waits ||
	       (store->has_switches && store->nr_feeds == 1);
}

static void share_lane(const struct span_store *store, const struct span_lane *lane, u64 from,
		       u64 to, struct span_states *states)
{
	const struct span_feed *feed = &store->feeds[lane->feed];

	share_thread(lane->life->thread, from, to, states);
	states->doubtful |= feed->nr_blind && span_feed__blind_from(feed, from) < to;
}

/* Adds the time in which no thread had entered @span, and with @work that of those which had. */
static void share_stints(const struct span_store *store, const struct span *span, bool work,
			 struct span_states *states)
{
	const struct span_stint *stint = span_store__stints(store, span->number);
	u64 busy_until = span->start;

	for (; stint < store->stints + store->nr_stints && stint->number == span->number; stint++) {
		if (work)
			share_lane(store, stint->lane, stint->from, stint->to, states);
		states->ns[SPAN_STATE__IDLE] += max(stint->from, busy_until) - busy_until;
		busy_until = max(busy_until, stint->to);
	}
	states->ns[SPAN_STATE__IDLE] += span->end - busy_until;
}

/* Adds the time of @span to @states. Returns false if it is not known how that was spent. */
bool span_store__states(const struct span_store *store, const struct span *span,
			struct span_states *states)
{
	if (span->kind == SPAN_KIND__INTERLEAVED || !knows_waits(store, span->lane))
		return false;

	if (span->kind != SPAN_KIND__ID)
		share_lane(store, span->lane, span->start, span->end, states);
	else if (store->nodes[span->row].row.entered)
		share_stints(store, span, /*work=*/true, states);
	else
		return false;
	return true;
}

static bool is_among(const struct span_store *store, struct span_lane *lane, u32 slot,
		     const unsigned long *among)
{
	struct span target;

	if (!among)
		return true;
	if (!lane->slots[slot].visit)
		return test_bit(lane->base + slot + 1, among);
	return span_lane__visited(store, lane, slot, &target) && test_bit(target.number, among);
}

static void share_own(const struct span_store *store, struct span_lane *lane, u32 slot,
		      const unsigned long *among, struct span_states *by_row)
{
	bool counts = is_among(store, lane, slot, among);
	u32 outer = lane->around[slot];
	bool outer_counts = outer && is_among(store, lane, outer - 1, among);
	struct span_states states = {};
	struct span span;

	if (!counts && !outer_counts)
		return;

	span_lane__get(store, lane, slot, &span);
	if (span.kind == SPAN_KIND__ID && counts && (among || store->nodes[span.row].row.entered))
		share_stints(store, &span, /*work=*/false, &by_row[span.row]);
	if (span.kind != SPAN_KIND__STACKED || !span.row)
		return;

	share_lane(store, lane, span.start, span.end, &states);
	for (int state = 0; state < SPAN_STATE__NR; state++) {
		if (counts)
			by_row[span.row].ns[state] += states.ns[state];
		if (outer_counts)
			by_row[lane->slots[outer - 1].row].ns[state] -= states.ns[state];
	}
}

/* Gives @fn each row of @lane that has time in @by_row, and clears that. */
static int hand_over(const struct span_store *store, struct span_lane *lane,
		     const unsigned long *among, struct span_states *by_row, span_own_fn fn,
		     void *arg)
{
	static const u64 none[SPAN_STATE__NR];
	int err = 0;

	for (u32 slot = 0; !err && slot < lane->nr; slot++) {
		struct span_states *own = &by_row[lane->slots[slot].row];
		struct span first;

		if (!memcmp(own->ns, none, sizeof(none)) || !is_among(store, lane, slot, among))
			continue;

		/* A span can outlast a visit that had no end. */
		for (int state = 0; state < SPAN_STATE__NR; state++)
			own->ns[state] = max_t(s64, own->ns[state], 0);

		span_lane__get(store, lane, slot, &first);
		err = first.row ? fn(&first, own, arg) : 0;
		*own = (struct span_states) {};
	}
	return err;
}

/*
 * For each row and thread, the time in which a span of that row, @among those of the bitmap,
 * was the thread's innermost, or idle. That is what their samples stand for. @fn also gets the
 * first such span, and can be called more than once for a pair. This needs the index.
 */
int span_store__list_own(const struct span_store *store, const unsigned long *among,
			 span_own_fn fn, void *arg)
{
	struct span_states *by_row = calloc(store->nr_nodes, sizeof(*by_row));
	int err = by_row ? 0 : -ENOMEM;
	struct span_lane *lane;

	span_store__for_each_lane(store, i, lane) {
		if (err || !knows_waits(store, lane))
			continue;

		for (u32 slot = 0; slot < lane->nr; slot++)
			share_own(store, lane, slot, among, by_row);
		err = hand_over(store, lane, among, by_row, fn, arg);
	}
	free(by_row);
	return err;
}

/* For how long the threads ran between the first and the last sample of each. */
u64 span_store__sampled_time(const struct span_store *store)
{
	struct span_states states = {};
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&store->threads), entry, bucket) {
		struct span_thread *thread = entry->pvalue;

		if (thread->alive)
			share_thread(thread, thread->first_alive, thread->alive, &states);
	}
	return states.ns[SPAN_STATE__RUNNING];
}

/* Such as "writer/1234 <update/commit>"; nothing if it is unknown. */
int span_store__fprintf_waker(struct span_store *store, const struct span_wait *wait, FILE *fp)
{
	const char *comm;
	struct span span;
	int printed = 0;

	if (wait->waker == SPAN_WAKER__UNKNOWN)
		return 0;
	if (wait->waker == SPAN_WAKER__INTERRUPT)
		return fprintf(fp, "[interrupt]");

	comm = span_store__thread_comm(store, wait->waker, wait->woken);
	if (comm)
		printed += fprintf_escaped(comm, strlen(comm), fp);
	printed += fprintf(fp, "%c%u", comm ? '/' : ':', wait->waker);
	if (!span_store__find(store, wait->waker, wait->woken, &span))
		return printed;

	printed += fprintf(fp, " <");
	printed += span_store__fprintf_path(store, span.row, fp);
	return printed + fprintf(fp, ">");
}
