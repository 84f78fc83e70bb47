// SPDX-License-Identifier: GPL-2.0
/* Timestamps for the counter records that perf writes itself. */
#include <errno.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include <linux/time64.h>
#include <internal/lib.h>
#include "perf-sys.h"
#include "util/counters/clock.h"

/*
 * No system call reads the default clock of perf events. But an event that
 * tracks mappings reports that of its own ring, and stamps the record.
 */
static int perf_clock_now(u64 *now)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.size = sizeof(attr),
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap_data = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int err = 0, fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring;

	if (fd < 0)
		return -errno;

	ring = mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED) {
		err = -errno;
	} else {
		struct perf_event_header *record = ring + page_size;

		if (ring_buffer_read_head(ring))
			*now = *(u64 *)((void *)record + record->size - sizeof(u64));
		else
			err = -ENODATA;
		munmap(ring, 2 * page_size);
	}
	close(fd);
	return err;
}

/* Read the clock that stamps the records of an event with @attr. */
int counter_clock__now(const struct perf_event_attr *attr, u64 *now)
{
	struct timespec ts;

	if (!attr->use_clockid)
		return perf_clock_now(now);

	if (clock_gettime(attr->clockid, &ts))
		return -errno;

	*now = (u64)ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
	return 0;
}
