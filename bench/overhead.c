// SPDX-License-Identifier: GPL-2.0
/*
 * usage: overhead sample|tagged|switch|fork
 * Print the nanoseconds that one such operation takes under a perf event.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/perf_event.h>

/*
 * Most batches are short enough to miss the timer tick, so the median has none.
 * The best would not repeat: in some runs, a few batches are cheaper than the rest.
 */
#define BATCHES		300
#define RING_PAGES	16

static int ping[2], pong[2];

static int open_event(struct perf_event_attr attr)
{
	int fd;

	attr.size = sizeof(attr);
	fd = syscall(SYS_perf_event_open, &attr, 0, 0, -1, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

/* The ring is mapped read-only, so that it overwrites itself. */
static void sample_system_calls(int tagged)
{
	FILE *file = fopen("/sys/kernel/tracing/events/raw_syscalls/sys_enter/id", "r");
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.tagged = tagged,
		.record_tag = tagged,
	};

	if (!file || fscanf(file, "%llu", &attr.config) != 1)
		err(1, "raw_syscalls:sys_enter");
	if (mmap(NULL, (RING_PAGES + 1) * getpagesize(), PROT_READ, MAP_SHARED, open_event(attr),
		 0) == MAP_FAILED)
		err(1, "mmap");
}

static void count_faults(int inherit)
{
	open_event((struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.inherit = inherit,
	});
}

/* With events of its own, so that a switch cannot just swap the two contexts. */
static void start_echo(void)
{
	char byte;

	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	if (fork())
		return;

	close(ping[1]);
	count_faults(0);
	while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
		;
	exit(0);
}

static void one_sample(void)
{
	getppid();
}

static void two_switches(void)
{
	char byte = 0;

	if (write(ping[1], &byte, 1) != 1 || read(pong[0], &byte, 1) != 1)
		err(1, "pipe");
}

static void one_fork(void)
{
	if (!fork())
		_exit(0);
	wait(NULL);
}

static int compare_ns(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static double median_ns(void (*operation)(void), int batch)
{
	double ns[BATCHES];

	for (int n = 0; n < BATCHES; n++) {
		struct timespec start, end;

		clock_gettime(CLOCK_MONOTONIC, &start);
		for (int i = 0; i < batch; i++)
			operation();
		clock_gettime(CLOCK_MONOTONIC, &end);

		ns[n] = (end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec;
	}
	qsort(ns, BATCHES, sizeof(*ns), compare_ns);
	return ns[BATCHES / 2] / batch;
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";
	double ns;

	if (!strcmp(what, "sample") || !strcmp(what, "tagged")) {
		sample_system_calls(!strcmp(what, "tagged"));
		ns = median_ns(one_sample, 200);
	} else if (!strcmp(what, "switch")) {
		start_echo();
		count_faults(0);
		ns = median_ns(two_switches, 20) / 2;
	} else if (!strcmp(what, "fork")) {
		count_faults(1);
		ns = median_ns(one_fork, 2);
	} else {
		errx(2, "usage: overhead sample|tagged|switch|fork");
	}
	printf("%.0f\n", ns);
	return 0;
}
