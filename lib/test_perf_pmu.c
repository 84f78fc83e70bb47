// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU that behaves like an uncore one, for tests on machines without any.
 *
 * It cannot sample, has a cpumask, moves when its CPU goes offline, and has so
 * few counters that it multiplexes. Its counts are known: event N counts N per
 * microsecond on a counter. The exception is "level", which always reads 42.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#define NR_INSTANCES	2
#define NR_COUNTERS	2
#define EVENT_MASK	0xff
#define LEVEL_EVENT	0xff
#define LEVEL		42

static char *name = "uncore_test";
module_param(name, charp, 0444);
MODULE_PARM_DESC(name, "The PMUs are called NAME_0 and NAME_1");

struct test_pmu {
	struct pmu		pmu;
	struct hlist_node	hotplug;
	char			name[32];
	int			cpu;
	/* Two CPUs have events while they migrate. */
	atomic_t		in_use;
};

static struct test_pmu instances[NR_INSTANCES];
static enum cpuhp_state hotplug_state;

static struct test_pmu *to_test_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct test_pmu, pmu);
}

static u64 now_us(void)
{
	return div_u64(ktime_get_mono_fast_ns(), NSEC_PER_USEC);
}

static bool group_fits(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	int nr = 1;

	if (leader == event)
		return true;

	nr += leader->pmu == event->pmu;
	for_each_sibling_event(sibling, leader)
		nr += sibling->pmu == event->pmu;
	return nr <= NR_COUNTERS;
}

static int test_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 || !group_fits(event))
		return -EINVAL;

	event->cpu = to_test_pmu(event->pmu)->cpu;
	return 0;
}

static void test_event_read(struct perf_event *event)
{
	u64 rate = event->attr.config & EVENT_MASK, now = now_us();

	if (rate == LEVEL_EVENT)
		local64_set(&event->count, LEVEL);
	else if (!(event->hw.state & PERF_HES_STOPPED))
		local64_add(rate * (now - local64_xchg(&event->hw.prev_count, now)), &event->count);
}

static void test_event_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, now_us());
	event->hw.state = 0;
}

static void test_event_stop(struct perf_event *event, int flags)
{
	test_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int test_event_add(struct perf_event *event, int flags)
{
	if (!atomic_add_unless(&to_test_pmu(event->pmu)->in_use, 1, NR_COUNTERS))
		return -EAGAIN;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		test_event_start(event, flags);
	return 0;
}

static void test_event_del(struct perf_event *event, int flags)
{
	test_event_stop(event, flags);
	atomic_dec(&to_test_pmu(event->pmu)->in_use);
}

static int test_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct test_pmu *test = hlist_entry(node, struct test_pmu, hotplug);
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);

	if (cpu == test->cpu && target < nr_cpu_ids) {
		test->cpu = target;
		perf_pmu_migrate_context(&test->pmu, cpu, target);
	}
	return 0;
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", to_test_pmu(dev_get_drvdata(dev))->cpu);
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *cpumask_attrs[] = { &dev_attr_cpumask.attr, NULL };

/* As on Intel's memory controllers, whose named events and metrics then parse. */
PMU_FORMAT_ATTR(event, "config:0-7");
PMU_FORMAT_ATTR(umask, "config:8-15");

static struct attribute *format_attrs[] = {
	&format_attr_event.attr,
	&format_attr_umask.attr,
	NULL
};

PMU_EVENT_ATTR_STRING(ticks, event_ticks, "event=1");
PMU_EVENT_ATTR_STRING(reads, event_reads, "event=16");
PMU_EVENT_ATTR_STRING(reads.scale, event_reads_scale, "6.103515625e-5");
PMU_EVENT_ATTR_STRING(reads.unit, event_reads_unit, "MiB");
PMU_EVENT_ATTR_STRING(package, event_package, "event=3");
PMU_EVENT_ATTR_STRING(package.per-pkg, event_package_per_pkg, "1");
PMU_EVENT_ATTR_STRING(level, event_level, "event=0xff");
PMU_EVENT_ATTR_STRING(level.snapshot, event_level_snapshot, "1");

static struct attribute *event_attrs[] = {
	&event_ticks.attr.attr,
	&event_reads.attr.attr,
	&event_reads_scale.attr.attr,
	&event_reads_unit.attr.attr,
	&event_package.attr.attr,
	&event_package_per_pkg.attr.attr,
	&event_level.attr.attr,
	&event_level_snapshot.attr.attr,
	NULL
};

static const struct attribute_group *attr_groups[] = {
	&(struct attribute_group) { .attrs = cpumask_attrs },
	&(struct attribute_group) { .name = "format", .attrs = format_attrs },
	&(struct attribute_group) { .name = "events", .attrs = event_attrs },
	NULL
};

static int __init add_instance(struct test_pmu *test)
{
	int err;

	test->pmu = (struct pmu) {
		.module		= THIS_MODULE,
		.task_ctx_nr	= perf_invalid_context,
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups	= attr_groups,
		.event_init	= test_event_init,
		.add		= test_event_add,
		.del		= test_event_del,
		.start		= test_event_start,
		.stop		= test_event_stop,
		.read		= test_event_read,
	};
	snprintf(test->name, sizeof(test->name), "%s_%td", name, test - instances);

	/* The last, as the first CPU cannot always go offline. */
	test->cpu = cpumask_last(cpu_online_mask);

	err = perf_pmu_register(&test->pmu, test->name, -1);
	if (err)
		return err;

	err = cpuhp_state_add_instance_nocalls(hotplug_state, &test->hotplug);
	if (err)
		perf_pmu_unregister(&test->pmu);
	return err;
}

static void remove_instances(int nr)
{
	while (nr--) {
		cpuhp_state_remove_instance_nocalls(hotplug_state, &instances[nr].hotplug);
		perf_pmu_unregister(&instances[nr].pmu);
	}
	cpuhp_remove_multi_state(hotplug_state);
}

static int __init test_pmu_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/test:online", NULL,
					  test_cpu_offline);

	if (ret < 0)
		return ret;

	hotplug_state = ret;
	for (int i = 0; i < NR_INSTANCES; i++) {
		ret = add_instance(&instances[i]);
		if (ret) {
			remove_instances(i);
			return ret;
		}
	}
	return 0;
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	remove_instances(NR_INSTANCES);
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("An uncore-like PMU with known counts, for tests");
MODULE_LICENSE("GPL");
