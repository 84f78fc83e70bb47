/* SPDX-License-Identifier: GPL-2.0 */
/* When the threads of a span store were off the CPU, and so how its spans spent their time. */
#ifndef __PERF_SPAN_WAITS_H
#define __PERF_SPAN_WAITS_H

#include "store.h"

/* The first four add up to the whole. */
enum span_state {
	SPAN_STATE__RUNNING,
	SPAN_STATE__RUNNABLE,
	SPAN_STATE__BLOCKED,
	/* No thread had entered the span. */
	SPAN_STATE__IDLE,
	/* The part of SPAN_STATE__RUNNABLE that followed a wake-up. */
	SPAN_STATE__WOKEN,
	/* The part of SPAN_STATE__BLOCKED that no signal could have ended. */
	SPAN_STATE__IO,
	SPAN_STATE__NR,
};

#define SPAN_WAKER__UNKNOWN	0
#define SPAN_WAKER__INTERRUPT	((u32)-1)

/**
 * struct span_wait - A time for which a thread was off the CPU.
 * @from: Its switch out.
 * @woken: From when on it is known to have been runnable.
 * @to: Its switch in, or U64_MAX.
 * @waker: The thread that woke it, or one of SPAN_WAKER__*.
 * @preempted: It was runnable throughout.
 * @io: See SPAN_STATE__IO.
 * @shown: For the caller's use.
 */
struct span_wait {
	u64	from;
	u64	woken;
	u64	to;
	u32	waker;
	bool	preempted;
	bool	io;
	bool	shown;
};

/**
 * struct span_states - Nanoseconds in each state.
 * @ns: By enum span_state.
 * @doubtful: Records of switches may be missing.
 * @longest: The wait in which the most of that was spent blocked, or NULL.
 * @longest_ns: How much.
 */
struct span_states {
	u64			ns[SPAN_STATE__NR];
	bool			doubtful;
	const struct span_wait	*longest;
	u64			longest_ns;
};

typedef int (*span_own_fn)(const struct span *first, const struct span_states *own, void *arg);

bool span_store__has_switches(const struct span_store *store);
bool span_store__has_wakeups(const struct span_store *store);
u32 span_store__states_shown(const struct span_store *store);
struct span_wait *span_store__next_wait(struct span_store *store, u32 tid, u64 time);
void span_wait__share(const struct span_wait *wait, u64 from, u64 to, struct span_states *states);
bool span_store__states(const struct span_store *store, const struct span *span,
			struct span_states *states);
int span_store__list_own(const struct span_store *store, const unsigned long *among,
			 span_own_fn fn, void *arg);
u64 span_store__sampled_time(const struct span_store *store);

/* These need the index. */
int span_store__fprintf_waker(struct span_store *store, const struct span_wait *wait, FILE *fp);

#endif /* __PERF_SPAN_WAITS_H */
