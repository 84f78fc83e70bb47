// SPDX-License-Identifier: GPL-2.0
/*
 * usage: counter-group NR COMMAND...
 * Read NR counters of msr/tsc/ on CPU 0 each millisecond as a stock kernel can:
 * in the samples of a cpu-clock leader. perf's parser would split this group.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/perf_event.h>

#define RING_PAGES	128

static int open_event(struct perf_event_attr attr, int leader)
{
	int fd;

	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
			   PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = syscall(SYS_perf_event_open, &attr, -1, 0, leader, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

int main(int argc, char **argv)
{
	FILE *file = fopen("/sys/bus/event_source/devices/msr/type", "r");
	struct perf_event_attr tsc = {}, clock = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000000,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
		.disabled = 1,
	};
	struct perf_event_mmap_page *ring;
	int leader = open_event(clock, -1);

	if (argc < 3)
		errx(2, "usage: counter-group NR COMMAND...");
	if (!file || fscanf(file, "%u", &tsc.type) != 1)
		err(1, "the msr PMU");

	for (int nr = atoi(argv[1]); nr > 0; nr--)
		open_event(tsc, leader);
	ring = mmap(NULL, (RING_PAGES + 1) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    leader, 0);
	if (ring == MAP_FAILED || ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "the ring");

	if (!fork()) {
		execv(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	wait(NULL);
	return !ring->data_head;
}
