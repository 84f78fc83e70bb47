// SPDX-License-Identifier: GPL-2.0
/* Counter reads: their values, their timing, what is refused and what is dropped. */
#define _GNU_SOURCE

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "../kselftest_harness.h"
#include "ring.h"

#define INTERVAL	(5 * MSEC)
#define DAY		(24 * 3600 * 1000 * MSEC)
#define STOPPED		PERF_RECORD_MISC_COUNTER_STOPPED
#define EARLY		PERF_RECORD_MISC_COUNTER_EARLY
#define MANY		1200
#define UNCORE		"/sys/bus/event_source/devices/uncore_test_0/"
#define FREE_RUNNING	"/sys/bus/event_source/devices/free_test/"
#define REPLUG		"/sys/module/test_perf_pmu/parameters/replug"
#define TIMES		(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct values {
	__u64 count, enabled, running, id, lost;
};

struct record {
	struct perf_event_header header;
	struct values values;
	__u32 pid, tid;
	__u64 time, stream_id;
	__u32 cpu, reserved;
};

FIXTURE(counter) {
	struct perf_event_attr attr;
	struct ring ring;
	long sample_rate;
};

FIXTURE_SETUP(counter)
{
	self->sample_rate = read_number(SAMPLE_RATE);
	self->attr = software_attr(PERF_COUNT_SW_MARKER);
	self->attr.counter_read = 1;
	self->attr.read_interval = INTERVAL;
	self->attr.read_format = TIMES | PERF_FORMAT_ID | PERF_FORMAT_LOST;
	self->attr.sample_id_all = 1;
	self->attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID |
				 PERF_SAMPLE_CPU;

	if (open_errno(self->attr) == EINVAL)
		SKIP(return, "the kernel has no counter reads");
	if (open_errno(self->attr) == EACCES)
		SKIP(return, "perf_event_paranoid forbids recording");
	ASSERT_EQ(move_to_cpu(0), 0);
}

FIXTURE_TEARDOWN(counter)
{
	restore_number(SAMPLE_RATE, self->sample_rate);
}

static int start(FIXTURE_DATA(counter) * self, pid_t pid, int cpu)
{
	int fd = event_open(&self->attr, pid, cpu, -1);

	return fd < 0 || ring_map(&self->ring, fd, 16) ? -1 : fd;
}

static struct record *next_read(struct ring *ring)
{
	while (ring_next(ring)) {
		if (ring->header.type == PERF_RECORD_COUNTER_READ)
			return (struct record *)ring->words;
	}
	return NULL;
}

static struct values read_values(int fd)
{
	struct values values;

	if (read(fd, &values, sizeof(values)) != sizeof(values))
		values.count = -1;
	return values;
}

/* Add @count to the marker counters, and stay to be read. */
static void *count(void *count)
{
	for (long i = 0; i < (long)count; i++)
		emit(1, NULL, 0);
	spin(10 * INTERVAL);
	return NULL;
}

TEST_F(counter, values_are_cumulative)
{
	int fd = start(self, 0, -1), reads = 0;
	struct record *record, last = {};

	ASSERT_GE(fd, 0);
	count((void *)3);
	count((void *)4);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	for (; (record = next_read(&self->ring)); last = *record, reads++) {
		ASSERT_EQ(record->header.size, sizeof(*record));
		EXPECT_EQ(record->header.misc & ~(STOPPED | EARLY), 0);
		EXPECT_FALSE(last.header.misc & EARLY);
		EXPECT_GE(record->values.count, last.values.count);
		EXPECT_GT(record->values.running, last.values.running);
		EXPECT_EQ(record->values.enabled, record->values.running);
		EXPECT_EQ(record->values.id, event_id(fd));
		EXPECT_EQ(record->stream_id, event_id(fd));
		EXPECT_EQ(record->tid, gettid());
		/* Never twice between two multiples of the interval. */
		if (!(record->header.misc & EARLY))
			EXPECT_GT(record->time / INTERVAL, last.time / INTERVAL);
	}
	EXPECT_GE(reads, 2);
	EXPECT_EQ(last.values.count, 7);
	EXPECT_EQ(read_values(fd).count, 7);
	EXPECT_TRUE(last.header.misc & STOPPED);
	EXPECT_EQ(last.values.running, read_values(fd).running);

	spin(4 * INTERVAL);
	EXPECT_FALSE(ring_next(&self->ring));
}

