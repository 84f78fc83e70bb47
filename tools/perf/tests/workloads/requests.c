// SPDX-License-Identifier: GPL-2.0
/*
 * perf test -w requests SCENE [ARGUMENT]
 *
 * Requests that compute, wait and change threads for known times. Each of those is a
 * least time, which holds however busy the machine is.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "../tests.h"
#include "util/marker/emit.h"

#define NR_WORKERS	3

static const char *argument;

static u64 cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* They differ, so that the compiler does not fold them into one. */
#define BURNER(name, rounds)						\
	static noinline void burn_##name(int ms)			\
	{								\
		u64 until = cpu_time() + ms * NSEC_PER_MSEC;		\
									\
		while (cpu_time() < until) {				\
			for (int i = 0; i < (rounds); i++)		\
				barrier();				\
		}							\
	}
BURNER(first, 100001)
BURNER(second, 100002)
BURNER(outside, 100003)

static void nap(int ms)
{
	usleep(ms * USEC_PER_MSEC);
}

/* Of ten requests, the fifth sleeps for 200 ms and the last for 400. */
static void scene_sleep(void)
{
	for (int i = 1; i <= 10; i++) {
		PERF_SPAN("request");

		perf_span_value("n", i);
		perf_span_label("kind", i % 5 ? "quick" : "slow");
		perf_span_begin("compute");
		burn_first(10);
		perf_span_end();
		if (i % 5 == 0) {
			PERF_SPAN("nap");

			nap(40 * i);
		}
	}
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t held, wanted;

static void *holder(void *arg)
{
	PERF_SPAN("update");

	prctl(PR_SET_NAME, "holder");
	pthread_mutex_lock(&mutex);
	sem_post(&held);
	sem_wait(&wanted);
	nap(200);
	pthread_mutex_unlock(&mutex);
	return arg;
}

static void scene_mutex(void)
{
	pthread_t thread;

	sem_init(&held, 0, 0);
	sem_init(&wanted, 0, 0);
	pthread_create(&thread, NULL, holder, NULL);
	sem_wait(&held);

	perf_span_begin("query");
	sem_post(&wanted);
	pthread_mutex_lock(&mutex);
	perf_span_end();
	pthread_join(thread, NULL);
}

static long times_blocked(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* The argument is a file. The attribute says how often the kernel has counted a wait for it. */
static void scene_fsync(void)
{
	int fd = open(argument, O_WRONLY | O_CREAT, 0600);
	long before = times_blocked();

	perf_span_begin("commit");
	for (int i = 0; i < 20; i++) {
		if (write(fd, "x", 1) != 1 || fsync(fd))
			exit(1);
	}
	perf_span_value("blocked", times_blocked() - before);
	perf_span_end();
}

static bool hog_may_start, hog_is_done;

static void *hog(void *arg)
{
	while (!__atomic_load_n(&hog_may_start, __ATOMIC_RELAXED))
		;
	burn_outside(100);
	__atomic_store_n(&hog_is_done, true, __ATOMIC_RELAXED);
	return arg;
}

/* Another thread has the span's CPU for 100 ms. */
static void scene_hog(void)
{
	pthread_t thread;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(sched_getcpu(), &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		exit(1);
	pthread_create(&thread, NULL, hog, NULL);

	perf_span_begin("crowded");
	__atomic_store_n(&hog_may_start, true, __ATOMIC_RELAXED);
	while (!__atomic_load_n(&hog_is_done, __ATOMIC_RELAXED))
		burn_first(1);
	perf_span_end();
	pthread_join(thread, NULL);
}

static void touch_pages(size_t nr)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, nr * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, nr * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < nr; i++)
		memory[i * page] = 1;
	munmap(memory, nr * page);
}

/*
 * One thread takes five turns at two requests. Altogether "get" computes for 50 ms and has
 * 500 page faults, and "put" computes for 100 ms and sleeps for 50. The loop itself
 * computes for 50 ms and sleeps for 100.
 */
static void scene_loop(void)
{
	touch_pages(1);
	perf_span_begin_id("get", 1);
	perf_span_label("user", "ann");
	perf_span_begin_id("put", 2);
	perf_span_label("user", "bob");

	for (int turn = 1; turn <= 5; turn++) {
		PERF_SPAN("turn");

		perf_span_enter(1);
		burn_first(10);
		touch_pages(100);
		perf_span_value("turns", turn);
		perf_span_leave();

		perf_span_enter(2);
		perf_span_begin("store");
		burn_second(20);
		nap(10);
		perf_span_end();
		perf_span_leave();

		burn_outside(10);
		nap(20);
	}
	perf_span_end_id(1);
	perf_span_end_id(2);
}

static pthread_barrier_t all_inside;

static void *worker(void *arg)
{
	perf_span_enter(1);
	pthread_barrier_wait(&all_inside);
	burn_first(20);
	touch_pages(1);
	perf_span_begin("nap");
	nap(100);
	perf_span_end();
	pthread_barrier_wait(&all_inside);
	perf_span_leave();
	burn_outside(20);
	return arg;
}

/* A job is queued for 50 ms. Then three threads at once compute for 20 ms and sleep for 100. */
static void scene_pool(void)
{
	pthread_t threads[NR_WORKERS];

	pthread_barrier_init(&all_inside, NULL, NR_WORKERS);
	perf_span_begin_id("job", 1);
	nap(50);
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_create(&threads[i], NULL, worker, NULL);
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_join(threads[i], NULL);
	perf_span_end_id(1);
}

/* "outer" sleeps for 50 ms, and "inner" for 100 in the middle of that. Then come mistakes. */
static void scene_visits(void)
{
	perf_span_begin_id("outer", 1);
	perf_span_begin_id("inner", 2);
	perf_span_begin_id("unvisited", 3);
	perf_span_enter(1);
	nap(25);
	perf_span_enter(2);
	nap(100);
	perf_span_leave();
	nap(25);
	perf_span_end_id(1);
	perf_span_leave();
	perf_span_end_id(2);
	perf_span_end_id(3);

	perf_span_enter(1);
	burn_outside(20);
	perf_span_leave();
	perf_span_leave();
}

static void scene_attributes(void)
{
	char text[PERF_MARKER_MAX_NAME + 1] = {};

	perf_span_value("stray", 1);

	/* Shared memory has a short form for a known key, once the recorder has answered. */
	for (int i = 0; i < 2; i++, nap(100)) {
		PERF_SPAN("kinds");

		perf_span_value("int", 0);
		perf_span_value("real", 0.1);
		perf_span_label("text", "a \"b\",\n");
		perf_span_label("empty", "");
		perf_span_value("int", -9007199254740993LL);
	}

	perf_span_begin("long");
	memset(text, 'x', sizeof(text) - 1);
	perf_span_label(text, text);
	perf_span_end();

	perf_span_begin("many");
	for (int i = 1; i <= 34; i++) {
		snprintf(text, sizeof(text), "k%d", i);
		perf_span_value(text, i);
	}
	perf_span_value("k1", 100);
	perf_span_end();

	perf_span_begin("null");
	perf_span_value((const char *)NULL, 1);
	perf_span_label("text", (const char *)NULL);
	perf_span_end();
}

/* Each of 20 requests sleeps for the argument's milliseconds. One more has an id instead. */
static void scene_steady(void)
{
	perf_span_begin_id("request", 1);
	for (int i = 0; i < 20; i++) {
		PERF_SPAN("request");

		burn_first(2);
		nap(atoi(argument));
	}
	perf_span_end_id(1);
}

static void emit_raw(u32 type, u32 sequence, const char *text, size_t len)
{
	struct {
		struct perf_marker_span span;
		char text[32];
	} payload = {
		.span = { sequence, !!sequence, sequence ? 0 : PERF_MARKER_SPAN_SCOPED },
	};

	memcpy(payload.text, text, len);
	perf_marker(type, &payload, sizeof(payload.span) + len);
}

#define RAW(type, sequence, text) emit_raw(PERF_MARKER_TYPE_##type, sequence, text, sizeof(text))

/* Each marker of "victim" comes out late, within the span of the handler that held it up. */
static void scene_interrupted(void)
{
	for (int nth = 0; nth < 3; nth++) {
		RAW(SPAN_BEGIN, 0, "handler");
		if (nth == 0)
			RAW(SPAN_BEGIN, 1, "victim");
		else if (nth == 1)
			RAW(SPAN_LABEL, 1, "of\0victim");
		else
			emit_raw(PERF_MARKER_TYPE_SPAN_END, 2, "", 0);
		RAW(SPAN_LABEL, 0, "of\0handler");
		emit_raw(PERF_MARKER_TYPE_SPAN_END, 0, "", 0);
	}
}

/* Standard output and input are those of --control. The thread wakes while perf is paused. */
static void scene_pause(void)
{
	char ack[8];

	perf_printf("before");
	if (write(1, "disable\n", 8) != 8 || read(0, ack, sizeof(ack)) <= 0)
		exit(1);

	fcntl(0, F_SETFL, O_NONBLOCK);
	if (write(1, "enable\n", 7) != 7)
		exit(1);
	while (read(0, ack, sizeof(ack)) <= 0)
		;

	perf_span_begin("after");
	burn_first(50);
	perf_span_end();
}

static int requests(int argc, const char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "sleep", scene_sleep }, { "mutex", scene_mutex }, { "fsync", scene_fsync },
		{ "hog", scene_hog }, { "loop", scene_loop }, { "pool", scene_pool },
		{ "visits", scene_visits }, { "attributes", scene_attributes },
		{ "steady", scene_steady }, { "pause", scene_pause },
		{ "interrupted", scene_interrupted },
	};

	perf_marker_init();
	argument = argc > 1 ? argv[1] : "0";
	/* So that no span waits for this code to be read in. A call could get a sample. */
	(void)READ_ONCE(*(const char *)burn_first);
	cpu_time();
	perf_printf("start");

	for (size_t i = 0; argc && i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(argv[0], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 1;
}

DEFINE_WORKLOAD(requests);
