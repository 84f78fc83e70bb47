// SPDX-License-Identifier: GPL-2.0
/* Timestamps for the records that perf writes itself. */
#include <errno.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include <linux/time64.h>
#include <internal/lib.h>
#include "perf-sys.h"
#include "util/datafile/clock.h"

/* A reading that takes longer may have been interrupted, and is tried again. */
#define QUICK_READING_NS	(100 * NSEC_PER_USEC)
#define MAX_READINGS		5

static u64 clock_ns(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return (u64)ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

/*
 * Read the clock of an event @like this. No system call reads the default one.
 * But an event that tracks mappings reports its own ring, and stamps the record.
 */
int event_clock__read(const struct perf_event_attr *like, struct clock_reading *now)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.size = sizeof(attr),
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
		.use_clockid = like->use_clockid,
		.clockid = like->clockid,
		.sample_id_all = 1,
		.mmap_data = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int err = 0, fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	u64 before, after, realtime;
	void *ring;

	if (fd < 0 && !like->use_clockid)
		return -errno;

	/* Where events are denied, a recording has only our own records. */
	if (fd < 0) {
		*now = (struct clock_reading) { .time = clock_ns(like->clockid) };
		return 0;
	}

	before = clock_ns(CLOCK_MONOTONIC);
	ring = mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	realtime = clock_ns(CLOCK_REALTIME);
	after = clock_ns(CLOCK_MONOTONIC);
	if (ring == MAP_FAILED) {
		err = -errno;
	} else {
		struct perf_event_header *record = ring + page_size;
		struct perf_event_mmap_page *page = ring;

		if (ring_buffer_read_head(ring)) {
			const u64 *end = (void *)record + record->size;

			*now = (struct clock_reading) {
				.time = end[-2], .event_id = end[-1],
				.before = before, .after = after, .realtime = realtime,
			};
			if (page->cap_user_time_zero) {
				now->time_zero = page->time_zero;
				now->time_mult = page->time_mult;
			}
		} else {
			err = -ENODATA;
		}
		munmap(ring, 2 * page_size);
	}
	close(fd);
	return err;
}

/* The clocks agree to within the time that the quickest of a few readings took. */
int event_clock__all(struct counting_start *now)
{
	u64 took = UINT64_MAX;

	for (int i = 0; i < MAX_READINGS && took > QUICK_READING_NS; i++) {
		struct clock_reading reading;
		int err = event_clock__read(&(struct perf_event_attr) {}, &reading);

		if (err)
			return err;
		if (reading.after - reading.before >= took)
			continue;

		took = reading.after - reading.before;
		*now = (struct counting_start) {
			.perf_clock = reading.time,
			.monotonic = reading.before + took / 2,
			.realtime = reading.realtime - took / 2,
			.time_zero = reading.time_zero,
			.time_mult = reading.time_mult,
		};
	}
	return 0;
}