/* Once the group stands still, a record must hold what read() returns. */
TEST_F(counter, every_read_format_matches_read)
{
	for (__u64 format = 0; format < PERF_FORMAT_MAX; format++) {
		struct perf_event_attr member = software_attr(PERF_COUNT_SW_MARKER);
		int times = __builtin_popcount(format & TIMES), fd, member_fd;
		__u64 expected[16], actual[16] = {};
		ssize_t size;

		self->attr.read_format = format;
		self->attr.sample_id_all = 0;
		fd = start(self, 0, -1);
		emit(1, NULL, 0);
		member_fd = event_open(&member, 0, -1, fd);
		ASSERT_GE(member_fd, 0);
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		emit(1, NULL, 0);

		while (ring_next(&self->ring))
			;
		while (!next_read(&self->ring))
			;
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		size = read(fd, expected, sizeof(expected));
		ASSERT_EQ(self->ring.header.size, sizeof(__u64) + size);

		memcpy(actual, &self->ring.words[1], size);
		for (int i = 1; i <= times; i++) {
			EXPECT_GT(actual[i], 0);
			EXPECT_LE(actual[i], expected[i]);
			actual[i] = expected[i];
		}
		EXPECT_EQ(memcmp(actual, expected, size), 0)
			TH_LOG("read_format %#llx", format);
		EXPECT_EQ(actual[format & PERF_FORMAT_GROUP ? 1 + times : 0], 2);

		ring_unmap(&self->ring);
		close(member_fd);
		close(fd);
	}
}

TEST_F(counter, each_thread_and_child_reports_its_own)
{
	struct { __u64 stream_id, count; pid_t tid; } streams[3] = {};
	struct record *record;
	pthread_t thread;
	pid_t child;
	int fd;

	self->attr.inherit = 1;
	fd = start(self, 0, 0);
	ASSERT_GE(fd, 0);

	/* All on one CPU at once, which tempts the kernel to swap their events. */
	child = fork();
	if (!child)
		_exit(!!count((void *)100));
	ASSERT_EQ(pthread_create(&thread, NULL, count, (void *)10), 0);
	count((void *)1);
	pthread_join(thread, NULL);
	ASSERT_TRUE(child_succeeds(child));
	count(NULL);

	while ((record = next_read(&self->ring))) {
		int i = record->pid == child ? 2 : record->tid != gettid();

		if (!streams[i].stream_id)
			streams[i].stream_id = record->stream_id;
		EXPECT_EQ(record->stream_id, streams[i].stream_id);
		EXPECT_EQ(record->values.id, event_id(fd));
		streams[i].count = record->values.count;
	}
	EXPECT_EQ(streams[0].count, 1);
	EXPECT_EQ(streams[1].count, 10);
	EXPECT_EQ(streams[2].count, 100);
	EXPECT_NE(streams[1].stream_id, streams[2].stream_id);
	EXPECT_EQ(read_values(fd).count, 111);
}

TEST_F(counter, enable_on_exec)
{
	struct record *record;
	pid_t child;

	self->attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	self->attr.read_interval = MSEC;
	self->attr.inherit = 1;
	self->attr.disabled = 1;
	self->attr.enable_on_exec = 1;
	ASSERT_GE(start(self, 0, 0), 0);

	child = fork();
	if (!child)
		_exit(execlp("sleep", "sleep", "0.05", NULL));
	ASSERT_TRUE(child_succeeds(child));

	EXPECT_NE(ring_head(&self->ring), 0);
	while ((record = next_read(&self->ring)))
		EXPECT_EQ(record->pid, child);
}

TEST_F(counter, follows_a_migrating_task)
{
	struct record *record;

	if (move_to_cpu(1))
		SKIP(return, "needs two CPUs");

	ASSERT_GE(start(self, 0, -1), 0);
	for (int i = 1; i <= 20; i++) {
		move_to_cpu(i % 2);
		emit(1, NULL, 0);
		while (ring_next(&self->ring))
			;
		while (!(record = next_read(&self->ring)))
			;
		EXPECT_EQ(record->cpu, i % 2);
		EXPECT_EQ(record->values.count, i);
	}
}

