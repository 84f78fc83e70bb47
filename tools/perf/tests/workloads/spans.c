// SPDX-License-Identifier: GPL-2.0
/*
 * perf test -w spans SCENE [BUFFER_BYTES]
 *
 * Spans in which one known function runs, so that a wrong attribution shows.
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "../tests.h"
#include "util/marker/emit.h"

static size_t buffer_bytes;
static pthread_barrier_t barrier;

static __always_inline void spin(unsigned long rounds)
{
	for (unsigned long i = 0; i < rounds * 100000; i++)
		barrier();
}

/* They differ, so that the compiler does not fold them into one. */
#define SPINNER(name, n)				\
	static noinline void spin_##name(int rounds)	\
	{						\
		spin(rounds + (n));			\
	}
SPINNER(left, 0)
SPINNER(right, 1)
SPINNER(slow, 2)
SPINNER(outside, 3)

static void *right_thread(void *arg)
{
	perf_marker_buffer(buffer_bytes);
	perf_span_end_id(7);
	for (int i = 0; i < 20; i++) {
		PERF_SPAN("right");

		spin_right(20);
	}
	return arg;
}

static void scene_overlap(void)
{
	pthread_t thread;

	perf_span_begin_id("handover", 7);
	pthread_create(&thread, NULL, right_thread, NULL);
	for (int i = 0; i < 20; i++) {
		PERF_SPAN("outer");

		perf_span_begin("left");
		spin_left(10);
		if (i == 13)
			spin_slow(1500);
		perf_span_end();
	}
	spin_outside(200);
	pthread_join(thread, NULL);
}

static void scene_kinds(void)
{
	char name[PERF_MARKER_MAX_NAME + 1] = {};

	perf_printf("text");
	perf_marker_value("int", -9007199254740993LL);
	perf_marker_value("real", 0.25);
	perf_marker_value("nan", __builtin_nan(""));
	perf_marker_clock("device", 42);
	perf_span_begin("=a,\"b\"\n\033[2J%n\xff");
	perf_span_end();
	perf_span_begin(memset(name, 'x', sizeof(name) - 1));
	perf_span_end();
	perf_printf("%4090s", "a long text");
	perf_marker(PERF_MARKER_TYPE_PRIVATE, "\x01", 1);
}

static void scene_flawed(void)
{
	const struct {
		struct perf_marker_span span;
		char name[8];
	} begin = { { .sequence = 1, .source = UINT16_MAX }, "before" };
	const struct perf_marker_span_end end = {
		.span = { 4, UINT16_MAX, PERF_MARKER_SPAN_NAMED_END },
		.begin = { 3, UINT16_MAX, 0 },
	};

	perf_span_end();
	perf_span_end_id(1);

	for (int i = 0; i < 130; i++)
		perf_span_begin("deep");
	for (int i = 0; i < 130; i++)
		perf_span_end();
	perf_marker(PERF_MARKER_TYPE_SPAN_BEGIN, "short", 5);

	/* As if an end and the next begin had been lost. */
	perf_marker(PERF_MARKER_TYPE_SPAN_BEGIN, &begin, sizeof(begin));
	spin_outside(200);
	perf_marker(PERF_MARKER_TYPE_SPAN_END, &end, sizeof(end));
}

static void scene_unended(void)
{
	perf_span_begin("unended");
	spin_left(200);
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

static void *faulting_thread(void *arg)
{
	touch_pages(1);
	for (int i = 0; i < 20; i++) {
		PERF_SPAN("both");

		perf_span_begin("ten");
		touch_pages(10);
		perf_span_end();

		/* A count must survive a context switch, and what may be a migration. */
		perf_span_begin("forty");
		touch_pages(20);
		usleep(1000);
		touch_pages(20);
		perf_span_end();
	}
	return arg;
}

/* Spans with known numbers of page faults, in two threads. */
static void scene_faults(void)
{
	pthread_t thread;

	usleep(1);
	pthread_create(&thread, NULL, faulting_thread, NULL);
	faulting_thread(NULL);
	pthread_join(thread, NULL);
}

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	/* Without that CPU the scene still holds, in an easier order. */
	sched_setaffinity(0, sizeof(set), &set);
}

static void *short_thread(void *arg)
{
	perf_marker_buffer(buffer_bytes);
	perf_printf("from a short thread");
	return arg;
}

/* Its marker may go to a ring that is read later. */
static void *parked_thread(void *arg)
{
	run_on(1);
	perf_marker_buffer(buffer_bytes);
	perf_printf("from a parked thread");
	pthread_barrier_wait(&barrier);
	pause();
	return arg;
}

static void scene_exits(void)
{
	pthread_t thread;

	run_on(0);
	perf_printf("before the fork");
	if (!fork()) {
		perf_printf("from the child");
		exit(0);
	}
	wait(NULL);

	pthread_create(&thread, NULL, short_thread, NULL);
	pthread_join(thread, NULL);

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, parked_thread, NULL);
	pthread_barrier_wait(&barrier);
	perf_marker_flush();
	perf_printf("at the end");
}

