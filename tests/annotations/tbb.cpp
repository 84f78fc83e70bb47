// SPDX-License-Identifier: GPL-2.0
/* Knows nothing of ITT or perf. Prints each page that it touches, and in which algorithm. */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <sys/mman.h>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>

using range = tbb::blocked_range<int>;

static void fault(const char *span)
{
	void *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*static_cast<volatile char *>(page) = 1;
	printf("%lx %s\n", (unsigned long)page, span);
}

/*
 * A worker begins a new task only if the context has another address than the last, and
 * contexts are on the caller's stack. So this one must not be where a loop's has been.
 */
[[gnu::noinline]] static void reduce()
{
	tbb::parallel_reduce(range(0, 8), 0, [](const range &, int sum) {
		fault("tbb:tbb_parallel_reduce");
		return sum;
	}, std::plus<int>(), tbb::simple_partitioner());
}

static void work()
{
	std::atomic<int> arrived { 0 };

	/* It takes a worker thread to get past this. */
	tbb::parallel_for(range(0, 2), [&](const range &) {
		fault("tbb:tbb_parallel_for");
		for (arrived++; arrived < 2;)
			std::this_thread::yield();
	}, tbb::simple_partitioner());

	tbb::parallel_for(range(0, 16), [](const range &) {
		fault("tbb:tbb_parallel_for");
	}, tbb::simple_partitioner());

	reduce();
}

int main()
{
	tbb::task_scheduler_handle workers { tbb::attach() };
	tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);

	tbb::task_arena(2).execute(work);
	tbb::finalize(workers);
}