/* A child that counts 3 when @go says so, and then sleeps until that is closed. */
static pid_t fork_sleeper(int *go)
{
	int gate[2];
	pid_t child = pipe(gate) ? -1 : fork();
	char byte;

	if (child) {
		*go = gate[1];
		return child;
	}

	close(gate[1]);
	while (read(gate[0], &byte, 1) == 1) {
		for (int i = 0; i < 3; i++)
			emit(1, NULL, 0);
	}
	_exit(0);
}

/* Spin, as no wakeup comes. */
static struct record *await_stopped(struct ring *ring, __u64 count)
{
	struct record *record;

	do
		record = next_read(ring);
	while (!record || record->values.count != count || !(record->header.misc & STOPPED));
	return record;
}

TEST_F(counter, sleeping_task_is_read_once_and_without_waking)
{
	for (int cpu = -1; cpu <= 0; cpu++) {
		struct record *record;
		int go, fd;
		pid_t child = fork_sleeper(&go);

		fd = start(self, child, cpu);
		ASSERT_GE(fd, 0);
		for (int round = 1; round <= 2; round++) {
			ASSERT_EQ(write(go, "", 1), 1);
			do
				record = await_stopped(&self->ring, 3 * round);
			while (record->values.running != read_values(fd).running);

			EXPECT_EQ(record->header.misc, STOPPED);
			EXPECT_EQ(record->pid, child);
			EXPECT_EQ(record->tid, child);
			EXPECT_EQ(record->cpu, 0);
			EXPECT_EQ(record->values.lost, 0);

			/* It may still have been on its way to sleep. */
			spin(4 * INTERVAL);
			while (next_read(&self->ring))
				;
			spin(4 * INTERVAL);
			EXPECT_FALSE(ring_next(&self->ring));
		}
		close(go);
		ASSERT_TRUE(child_succeeds(child));
	}
}

TEST_F(counter, stopped_read_after_a_loss_names_no_bystander)
{
	int go, fd, losses = 0;
	pid_t child = fork_sleeper(&go);

	fd = start(self, child, 0);
	ASSERT_GE(fd, 0);
	ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
	ASSERT_EQ(write(go, "", 1), 1);
	while (!read_values(fd).lost)
		;
	ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);

	/* We spin on its CPU, so the timer interrupts us. */
	ASSERT_EQ(write(go, "", 1), 1);
	while (read_values(fd).count != 6)
		;
	spin(4 * INTERVAL);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	while (ring_next(&self->ring)) {
		__u64 *sample_id = self->ring.words + self->ring.header.size / sizeof(__u64) - 4;

		losses += self->ring.header.type == PERF_RECORD_LOST;
		EXPECT_EQ(*sample_id, child * (1 + (1ULL << 32)));
	}
	EXPECT_EQ(losses, 1);
	close(go);
}

TEST_F(counter, children_without_a_cpu_get_no_ring)
{
	int owner = start(self, 0, -1);

	ASSERT_GE(owner, 0);
	self->attr.inherit = 1;
	EXPECT_EQ(ERRNO_OF(ioctl(event_open(&self->attr, 0, -1, -1), PERF_EVENT_IOC_SET_OUTPUT,
				 owner)), EINVAL);
}

TEST_F(counter, task_is_read_on_the_cpu_that_it_has_left)
{
	struct record *record;

	if (move_to_cpu(1))
		SKIP(return, "needs two CPUs");

	ASSERT_GE(start(self, 0, 1), 0);
	emit(1, NULL, 0);
	ASSERT_EQ(move_to_cpu(0), 0);
	record = await_stopped(&self->ring, 1);
	EXPECT_EQ(record->header.misc, STOPPED);
	EXPECT_EQ(record->tid, gettid());
	EXPECT_EQ(record->cpu, 1);
}

