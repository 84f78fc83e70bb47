// SPDX-License-Identifier: GPL-2.0
/*
 * Counter reads: write a group's values to its ring at a fixed interval.
 *
 * The leader's timer is pinned, and is queued only while the group is active.
 * So it fires on the CPU that can read the counters and write to the ring. There
 * is no last record at disable or exit, as those can run on another CPU.
 *
 * See Documentation/userspace-api/perf_counter_reads.rst.
 */

#include <linux/cleanup.h>
#include <linux/hrtimer.h>
#include <linux/perf_event.h>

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

/*
 * When this CPU will have earned the time that it has spent on reads. Any user
 * can have task events, so those must not draw on the account of the others.
 */
static DEFINE_PER_CPU(ktime_t, task_reads_paid_at);
static DEFINE_PER_CPU(ktime_t, cpu_reads_paid_at);

static ktime_t *read_account(struct perf_event *leader)
{
	return leader->attach_state & PERF_ATTACH_TASK ? this_cpu_ptr(&task_reads_paid_at) :
							 this_cpu_ptr(&cpu_reads_paid_at);
}

static ktime_t reads_allowed_from(ktime_t paid_at)
{
	return paid_at - READ_BURST * READ_CPU_SHARE;
}

static void charge_read(ktime_t *paid_at, ktime_t begin, ktime_t end)
{
	/* Capped, so that a paused virtual CPU does not silence its counters. */
	s64 cost = min_t(s64, end - begin + READ_TIMER_COST, READ_BURST);

	*paid_at = min(max(*paid_at, begin) + cost * READ_CPU_SHARE, end + READ_DEBT_MAX);
}

static void output_record(struct perf_event *leader)
{
	struct perf_sample_data sample __uninitialized;
	struct perf_output_handle handle;
	struct perf_event_header header;

	if (perf_event_read_active(leader, leader->attr.read_format & PERF_FORMAT_GROUP)) {
		perf_output_count_lost(leader, 1);
		return;
	}

	/* perf_event_validate_size() keeps read_size far below header.size's limit. */
	perf_sample_data_init(&sample, 0, 0);
	perf_event_header__init(&header, &sample, PERF_RECORD_COUNTER_READ, 0,
				sizeof(header) + leader->read_size, leader);
	if (perf_output_begin(&handle, &sample, leader, header.size))
		return;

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
	ktime_t begin, end, *paid_at = read_account(leader);
	u64 skipped;

	if (leader->state != PERF_EVENT_STATE_ACTIVE || leader->oncpu != smp_processor_id())
		return HRTIMER_NORESTART;

	begin = ktime_get();
	output_record(leader);
	end = ktime_get();
	charge_read(paid_at, begin, end);

	hrtimer_forward(timer, end, interval);

	/*
	 * Over budget, postpone the timer. Each read pushes the next one further
	 * out, so the groups on the CPU take turns. Skipping the read instead
	 * would starve the same groups at every tick.
	 */
	skipped = hrtimer_forward(timer, reads_allowed_from(*paid_at), interval);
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
 * The deadline outlives being scheduled out, and an overdue one fires at once.
 * Otherwise a task that runs for less than an interval would never be read.
 */
void __perf_counter_read_start(struct perf_event *event)
{
	struct hrtimer *timer = &event->read_timer;

	/* Counting from zero puts all groups with one interval on one grid. */
	if (!hrtimer_get_expires(timer))
		hrtimer_forward_now(timer, event->attr.read_interval);

	hrtimer_start_expires(timer, HRTIMER_MODE_ABS_PINNED_HARD);
}

int perf_counter_read_init(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;
	struct perf_event_attr *attr = &event->attr;

	if (leader != event) {
		if (attr->counter_read)
			return -EINVAL;

		/* It would make a leader migrate whose ring may be shared. */
		if (leader->attr.counter_read && is_uncore_event(event) && !is_uncore_event(leader))
			return -EINVAL;
	}

	if (!attr->counter_read)
		return 0;

	/* sigtrap owns sig_data; inherit_stat swaps counts between tasks. */
	if (attr->sigtrap || attr->inherit_stat)
		return -EINVAL;

	if (attr->read_interval < READ_INTERVAL_MIN || attr->read_interval > READ_INTERVAL_MAX)
		return -ERANGE;

	hrtimer_init(&event->read_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	event->read_timer.function = counter_read_tick;

	return 0;
}
