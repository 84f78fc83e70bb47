// SPDX-License-Identifier: GPL-2.0
/*
 * Race markers, tagged attaches and counter timers against all that can happen
 * to an event or its task. Faults show in the kernel log; what the test itself
 * checks is that every marker was either recorded or counted as lost.
 *
 * STRESS_SECONDS and STRESS_SEED in the environment change the run.
 */
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

#include "../kselftest_harness.h"
#include "ring.h"

#define NR_THREADS	4
#define NR_SLOTS	24
#define MAX_CPUS	16
#define RING_PAGES	8
#define ATTR_FLAGS_AT	(offsetof(struct perf_event_attr, read_format) + sizeof(__u64))
#define TASK_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW)
#define ANY_FIELDS	(TASK_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STREAM_ID |	\
			 PERF_SAMPLE_CPU | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)

/* Shared by all processes. */
static struct {
	__u64 emitted;
	__u64 opened;
	bool stop;
} *state;

/* Shared by the threads, which use a descriptor while another closes it. */
static int fds[NR_SLOTS];
static void *maps[NR_SLOTS];
static int nr_cpus;
static __thread unsigned int seed;

static unsigned int pick(unsigned int n)
{
	return rand_r(&seed) % n;
}

static int any_fd(void)
{
	return __atomic_load_n(&fds[pick(NR_SLOTS)], __ATOMIC_RELAXED);
}

static void emit_some(void)
{
	static const char payload[PERF_MARKER_MAX_SIZE];

	for (int n = pick(20); n; n--) {
		if (!emit(1, payload, pick(8) ? pick(64) : pick(sizeof(payload) + 1)))
			__atomic_fetch_add(&state->emitted, 1, __ATOMIC_RELAXED);
	}
}

static void emit_to_one(void)
{
	struct perf_marker marker = { .size = 1, .data = (uintptr_t)"" };

	ioctl(any_fd(), PERF_EVENT_IOC_MARKER, &marker);
}

static struct perf_event_attr any_attr(void)
{
	static const __u64 configs[] = {
		PERF_COUNT_SW_MARKER, PERF_COUNT_SW_MARKER, PERF_COUNT_SW_TASK_CLOCK,
		PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_DUMMY,
	};
	struct perf_event_attr attr = software_attr(configs[pick(ARRAY_SIZE(configs))]);

	/* Few layouts and few tags, so that attaches both succeed and clash. */
	attr.sample_type = pick(2) ? TASK_FIELDS : rand_r(&seed) & ANY_FIELDS;
	attr.read_format = pick(2) ? 0 : pick(PERF_FORMAT_MAX);
	attr.tagged = !!pick(4);
	attr.record_tag = attr.tagged ? 1 + pick(3) : 0;
	attr.counter_read = pick(2);
	attr.read_interval = attr.counter_read ? MSEC + pick(10 * MSEC) : 0;
	attr.sample_period = attr.config == PERF_COUNT_SW_TASK_CLOCK ? 0 : pick(3);
	attr.sample_id_all = pick(2);
	attr.inherit = pick(2);
	attr.disabled = !pick(4);
	attr.pinned = !pick(8);
	attr.write_backward = !pick(8);
	attr.enable_on_exec = !pick(8);
	attr.remove_on_exec = !pick(8);
	attr.wakeup_events = !pick(4);

	/* Now and then, one flag that was not meant to go with the rest. */
	if (!pick(16))
		((__u8 *)&attr)[ATTR_FLAGS_AT + pick(8)] ^= 1 << pick(8);
	attr.sigtrap = 0;
	attr.freq = 0;
	return attr;
}

static void open_one(void)
{
	struct perf_event_attr attr = any_attr();
	int cpu = pick(nr_cpus + 1) - 1;
	int fd = event_open(&attr, cpu < 0 || pick(3) ? 0 : -1, cpu, pick(4) ? -1 : any_fd());

	if (fd < 0)
		return;

	__atomic_fetch_add(&state->opened, 1, __ATOMIC_RELAXED);
	close(__atomic_exchange_n(&fds[pick(NR_SLOTS)], fd, __ATOMIC_RELAXED));
}

static void map_one(void)
{
	size_t size = (RING_PAGES + 1) * getpagesize();
	void *map = mmap(NULL, size, PROT_READ | (pick(2) ? PROT_WRITE : 0), MAP_SHARED,
			 any_fd(), 0);

	map = __atomic_exchange_n(&maps[pick(NR_SLOTS)], map == MAP_FAILED ? NULL : map,
				  __ATOMIC_RELAXED);
	if (map)
		munmap(map, size);
}

static void attach_one(void)
{
	ioctl(any_fd(), PERF_EVENT_IOC_SET_OUTPUT, pick(8) ? any_fd() : -1);
}

