// SPDX-License-Identifier: GPL-2.0
/*
 * A small threaded program to record. Each worker takes batches of numbers
 * through three phases, and announces each phase with a marker:
 *
 *	fill	touches fresh memory, so it shows as page faults
 *	sort	only computes
 *	wait	sleeps, so it has no samples and its counters stand still
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include <perf/marker.h>

#define NR_WORKERS	2
#define BATCH_ITEMS	(1 << 17)
#define BATCH_BYTES	(BATCH_ITEMS * sizeof(uint64_t))
#define WAIT_NS		(20 * 1000 * 1000)
#define RUN_SECONDS	1.0

/* Keep the phases apart in the profile. */
#define PHASE		__attribute__((noinline))

struct worker {
	pthread_t thread;
	int id;
	int batches;
};

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec + ts.tv_nsec / 1e9;
}

static PHASE void fill_batch(uint64_t *items, uint64_t seed)
{
	for (size_t i = 0; i < BATCH_ITEMS; i++) {
		seed = seed * 6364136223846793005ULL + 1;
		items[i] = seed >> 16;
	}
}

/* Shell sort: slow enough to be seen, and all in one function. */
static PHASE void sort_batch(uint64_t *items)
{
	for (size_t gap = BATCH_ITEMS / 3; gap; gap = gap == 2 ? 1 : gap * 4 / 9) {
		for (size_t i = gap; i < BATCH_ITEMS; i++) {
			uint64_t item = items[i];
			size_t j = i;

			for (; j >= gap && items[j - gap] > item; j -= gap)
				items[j] = items[j - gap];
			items[j] = item;
		}
	}
}

static void run_batch(const struct worker *worker)
{
	const struct timespec pause = { .tv_nsec = WAIT_NS };
	uint64_t *items;

	items = mmap(NULL, BATCH_BYTES, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (items == MAP_FAILED)
		err(1, "mmap");

	perf_printf("worker %d batch %d: fill", worker->id, worker->batches);
	fill_batch(items, worker->batches * NR_WORKERS + worker->id);

	perf_printf("worker %d batch %d: sort", worker->id, worker->batches);
	sort_batch(items);
	munmap(items, BATCH_BYTES);

	perf_printf("worker %d batch %d: wait", worker->id, worker->batches);
	nanosleep(&pause, NULL);
}

static void *work(void *arg)
{
	double end = now() + RUN_SECONDS;
	struct worker *worker = arg;

	do {
		run_batch(worker);
		worker->batches++;
	} while (now() < end);

	return NULL;
}

int main(void)
{
	struct worker workers[NR_WORKERS] = {};
	int batches = 0;

	perf_printf("starting %d workers", NR_WORKERS);
	for (int i = 0; i < NR_WORKERS; i++) {
		workers[i].id = i;
		errno = pthread_create(&workers[i].thread, NULL, work, &workers[i]);
		if (errno)
			err(1, "pthread_create");
	}

	for (int i = 0; i < NR_WORKERS; i++) {
		pthread_join(workers[i].thread, NULL);
		batches += workers[i].batches;
	}
	perf_printf("done: %d batches", batches);

	printf("demo: %d workers sorted %d batches\n", NR_WORKERS, batches);
	return 0;
}
