// SPDX-License-Identifier: GPL-2.0
/*
 * Counter reads: write a group's values to its ring at a fixed interval.
 *
 * What a group counts is written by the end of that interval, in one of three ways:
 *
 *  - read_timer is pinned, and is queued only while the group is active. So it
 *    fires on the CPU that can read the counters and write to the ring.
 *  - stopped_read_timer stands in for it while the task or cgroup is off the CPU.
 *  - A group that is disabled, or whose task exits, is written at once.
 *
 * The last two happen outside the group's own time on the CPU, and have to keep
 * to the ring's one writer: see may_write_here(). Where they cannot, the read
 * stays due, and happens as soon as the group is back.
 *
 * The deadline of both timers is the expiry of read_timer. It and read_pending
 * are protected by ctx->lock.
 *
 * See Documentation/userspace-api/perf_counter_reads.rst.
 */

#include <linux/cleanup.h>
#include <linux/hrtimer.h>
#include <linux/perf_event.h>
#include <linux/smp.h>

#include "counter_read.h"
#include "internal.h"

#define READ_INTERVAL_MIN	NSEC_PER_MSEC
#define READ_INTERVAL_MAX	(24ULL * 60 * 60 * NSEC_PER_SEC)

/* Reads earn one part in READ_CPU_SHARE of a CPU's time, and get READ_BURST in advance. */
#define READ_CPU_SHARE		4
#define READ_BURST		(10 * NSEC_PER_MSEC)
/* A group's first read cannot be postponed, so a flood of new ones could run up any debt. */
#define READ_DEBT_MAX		NSEC_PER_SEC
/* Charged for the part of a timer's cost that its callback cannot see. */
#define READ_TIMER_COST		NSEC_PER_USEC
/* All tasks that ran in an interval are due at its end, but are read with interrupts on. */
#define STOPPED_READ_BURST	(100 * NSEC_PER_MSEC)

/*
 * When this CPU will have earned the time that it has spent on reads. Any user
 * can have task events, so those must not draw on the account of the others.
 */
struct read_account {
	ktime_t	active_paid_at;
	ktime_t	stopped_paid_at;
};

static DEFINE_PER_CPU(struct read_account, task_reads);
static DEFINE_PER_CPU(struct read_account, cpu_reads);

static struct read_account *read_account(struct perf_event *leader)
{
	return this_cpu_ptr(leader->attach_state & PERF_ATTACH_TASK ? &task_reads : &cpu_reads);
}

static ktime_t reads_allowed_from(ktime_t paid_at, s64 burst)
{
	return paid_at - burst * READ_CPU_SHARE;
}

static void charge_read(ktime_t *paid_at, ktime_t begin, ktime_t end)
{
	/* Capped, so that a paused virtual CPU does not silence its counters. */
	s64 cost = min_t(s64, end - begin + READ_TIMER_COST, READ_BURST);

	*paid_at = min(max(*paid_at, begin) + cost * READ_CPU_SHARE, end + READ_DEBT_MAX);
}

/* A stopped group is written on top of any task, whose ids are not for its reader to see. */
void __perf_counter_read_set_ids(struct perf_event *leader, struct perf_sample_data *sample)
{
	struct pid_namespace *ns = (leader->parent ?: leader)->ns;
	struct task_struct *task = leader->hw.target;

	sample->tid_entry.pid = task ? task_tgid_nr_ns(task, ns) : -1;
	sample->tid_entry.tid = task ? task_pid_nr_ns(task, ns) : -1;
	if (leader->cpu < 0)
		sample->cpu_entry.cpu = task_cpu(task);
}

static __always_inline void output_record(struct perf_event *leader, u16 misc)
{
	struct perf_sample_data sample __uninitialized;
	struct perf_output_handle handle;
	struct perf_event_header header;

	/* perf_event_validate_size() keeps read_size far below header.size's limit. */
	perf_sample_data_init(&sample, 0, 0);
	perf_event_header__init(&header, &sample, PERF_RECORD_COUNTER_READ, misc,
				sizeof(header) + leader->read_size, leader);
	if (perf_output_begin(&handle, &sample, leader, header.size))
		return;

	if (misc & PERF_RECORD_MISC_COUNTER_STOPPED)
		__perf_counter_read_set_ids(leader, &sample);

	perf_output_put(&handle, header);
	/* Exited children have reported their own values. */
	handle.skip_read = 1;
	perf_output_read(&handle, leader, /*own=*/true);
	perf_event__output_id_sample(leader, &handle, &sample);
	perf_output_end(&handle);
}