TEST_F(counter, exit_reports_on_each_cpu_before_the_exit_record)
{
	static struct ring other;
	struct record *record;
	pid_t child;

	if (move_to_cpu(1) || move_to_cpu(0))
		SKIP(return, "needs two CPUs");

	self->attr.read_interval = DAY;
	self->attr.inherit = 1;
	ASSERT_EQ(ring_map(&other, event_open(&self->attr, 0, 1, -1), 1), 0);
	self->attr.task = 1;
	ASSERT_GE(start(self, 0, 0), 0);

	child = fork();
	if (!child)
		_exit(move_to_cpu(1) || emit(1, NULL, 0) || emit(1, NULL, 0) || move_to_cpu(0) ||
		      emit(1, NULL, 0));
	ASSERT_TRUE(child_succeeds(child));

	for (int cpu = 0; cpu < 2; cpu++) {
		record = next_read(cpu ? &other : &self->ring);
		ASSERT_NE(record, NULL);
		EXPECT_EQ(record->header.misc, STOPPED | EARLY);
		EXPECT_EQ(record->values.count, 1 + cpu);
		EXPECT_EQ(record->tid, child);
		EXPECT_EQ(record->cpu, cpu);
	}
	ASSERT_TRUE(ring_next(&self->ring));
	EXPECT_EQ(self->ring.header.type, PERF_RECORD_EXIT);
	EXPECT_FALSE(ring_next(&other));
}

TEST_F(counter, disable_reports_a_task_on_another_cpu)
{
	if (move_to_cpu(1) || move_to_cpu(0))
		SKIP(return, "needs two CPUs");

	self->attr.read_interval = DAY;
	for (int cpu = -1; cpu <= 1; cpu += 2) {
		struct record *record;
		pid_t child;
		int go, fd;

		ASSERT_EQ(move_to_cpu(1), 0);
		child = fork_sleeper(&go);
		ASSERT_EQ(move_to_cpu(0), 0);
		fd = start(self, child, cpu);
		ASSERT_EQ(write(go, "", 1), 1);
		while (read_values(fd).count != 3)
			;

		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		record = next_read(&self->ring);
		ASSERT_NE(record, NULL);
		EXPECT_EQ(record->header.misc, STOPPED | EARLY);
		EXPECT_EQ(record->values.count, 3);
		EXPECT_EQ(record->tid, child);
		EXPECT_EQ(record->cpu, 1);

		close(go);
		ASSERT_TRUE(child_succeeds(child));
		EXPECT_FALSE(ring_next(&self->ring));
	}
}

TEST_F(counter, cpu_wide_on_a_pmu_that_cannot_sample)
{
	long type = read_number("/sys/bus/event_source/devices/msr/type");
	struct record *record;
	__u64 last = 0;
	int reads = 0;

	if (type < 0 || geteuid())
		SKIP(return, "needs root and the msr PMU");

	self->attr.type = type;
	self->attr.config = 0;
	self->attr.exclude_kernel = 0;
	ASSERT_GE(start(self, -1, 0), 0);
	usleep(40 * INTERVAL / 1000);

	for (; (record = next_read(&self->ring)); last = record->values.count, reads++)
		EXPECT_GT(record->values.count, last);
	EXPECT_GE(reads, 5);
}

TEST_F(counter, unprivileged)
{
	if (read_number("/proc/sys/kernel/perf_event_paranoid") != 2)
		SKIP(return, "needs perf_event_paranoid 2");
	if (!geteuid())
		ASSERT_EQ(setuid(NOBODY), 0);

	ASSERT_GE(start(self, 0, -1), 0);
	count(NULL);
	EXPECT_NE(next_read(&self->ring), NULL);
	EXPECT_EQ(ERRNO_OF(event_open(&self->attr, -1, 0, -1)), EACCES);
}

TEST_F(counter, reads_are_no_wakeup_events)
{
	struct pollfd poller = { .events = POLLIN };

	self->attr.wakeup_events = 1;
	poller.fd = start(self, 0, -1);
	count(NULL);
	EXPECT_NE(ring_head(&self->ring), 0);
	EXPECT_EQ(poll(&poller, 1, 0), 0);
}