static void control_one(void)
{
	static const unsigned long requests[] = {
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
		PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_PAUSE_OUTPUT,
	};
	__u64 values[256];

	if (read(any_fd(), values, sizeof(values)) >= 0)
		ioctl(any_fd(), requests[pick(ARRAY_SIZE(requests))], pick(2));
}

static void migrate(void)
{
	move_to_cpu(pick(nr_cpus));
}

static void spawn(void)
{
	pid_t child = pick(16) ? -1 : fork();

	if (child) {
		child_succeeds(child);
		return;
	}

	emit_some();
	if (pick(2))
		execl("/bin/true", "true", NULL);
	_exit(0);
}

/* A thread lives for a while, so that events also outlive their tasks. */
static void *act(void *arg)
{
	static void (*const actions[])(void) = {
		emit_some, emit_to_one, open_one, open_one, map_one, attach_one, attach_one,
		control_one, migrate, spawn,
	};

	seed = (uintptr_t)arg;
	for (int n = pick(500); n && !__atomic_load_n(&state->stop, __ATOMIC_RELAXED); n--)
		actions[pick(ARRAY_SIZE(actions))]();
	return NULL;
}

static int run_threads(void)
{
	pthread_t threads[NR_THREADS];

	memset(fds, -1, sizeof(fds));
	while (!__atomic_load_n(&state->stop, __ATOMIC_RELAXED)) {
		for (int i = 0; i < NR_THREADS; i++) {
			if (pthread_create(&threads[i], NULL, act, (void *)(long)rand_r(&seed)))
				return 1;
		}
		for (int i = 0; i < NR_THREADS; i++)
			pthread_join(threads[i], NULL);
	}
	return 0;
}

/* Does nothing without the right to. */
static void set_last_cpu_online(bool online)
{
	if (nr_cpus > 1)
		set_cpu_online(nr_cpus - 1, online);
}

static __u64 drain(struct ring *rings)
{
	__u64 samples = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		while (ring_next(&rings[cpu]))
			samples += rings[cpu].header.type == PERF_RECORD_SAMPLE;
	}
	return samples;
}

static long setting(const char *name, long otherwise)
{
	return getenv(name) ? atol(getenv(name)) : otherwise;
}

FIXTURE(stress) {
	struct ring rings[MAX_CPUS];
	int listeners[MAX_CPUS];
};

FIXTURE_SETUP(stress)
{
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	if (!kernel_accepts(software_attr(PERF_COUNT_SW_MARKER)))
		SKIP(return, "cannot open a marker event: %m");
	if (nr_cpus > MAX_CPUS || nr_cpus != sysconf(_SC_NPROCESSORS_CONF))
		SKIP(return, "needs at most %d CPUs, all of them online", MAX_CPUS);

	state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	ASSERT_NE(MAP_FAILED, state);
}

FIXTURE_TEARDOWN(stress)
{
	set_last_cpu_online(true);
}

TEST_F_TIMEOUT(stress, emitted_equals_recorded_plus_lost, 24 * 3600)
{
	__u64 end = clock_ns(CLOCK_MONOTONIC) + setting("STRESS_SECONDS", 5) * 1000 * MSEC;
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_MARKER);
	__u64 recorded = 0, counted = 0, lost = 0;
	pid_t child;

	attr.sample_period = 1;
	attr.sample_type = TASK_FIELDS;
	attr.read_format = PERF_FORMAT_LOST;
	attr.inherit = 1;
	attr.tagged = 1;
	attr.record_tag = 1;
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		self->listeners[cpu] = event_open(&attr, 0, cpu, -1);
		ASSERT_EQ(0, ring_map(&self->rings[cpu], self->listeners[cpu], RING_PAGES));
	}

	seed = setting("STRESS_SEED", 1);
	child = fork();
	if (!child)
		_exit(run_threads());

	for (int round = 0; clock_ns(CLOCK_MONOTONIC) < end; round++) {
		recorded += drain(self->rings);
		usleep(pick(20000));
		if (round % 100 == 20 || round % 100 == 30)
			set_last_cpu_online(round % 100 == 30);
	}
	__atomic_store_n(&state->stop, true, __ATOMIC_RELAXED);
	ASSERT_TRUE(child_succeeds(child));
	recorded += drain(self->rings);

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		__u64 values[2];

		ASSERT_EQ(sizeof(values), read(self->listeners[cpu], values, sizeof(values)));
		counted += values[0];
		lost += values[1];
	}

	TH_LOG("%llu events opened; %llu markers emitted, %llu recorded, %llu lost",
	       state->opened, state->emitted, recorded, lost);
	EXPECT_GT(state->opened, 0);
	EXPECT_GT(recorded, 0);
	EXPECT_EQ(state->emitted, counted);
	EXPECT_EQ(state->emitted, recorded + lost);
}

TEST_HARNESS_MAIN