static enum hrtimer_restart read_and_forward(struct perf_event *leader)
{
	struct hrtimer *timer = &leader->read_timer;
	ktime_t interval = leader->attr.read_interval;
	ktime_t begin, end, *paid_at = &read_account(leader)->active_paid_at;
	u64 skipped;

	if (leader->state != PERF_EVENT_STATE_ACTIVE || leader->oncpu != smp_processor_id())
		return HRTIMER_NORESTART;

	begin = ktime_get();
	/* A task-clock that has been throttled counts on from that time. */
	perf_event_update_ctx_time(leader);
	if (perf_event_read_active(leader, leader->attr.read_format & PERF_FORMAT_GROUP))
		perf_output_count_lost(leader, 1);
	else
		output_record(leader, 0);
	end = ktime_get();
	charge_read(paid_at, begin, end);

	hrtimer_forward(timer, end, interval);

	/*
	 * Over budget, postpone the timer. Each read pushes the next one further
	 * out, so the groups on the CPU take turns. Skipping the read instead
	 * would starve the same groups at every tick.
	 */
	skipped = hrtimer_forward(timer, reads_allowed_from(*paid_at, READ_BURST), interval);
	if (unlikely(skipped))
		perf_output_count_lost(leader, skipped);

	return HRTIMER_RESTART;
}

static enum hrtimer_restart counter_read_tick(struct hrtimer *timer)
{
	struct perf_event *leader = container_of(timer, struct perf_event, read_timer);
	struct perf_event_context *ctx = leader->ctx;
	enum hrtimer_restart restart;

	/* Other CPUs can add disabled members, and update the context's time. */
	raw_spin_lock(&ctx->lock);
	restart = read_and_forward(leader);
	raw_spin_unlock(&ctx->lock);

	return restart;
}

/*
 * The ring of an event with a CPU is written by that CPU. The ring of one without
 * is written wherever its task runs. While that runs nowhere, anyone may stand in
 * who holds ctx->lock, which the task takes before it writes again. The exception
 * is a task that has given up its context, and still has to report its exit.
 *
 * hw.target is the task, as a context with counter reads is never swapped.
 */
static bool may_write_here(struct perf_event *leader)
{
	struct perf_event_context *ctx = leader->ctx;

	lockdep_assert_held(&ctx->lock);

	if (leader->cpu >= 0)
		return leader->cpu == smp_processor_id();

	return leader->hw.target == current || (leader->hw.target == ctx->task && !ctx->is_active);
}

/* Is the group off the CPU, with counts that no record has yet? */
static bool stopped_unread(struct perf_event *leader)
{
	return leader->read_pending && leader->state != PERF_EVENT_STATE_ACTIVE &&
	       leader->attach_state & PERF_ATTACH_CONTEXT;
}

/* Scheduling it out has brought the counts up to date. */
static void output_stopped(struct perf_event *leader, u16 misc)
{
	output_record(leader, PERF_RECORD_MISC_COUNTER_STOPPED | misc);
	leader->read_pending = false;
}

static void read_stopped(struct perf_event *leader)
{
	ktime_t begin = ktime_get(), *paid_at = &read_account(leader)->stopped_paid_at;

	/* The group may have come back since, and have been read as usual. */
	if (!stopped_unread(leader) || begin < hrtimer_get_expires(&leader->read_timer) ||
	    !may_write_here(leader))
		return;

	if (begin < reads_allowed_from(*paid_at, STOPPED_READ_BURST)) {
		perf_output_count_lost(leader, 1);
		return;
	}

	output_stopped(leader, 0);
	charge_read(paid_at, begin, ktime_get());
}

static enum hrtimer_restart stopped_read_tick(struct hrtimer *timer)
{
	struct perf_event *leader = container_of(timer, struct perf_event, stopped_read_timer);
	struct perf_event_context *ctx = leader->ctx;
	unsigned long flags;

