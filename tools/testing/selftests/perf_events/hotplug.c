// SPDX-License-Identifier: GPL-2.0
/* A CPU that goes offline drops its events for good, but their descriptors stay open. */
#include "../kselftest_harness.h"
#include "ring.h"

TEST(unplugged_leader_takes_no_siblings)
{
	struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
	int cpu = sysconf(_SC_NPROCESSORS_CONF) - 1;
	int leader, sibling;

	leader = event_open(&attr, -1, cpu, -1);
	if (leader < 0)
		SKIP(return, "cannot open an event on CPU %d: %m", cpu);
	sibling = event_open(&attr, -1, cpu, leader);
	ASSERT_LE(0, sibling);

	if (set_cpu_online(cpu, false))
		SKIP(return, "cannot take CPU %d offline: %m", cpu);
	ASSERT_EQ(0, set_cpu_online(cpu, true));

	EXPECT_EQ(ENODEV, ERRNO_OF(event_open(&attr, -1, cpu, leader)));
	/* Losing its leader has made it one. */
	EXPECT_EQ(ENODEV, ERRNO_OF(event_open(&attr, -1, cpu, sibling)));
	close(leader);
	close(sibling);

	leader = event_open(&attr, -1, cpu, -1);
	ASSERT_LE(0, leader);
	EXPECT_LE(0, event_open(&attr, -1, cpu, leader));
}

TEST_HARNESS_MAIN