TEST_F(counter, throttled_group_is_still_read)
{
	struct record *record = (struct record *)self->ring.words;
	bool throttled = false;
	__u64 last = 0;

	if (write_number(SAMPLE_RATE, 1))
		SKIP(return, "needs root to lower perf_event_max_sample_rate");

	self->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	self->attr.exclude_kernel = 0;
	self->attr.sample_period = MSEC / 10;
	self->attr.read_interval = MSEC;
	ASSERT_GE(start(self, 0, -1), 0);

	for (int reads = 0; reads < 10;) {
		if (!ring_next(&self->ring))
			continue;

		switch (record->header.type) {
		case PERF_RECORD_THROTTLE:
		case PERF_RECORD_UNTHROTTLE:
			throttled = record->header.type == PERF_RECORD_THROTTLE;
			break;
		case PERF_RECORD_COUNTER_READ:
			EXPECT_GE(record->values.count, last);
			last = record->values.count;
			reads += throttled && !(record->header.misc & STOPPED);
		}
	}
	EXPECT_GT(last, 0);
}

/* Where a whole group is throttled, its task-clock restarts from the context's time. */
TEST_F(counter, throttled_sibling_adds_no_task_time)
{
	struct perf_event_attr sampler = software_attr(PERF_COUNT_SW_CPU_CLOCK);
	struct values values;
	int fd;

	if (write_number(SAMPLE_RATE, 1))
		SKIP(return, "needs root to lower perf_event_max_sample_rate");

	self->attr.config = PERF_COUNT_SW_TASK_CLOCK;
	self->attr.sample_period = 0;
	self->attr.read_interval = MSEC;
	self->attr.disabled = 1;
	fd = start(self, 0, -1);
	ASSERT_GE(fd, 0);
	sampler.exclude_kernel = 0;
	sampler.sample_period = MSEC / 10;
	ASSERT_GE(event_open(&sampler, 0, -1, fd), 0);

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	spin(300 * MSEC);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	values = read_values(fd);
	EXPECT_GT(values.count, 0);
	EXPECT_LE(values.count, values.running + values.running / 4);
}

TEST_F(counter, full_ring_loses_reads_but_no_counts)
{
	struct record *record;
	__u64 lost;
	int fd;

	self->attr.read_interval = MSEC;
	fd = event_open(&self->attr, 0, -1, -1);
	ASSERT_EQ(ring_map(&self->ring, fd, 1), 0);
	while (ring_head(&self->ring) + sizeof(*record) < self->ring.size)
		;
	count((void *)5);

	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	lost = read_values(fd).lost;
	EXPECT_GT(lost, 0);
	for (__u64 reported = 0; ring_next(&self->ring); lost -= reported)
		reported = self->ring.header.type == PERF_RECORD_LOST ? self->ring.words[2] : 0;

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	while (!ring_next(&self->ring))
		;
	EXPECT_EQ(self->ring.header.type, PERF_RECORD_LOST);
	EXPECT_EQ(self->ring.words[2], lost);
	record = next_read(&self->ring);
	ASSERT_NE(record, NULL);
	EXPECT_EQ(record->values.count, 5);
}

TEST_F(counter, stream_id_survives_a_lost_record)
{
	struct record *record;
	pid_t child;
	int fd;

	self->attr.inherit = 1;
	fd = start(self, 0, 0);
	child = fork();
	if (!child) {
		ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		count(NULL);
		ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
		_exit(!!count(NULL));
	}
	ASSERT_TRUE(child_succeeds(child));

	EXPECT_GT(read_values(fd).lost, 0);
	while ((record = next_read(&self->ring)))
		EXPECT_EQ(record->stream_id == event_id(fd), record->pid != child);
}