	raw_spin_lock_irqsave(&ctx->lock, flags);
	read_stopped(leader);
	raw_spin_unlock_irqrestore(&ctx->lock, flags);

	return HRTIMER_NORESTART;
}

/* A deadline that has passed without a read fires at once. */
void __perf_counter_read_start(struct perf_event *leader)
{
	struct hrtimer *timer = &leader->read_timer;

	/* Counting from zero puts all groups with one interval on one grid. */
	if (!leader->read_pending)
		hrtimer_forward_now(timer, leader->attr.read_interval);

	leader->read_pending = true;
	hrtimer_start_expires(timer, HRTIMER_MODE_ABS_PINNED_HARD);
}

/* Runs under ctx->lock, so it must not wait for a callback. */
void __perf_counter_read_stop(struct perf_event *leader)
{
	ktime_t deadline = hrtimer_get_expires(&leader->read_timer);
	struct hrtimer *timer = &leader->stopped_read_timer;

	/* If it was not queued, the group has only failed to get on the PMU. */
	if (!hrtimer_try_to_cancel(&leader->read_timer))
		return;

	/*
	 * The timer would lock the context that such a group has left. It never
	 * sleeps, and is back after a turn of multiplexing.
	 */
	if (can_migrate(leader))
		return;

	/* It stays queued while the group is back, so it is started once an interval. */
	if (!hrtimer_is_queued(timer) || hrtimer_get_expires(timer) != deadline)
		hrtimer_start(timer, deadline, HRTIMER_MODE_ABS_PINNED_SOFT);
}

/* Returns false if it takes another CPU. */
static bool try_flush(struct perf_event *leader)
{
	struct perf_event_context *ctx = leader->ctx;
	unsigned long flags;
	bool done = true;

	raw_spin_lock_irqsave(&ctx->lock, flags);
	if (stopped_unread(leader)) {
		if (may_write_here(leader))
			output_stopped(leader, PERF_RECORD_MISC_COUNTER_EARLY);
		else	/* A task that has given up its context is about to flush it. */
			done = leader->cpu < 0 && leader->hw.target != ctx->task;
	}
	raw_spin_unlock_irqrestore(&ctx->lock, flags);

	return done;
}

static void flush_remote(void *leader)
{
	try_flush(leader);
}

/*
 * Write what a group that has stopped has counted since its last record. The
 * caller keeps it in its context, with ctx->mutex or the parent's child_mutex.
 * If its CPU is offline, the read stays due.
 */
void __perf_counter_read_flush(struct perf_event *leader)
{
	while (!try_flush(leader)) {
		if (leader->cpu >= 0) {
			smp_call_function_single(leader->cpu, flush_remote, leader, /*wait=*/1);
			return;
		}

		/* The task may have moved on by the time that this arrives. */
		smp_call_function_single(task_cpu(leader->hw.target), flush_remote, leader,
					 /*wait=*/1);
		cond_resched();
	}
}

/* The task has left @ctx for good, and its groups are still whole. */
void perf_counter_read_exit(struct perf_event_context *ctx)
{
	struct perf_event *event;

	lockdep_assert_held(&ctx->mutex);

	list_for_each_entry(event, &ctx->event_list, event_entry)
		perf_counter_read_flush(event);
}

int perf_counter_read_init(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;
	struct perf_event_attr *attr = &event->attr;

	if (leader != event) {
		if (attr->counter_read)
			return -EINVAL;

		/*
		 * It would make a leader migrate whose ring may be shared. Nothing
		 * holds on to the leader's PMU here, so that is only compared.
		 */
		if (leader->attr.counter_read && is_uncore_event(event) &&
		    READ_ONCE(leader->pmu) != event->pmu)
			return -EINVAL;
	}

	if (!attr->counter_read)
		return 0;

	/* sigtrap owns sig_data; inherit_stat swaps counts between tasks. */
	if (attr->sigtrap || attr->inherit_stat)
		return -EINVAL;

	if (attr->read_interval < READ_INTERVAL_MIN || attr->read_interval > READ_INTERVAL_MAX)
		return -ERANGE;

	hrtimer_setup(&event->read_timer, counter_read_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	hrtimer_setup(&event->stopped_read_timer, stopped_read_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_SOFT);

	return 0;
}
