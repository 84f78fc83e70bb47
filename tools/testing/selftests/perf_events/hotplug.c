// SPDX-License-Identifier: GPL-2.0
/* Opening events for a CPU that goes offline and comes back. */
#include "../kselftest_harness.h"
#include "ring.h"

FIXTURE(hotplug) {
	struct perf_event_attr attr;
	int cpu;
	/* A group from before the CPU went offline, which has dropped it for good. */
	int leader;
	int sibling;
};

FIXTURE_SETUP(hotplug)
{
	self->attr = software_attr(PERF_COUNT_SW_CPU_CLOCK);
	self->cpu = sysconf(_SC_NPROCESSORS_CONF) - 1;
	self->leader = event_open(&self->attr, -1, self->cpu, -1);
	if (self->leader < 0)
		SKIP(return, "cannot open an event on CPU %d: %m", self->cpu);
	self->sibling = event_open(&self->attr, -1, self->cpu, self->leader);
	ASSERT_LE(0, self->sibling);

	if (set_cpu_online(self->cpu, false))
		SKIP(return, "cannot take CPU %d offline: %m", self->cpu);
}

FIXTURE_TEARDOWN(hotplug)
{
	set_cpu_online(self->cpu, true);
}

TEST_F(hotplug, unplugged_leader_takes_no_siblings)
{
	int leader;

	ASSERT_EQ(0, set_cpu_online(self->cpu, true));
	EXPECT_EQ(ENODEV, ERRNO_OF(event_open(&self->attr, -1, self->cpu, self->leader)));
	/* Losing its leader has made it one. */
	EXPECT_EQ(ENODEV, ERRNO_OF(event_open(&self->attr, -1, self->cpu, self->sibling)));

	leader = event_open(&self->attr, -1, self->cpu, -1);
	ASSERT_LE(0, leader);
	EXPECT_LE(0, event_open(&self->attr, -1, self->cpu, leader));
}

TEST_F(hotplug, earliest_event_counts)
{
	pid_t child = fork();
	__u64 count;
	int fd;

	ASSERT_LE(0, child);
	if (!child)
		_exit(!!set_cpu_online(self->cpu, true));

	do {
		fd = event_open(&self->attr, -1, self->cpu, -1);
	} while (fd < 0 && errno == ENODEV);
	ASSERT_TRUE(child_succeeds(child));

	ASSERT_EQ(sizeof(count), read(fd, &count, sizeof(count)));
	EXPECT_GT(count, 0);
}

TEST_HARNESS_MAIN
