// SPDX-License-Identifier: GPL-2.0
/*
 * usage: tracepoint-close ID...
 * Open these tracepoints. Print how many opened, and the seconds that closing took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/syscall.h>
#include <linux/perf_event.h>

int main(int argc, char **argv)
{
	int *fds = calloc(argc, sizeof(*fds)), nr = 0;
	struct timespec start, end;

	for (int i = 1; fds && i < argc; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_TRACEPOINT,
			.size = sizeof(attr),
			.config = atoi(argv[i]),
		};

		fds[nr] = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
		nr += fds[nr] >= 0;
	}

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < nr; i++)
		close(fds[i]);
	clock_gettime(CLOCK_MONOTONIC, &end);

	printf("%d %.3f\n", nr, end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
	return !nr;
}