/* Unbudgeted, these timers would leave the task no time to finish in. */
TEST_F_TIMEOUT(counter, a_thousand_counters_do_not_stall_the_cpu, 100)
{
	const struct rlimit files = { 2048, 2048 };
	int first, witness, unread = MANY;
	struct record *record;
	__u64 ids[MANY];

	if (setrlimit(RLIMIT_NOFILE, &files))
		SKIP(return, "needs 2048 descriptors");
	if (move_to_cpu(1) || move_to_cpu(0))
		SKIP(return, "needs two CPUs");

	/* Set them up from another CPU, as adding an event reschedules the active ones. */
	self->attr.read_interval = MSEC;
	first = start(self, 0, 1);
	ASSERT_GE(first, 0);
	for (int i = 1; i < MANY; i++) {
		ASSERT_EQ(event_open(&self->attr, 0, 1, -1), first + i);
		ASSERT_EQ(ioctl(first + i, PERF_EVENT_IOC_SET_OUTPUT, first), 0);
	}
	for (int i = 0; i < MANY; i++)
		ids[i] = event_id(first + i);

	/* A read-only ring is never full, so all that this one loses was skipped. */
	witness = event_open(&self->attr, 0, 1, -1);
	ASSERT_NE(mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, witness, 0), MAP_FAILED);

	ASSERT_EQ(move_to_cpu(1), 0);
	for (int i = 0; i < 1000000; i++)
		ring_next(&self->ring);

	/* The burst is over by now, and each must still get its turn. */
	while (unread) {
		record = next_read(&self->ring);
		for (int i = 0; record && i < unread; i++) {
			if (ids[i] == record->values.id)
				ids[i] = ids[--unread];
		}
	}
	ASSERT_EQ(move_to_cpu(0), 0);
	EXPECT_GT(read_values(witness).lost, 0);

	/* At exit, each open event would wake up all the others on its ring. */
	for (int i = 0; i < MANY; i++)
		close(first + i);
}

/* Wait for a byte, have the inherited counters read on CPU 1, and pass the byte on. */
static void visit_cpu_1(int gate, int done)
{
	char byte;

	if (read(gate, &byte, 1) != 1 || move_to_cpu(1))
		_exit(1);
	spin(MSEC);
	if (move_to_cpu(0) || write(done, &byte, 1) != 1)
		_exit(1);

	/* Freeing the events would take long enough to pay for their reads. */
	pause();
	_exit(0);
}

/* Each child's counters are new, so no budget can hold back their first read. */
TEST_F_TIMEOUT(counter, a_flood_delays_others_by_a_second_at_most, 100)
{
	const struct rlimit files = { 2048, 2048 };
	__u64 end = clock_ns(CLOCK_MONOTONIC) + 5000 * MSEC, reads = 0;
	int gate[2], done[2], nr = 0, witness;
	pid_t children[100];
	char byte;

	if (setrlimit(RLIMIT_NOFILE, &files))
		SKIP(return, "needs 2048 descriptors");
	if (move_to_cpu(1) || move_to_cpu(0))
		SKIP(return, "needs two CPUs");
	ASSERT_EQ(pipe(gate) || pipe(done), 0);

	self->attr.read_interval = MSEC;
	witness = start(self, 0, 1);
	ASSERT_GE(witness, 0);

	self->attr.inherit = 1;
	for (int i = 0; i < MANY; i++) {
		int fd = event_open(&self->attr, 0, 1, -1);

		ASSERT_NE(mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0), MAP_FAILED);
	}
	while (nr < ARRAY_SIZE(children) && clock_ns(CLOCK_MONOTONIC) < end) {
		children[nr] = fork();
		if (!children[nr])
			visit_cpu_1(gate[0], done[1]);
		ASSERT_GT(children[nr++], 0);
	}
	for (int i = 0; i < nr; i++) {
		ASSERT_EQ(write(gate[1], "", 1), 1);
		ASSERT_EQ(read(done[0], &byte, 1), 1);
	}

	ASSERT_EQ(move_to_cpu(1), 0);
	while (!ring_head(&self->ring))
		;
	ASSERT_EQ(move_to_cpu(0), 0);
	while (next_read(&self->ring))
		reads++;
	EXPECT_LE(read_values(witness).lost, reads * 1000);

	while (nr--)
		kill(children[nr], SIGKILL);
}

TEST_F(counter, bad_attr)
{
	struct perf_event_attr attr = self->attr;
	int leader = event_open(&attr, 0, -1, -1);

	EXPECT_EQ(ERRNO_OF(event_open(&attr, 0, -1, leader)), EINVAL);

	attr.read_interval = 0;
	EXPECT_EQ(open_errno(attr), ERANGE);
	attr.read_interval = MSEC - 1;
	EXPECT_EQ(open_errno(attr), ERANGE);
	attr.read_interval = DAY + 1;
	EXPECT_EQ(open_errno(attr), ERANGE);
	attr.read_interval = DAY;
	EXPECT_EQ(open_errno(attr), 0);

	attr.inherit_stat = 1;
	EXPECT_EQ(open_errno(attr), EINVAL);
	attr.inherit_stat = 0;
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	EXPECT_EQ(open_errno(attr), EINVAL);
}