static int interruptions;

static void on_timer(int sig __maybe_unused)
{
	perf_span_begin("handler");
	perf_span_end();
	__atomic_fetch_add(&interruptions, 1, __ATOMIC_RELAXED);
}

static void scene_signals(void)
{
	struct itimerval timer = { { 0, 1000 }, { 0, 1000 } };
	int spans = 0;

	signal(SIGALRM, on_timer);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (; spans < 20000 && __atomic_load_n(&interruptions, __ATOMIC_RELAXED) < 100; spans++) {
		perf_span_begin("main");
		perf_span_end();
	}
	signal(SIGALRM, SIG_IGN);
	printf("%d\n", spans + interruptions);
}

/* Twenty quick requests, and one that takes over 300 ms and crashes. */
static void scene_hang(void)
{
	for (int i = 0; i <= 20; i++) {
		PERF_SPAN("request");

		spin_left(2);
		if (i == 20) {
			spin_slow(500);
			usleep(300 * USEC_PER_MSEC);
			raise(SIGKILL);
		}
	}
}

static jmp_buf on_error;

static noinline void parse(bool bad)
{
	PERF_SPAN("parse");

	if (bad)
		longjmp(on_error, 1);
}

static noinline void serve(bool bad)
{
	PERF_SPAN("request");

	if (!setjmp(on_error))
		parse(bad);
	spin_left(5);
}

static void scene_jump(void)
{
	for (int i = 0; i < 30; i++)
		serve(i % 10 == 3);
}

static struct fiber {
	const char *name;
	ucontext_t self, caller;
	char stack[1 << 16];
} fibers[] = { { .name = "short" }, { .name = "long" }, { .name = "moved" } };

static void run_fiber(int n)
{
	PERF_SPAN(fibers[n].name);

	swapcontext(&fibers[n].self, &fibers[n].caller);
}

static void *resume(void *arg)
{
	struct fiber *fiber = arg;

	swapcontext(&fiber->caller, &fiber->self);
	return NULL;
}

static noinline void start_fiber(int n)
{
	struct fiber *fiber = &fibers[n];

	getcontext(&fiber->self);
	fiber->self.uc_stack = (stack_t) { .ss_sp = fiber->stack, .ss_size = sizeof(fiber->stack) };
	fiber->self.uc_link = &fiber->caller;
	makecontext(&fiber->self, (void (*)(void))run_fiber, 1, n);
	resume(fiber);
}

/* All begin at once, and end 200 ms apart in the same order; the last on another thread. */
static void scene_fibers(void)
{
	pthread_t thread;

	for (size_t i = 0; i < ARRAY_SIZE(fibers); i++)
		start_fiber(i);
	resume(&fibers[0]);
	usleep(200 * USEC_PER_MSEC);
	resume(&fibers[1]);
	usleep(200 * USEC_PER_MSEC);
	pthread_create(&thread, NULL, resume, &fibers[2]);
	pthread_join(thread, NULL);
}

/* A request has 109 page faults on average, and the dear ones change CPU. */
static void scene_migrate(void)
{
	run_on(0);
	touch_pages(1);
	for (int i = 0; i < 200; i++) {
		PERF_SPAN("request");

		touch_pages(i % 10 == 9 ? 500 : 10);
		if (i % 10 == 9) {
			run_on(i % 20 == 9);
			touch_pages(500);
		}
	}
}

/* So many that a timer falls into every part of a marker's way. */
static void scene_dense(void)
{
	run_on(0);
	touch_pages(1);
	for (int i = 0; i < 20000; i++) {
		PERF_SPAN("fault");

		touch_pages(1);
	}
}

/* No process has both ends of a job. */
static void scene_pids(void)
{
	for (int i = 0; i < 280; i++) {
		if (!fork())
			_exit(i % 7 ? perf_span_end_id(1) : perf_span_begin_id("job", 1));
		wait(NULL);
	}
}

static void scene_names(void)
{
	static const char * const names[] = { "b", "GET /x", "GET /y", "1,2" };

	perf_span_begin("a/b");
	perf_span_end();

	perf_span_begin("a");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		for (size_t n = 0; n <= i; n++) {
			perf_span_begin(names[i]);
			perf_span_end();
		}
	}
	perf_span_end();
}

static int spans(int argc, const char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "overlap", scene_overlap }, { "kinds", scene_kinds }, { "flawed", scene_flawed },
		{ "exits", scene_exits }, { "signals", scene_signals },
		{ "unended", scene_unended }, { "faults", scene_faults }, { "hang", scene_hang },
		{ "jump", scene_jump }, { "fibers", scene_fibers }, { "migrate", scene_migrate },
		{ "pids", scene_pids }, { "names", scene_names }, { "dense", scene_dense },
	};

	perf_marker_init();
	buffer_bytes = argc > 1 ? atoi(argv[1]) : 0;
	if (perf_marker_buffer(buffer_bytes))
		return 1;

	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(argc ? argv[0] : "overlap", scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 1;
}

DEFINE_WORKLOAD(spans);
