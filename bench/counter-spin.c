// SPDX-License-Identifier: GPL-2.0
/*
 * usage: counter-spin ROUNDS
 * Spin, and print how many nanoseconds that took and how often the parent woke up.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static long parent_wakeups(void)
{
	char line[256];
	long count = -1;
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%d/status", getppid());
	status = fopen(line, "r");
	if (!status)
		err(1, "%s", line);

	while (fgets(line, sizeof(line), status) &&
	       sscanf(line, "voluntary_ctxt_switches: %ld", &count) != 1)
		;
	fclose(status);
	return count;
}

static long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000L + ts.tv_nsec;
}

int main(int argc, char **argv)
{
	long rounds = argc == 2 ? atol(argv[1]) : 0, wakeups, start, end;

	/* Let perf finish setting up. */
	usleep(100000);
	wakeups = parent_wakeups();
	start = now();
	while (rounds-- > 0)
		__asm__ __volatile__("");
	end = now();
	printf("%ld %ld\n", end - start, parent_wakeups() - wakeups);
	return 0;
}