TEST_F(counter, uncore_keeps_its_ring_to_itself)
{
	long type = read_number(UNCORE "type"), cpu = read_number(UNCORE "cpumask");
	struct perf_event_attr uncore = self->attr;
	int other, fd;

	if (type < 0 || geteuid())
		SKIP(return, "needs root and the module test_perf_pmu");

	other = start(self, -1, cpu);
	ASSERT_GE(other, 0);
	uncore.type = type;
	uncore.config = 1;
	uncore.exclude_kernel = 0;
	fd = event_open(&uncore, -1, cpu, -1);
	ASSERT_GE(fd, 0);
	EXPECT_EQ(ERRNO_OF(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, other)), EINVAL);

	uncore.counter_read = 0;
	uncore.read_interval = 0;
	EXPECT_GE(event_open(&uncore, -1, cpu, fd), 0);
	EXPECT_EQ(ERRNO_OF(event_open(&uncore, -1, cpu, other)), EINVAL);
}

/* Such a PMU can follow tasks, and yet the core moves its CPU-wide events. */
TEST_F(counter, pmu_with_a_scope_keeps_its_ring_to_itself)
{
	struct perf_event_attr scoped = self->attr;
	int other, fd;

	if (read_number(FREE_RUNNING "cpumask") < 0 || geteuid())
		SKIP(return, "needs root to load test_perf_pmu with scoped=1");

	other = start(self, 0, 0);
	ASSERT_GE(other, 0);
	scoped.type = read_number(FREE_RUNNING "type");
	scoped.config = 1;
	scoped.exclude_kernel = 0;
	fd = event_open(&scoped, -1, 0, -1);
	ASSERT_GE(fd, 0);
	EXPECT_EQ(ERRNO_OF(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, other)), EINVAL);

	fd = event_open(&scoped, 0, 0, -1);
	EXPECT_EQ(ERRNO_OF(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, other)), 0);
}

TEST_F(counter, pmu_goes_away)
{
	struct perf_event_attr dummy = software_attr(PERF_COUNT_SW_DUMMY);
	long type = read_number(UNCORE "type"), cpu = read_number(UNCORE "cpumask");
	struct perf_marker marker = { .type = 1 };
	int fd, err;

	if (type < 0 || geteuid())
		SKIP(return, "needs root and the module test_perf_pmu");

	self->attr.type = type;
	self->attr.config = 1;
	self->attr.exclude_kernel = 0;
	fd = start(self, -1, cpu);
	ASSERT_GE(fd, 0);
	while (!next_read(&self->ring))
		;

	err = ERRNO_OF(write_number(REPLUG, 1));
	if (err == EOPNOTSUPP)
		SKIP(return, "the kernel cannot take a PMU from its events");
	ASSERT_EQ(err, 0);

	while (ring_next(&self->ring))
		;
	spin(4 * INTERVAL);
	EXPECT_FALSE(ring_next(&self->ring));

	EXPECT_EQ(ERRNO_OF(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0)), ENODEV);
	EXPECT_EQ(ERRNO_OF(ioctl(fd, PERF_EVENT_IOC_MARKER, &marker)), EINVAL);
	EXPECT_EQ(ERRNO_OF(ioctl(event_open(&dummy, -1, cpu, -1), PERF_EVENT_IOC_SET_OUTPUT, fd)),
		  EINVAL);
	ring_unmap(&self->ring);
	close(fd);

	self->attr.type = read_number(UNCORE "type");
	ASSERT_GE(start(self, -1, cpu), 0);
	while (!next_read(&self->ring))
		;
}

TEST_F(counter, group_too_large_for_a_record)
{
	struct perf_event_attr member = software_attr(PERF_COUNT_SW_DUMMY);
	int leader, members = 0;

	self->attr.read_format |= PERF_FORMAT_GROUP;
	self->attr.disabled = 1;
	leader = event_open(&self->attr, 0, -1, -1);
	while (event_open(&member, 0, -1, leader) >= 0)
		members++;
	EXPECT_EQ(errno, E2BIG);
	EXPECT_EQ(1 + members, (16384 / 8 - 3) / 3);
}

TEST_HARNESS_MAIN
