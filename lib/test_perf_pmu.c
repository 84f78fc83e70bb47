// SPDX-License-Identifier: GPL-2.0
/*
 * PMUs with known counts, for tests on machines without any.
 *
 * An uncore PMU cannot sample, has a cpumask, moves when its CPU goes offline,
 * and has so few counters that it multiplexes. Event N counts N per microsecond
 * on a counter. The exception is "level", which always reads 42.
 *
 * With cores=, there are also core PMUs, which take sampling events but never
 * overflow, and one like x86's msr, which follows tasks and never multiplexes.
 * An event that samples branches gets a sample whenever it leaves a core PMU.
 *
 * With stepped=1, only writing to the parameter "steps" makes events count, each
 * at a rate of its own. Two runs of a test then count exactly the same.
 *
 * Writing to the parameter "replug" takes all PMUs away from their open events, as
 * unbinding a driver does, and registers them anew.
 */
#include <linux/cpuhotplug.h>
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#define MAX_PMUS	32
#define EVENT_MASK	0xff
#define LEVEL_EVENT	0xff
#define LEVEL		42
#define MIN_STEP	BIT(20)
#define STEP_MASK	(BIT(22) - 1)

static char *name = "uncore_test";
module_param(name, charp, 0444);
MODULE_PARM_DESC(name, "The uncore PMUs are called NAME_0, NAME_1 and so on");

static unsigned char uncores = 2;
module_param(uncores, byte, 0444);
MODULE_PARM_DESC(uncores, "The number of uncore PMUs");

static unsigned char cores;
module_param(cores, byte, 0444);
MODULE_PARM_DESC(cores, "The number of types of core; core_test_N has every such CPU from N on");

static unsigned short counters = 2;
module_param(counters, ushort, 0444);
MODULE_PARM_DESC(counters, "The number of counters of an uncore PMU, or of a core");

static bool no_exclude;
module_param(no_exclude, bool, 0444);
MODULE_PARM_DESC(no_exclude, "The core PMUs refuse the exclude bits too");

static bool scoped;
module_param(scoped, bool, 0444);
MODULE_PARM_DESC(scoped, "Have free_test, with a scope: the core moves its CPU-wide events");

static bool stepped;
module_param(stepped, bool, 0444);
MODULE_PARM_DESC(stepped, "Count steps instead of microseconds");

static unsigned int steps;
module_param(steps, uint, 0644);
MODULE_PARM_DESC(steps, "Raise this to make the running events count");

enum test_kind {
	TEST_UNCORE,
	TEST_CORE,
	TEST_FREE_RUNNING,
};

struct test_pmu {
	struct pmu		pmu;
	struct hlist_node	hotplug;
	char			name[32];
	enum test_kind		kind;
	/* Among those of its kind. */
	int			index;
	int			cpu;
	/* Two CPUs have events while they migrate. */
	atomic_t		in_use;
};

static struct test_pmu instances[MAX_PMUS];
static int nr_instances;
static DEFINE_PER_CPU(atomic_t, core_in_use);
static enum cpuhp_state hotplug_state;

static struct test_pmu *to_test_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct test_pmu, pmu);
}

static u64 test_clock(void)
{
	if (stepped)
		return READ_ONCE(steps);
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
	return nr <= counters;
}

/* A task's events count the same wherever it runs. */
static u64 step_of(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	u64 key[] = {
		attr->type, attr->config, attr->config1, attr->config2,
		attr->exclude_user, attr->exclude_kernel, attr->exclude_guest,
		event->attach_state & PERF_ATTACH_TASK ? -1 : event->cpu,
		to_test_pmu(event->pmu) - instances,
	};

	return MIN_STEP + (jhash(key, sizeof(key), 0) & STEP_MASK);
}

static bool test_core_filter(struct pmu *pmu, int cpu)
{
	return cpu % cores != to_test_pmu(pmu)->index;
}

static int test_event_init(struct perf_event *event)
{
	struct test_pmu *test = to_test_pmu(event->pmu);
	u32 type = event->attr.type;

	if (test->kind == TEST_CORE) {
		if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
			type = event->pmu->type;
		if (event->cpu >= 0 && test_core_filter(event->pmu, event->cpu))
			return -ENOENT;
	}
	if (type != event->pmu->type)
		return -ENOENT;
	if (test->kind != TEST_CORE && is_sampling_event(event))
		return -EINVAL;
	if (test->kind != TEST_FREE_RUNNING && !group_fits(event))
		return -EINVAL;

	event->hw.config = stepped ? step_of(event) : event->attr.config & EVENT_MASK;
	if (test->kind == TEST_UNCORE) {
		if (event->cpu < 0)
			return -EINVAL;
		event->cpu = test->cpu;
	}
	return 0;
}

static void test_event_read(struct perf_event *event)
{
	u64 rate = event->hw.config, now = test_clock();

	if (rate == LEVEL_EVENT)
		local64_set(&event->count, LEVEL);
	else if (!(event->hw.state & PERF_HES_STOPPED))
		local64_add(rate * (now - local64_xchg(&event->hw.prev_count, now)), &event->count);
}

static void test_event_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, test_clock());
	event->hw.state = 0;
}

static void test_event_stop(struct perf_event *event, int flags)
{
	test_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static atomic_t *counters_in_use(struct test_pmu *test)
{
	return test->kind == TEST_CORE ? this_cpu_ptr(&core_in_use) : &test->in_use;
}

static int test_event_add(struct perf_event *event, int flags)
{
	struct test_pmu *test = to_test_pmu(event->pmu);
	int limit = test->kind == TEST_FREE_RUNNING ? INT_MAX : counters;

	if (!atomic_add_unless(counters_in_use(test), 1, limit))
		return -EAGAIN;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		test_event_start(event, flags);
	return 0;
}

/* config1 says what the PMU has, whatever was asked for: 1 is a stack, and 2 adds counters. */
static void output_branch_sample(struct perf_event *event)
{
	DEFINE_RAW_FLEX(struct perf_branch_stack, stack, entries, 1);
	struct perf_sample_data data;
	struct pt_regs regs = {};
	u64 counter = LEVEL;

	perf_fetch_caller_regs(&regs);
	perf_sample_data_init(&data, 0, 1);
	stack->nr = 1;
	if (event->attr.config1)
		perf_sample_save_brstack(&data, event, stack,
					 event->attr.config1 > 1 ? &counter : NULL);
	event->overflow_handler(event, &data, &regs);
}

static void test_event_del(struct perf_event *event, int flags)
{
	if (is_sampling_event(event) && has_branch_stack(event))
		output_branch_sample(event);

	test_event_stop(event, flags);
	atomic_dec(counters_in_use(to_test_pmu(event->pmu)));
}

static int test_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct test_pmu *test = hlist_entry(node, struct test_pmu, hotplug);
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);

	if (test->kind == TEST_UNCORE && cpu == test->cpu && target < nr_cpu_ids) {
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

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };

static const struct attribute_group *task_attr_groups[] = { &format_group, NULL };

static const struct attribute_group *uncore_attr_groups[] = {
	&(struct attribute_group) { .attrs = cpumask_attrs },
	&format_group,
	&(struct attribute_group) { .name = "events", .attrs = event_attrs },
	NULL
};

static int add_instance(enum test_kind kind, int index)
{
	struct test_pmu *test = &instances[nr_instances];
	int type = -1, err;

	if (nr_instances == MAX_PMUS)
		return -EINVAL;

	test->kind = kind;
	test->index = index;
	test->pmu = (struct pmu) {
		.module		= THIS_MODULE,
		.capabilities	= PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups	= task_attr_groups,
		.event_init	= test_event_init,
		.add		= test_event_add,
		.del		= test_event_del,
		.start		= test_event_start,
		.stop		= test_event_stop,
		.read		= test_event_read,
	};

	switch (kind) {
	case TEST_UNCORE:
		snprintf(test->name, sizeof(test->name), "%s_%d", name, index);
		test->pmu.task_ctx_nr = perf_invalid_context;
		test->pmu.attr_groups = uncore_attr_groups;
		/* The last, as the first CPU cannot always go offline. */
		test->cpu = cpumask_last(cpu_online_mask);
		break;
	case TEST_CORE:
		snprintf(test->name, sizeof(test->name), "core_test_%d", index);
		test->pmu.task_ctx_nr = perf_hw_context;
		test->pmu.filter = test_core_filter;
		test->pmu.capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE;
		if (no_exclude)
			test->pmu.capabilities |= PERF_PMU_CAP_NO_EXCLUDE;
		/* That of events such as "cycles". */
		if (!index)
			type = PERF_TYPE_RAW;
		break;
	case TEST_FREE_RUNNING:
		strscpy(test->name, "free_test");
		test->pmu.task_ctx_nr = perf_sw_context;
		if (scoped)
			test->pmu.scope = PERF_PMU_SCOPE_SYS_WIDE;
		break;
	}

	err = perf_pmu_register(&test->pmu, test->name, type);
	if (err)
		return err;

	err = cpuhp_state_add_instance_nocalls(hotplug_state, &test->hotplug);
	if (err)
		perf_pmu_unregister(&test->pmu);
	else
		nr_instances++;
	return err;
}

static void remove_instances(void)
{
	for (int nr = nr_instances - 1; nr >= 0; nr--) {
		cpuhp_state_remove_instance_nocalls(hotplug_state, &instances[nr].hotplug);
		perf_pmu_unregister(&instances[nr].pmu);
	}
	nr_instances = 0;
}

static int add_instances(void)
{
	int ret = cores || scoped ? add_instance(TEST_FREE_RUNNING, 0) : 0;

	for (int i = 0; !ret && i < cores; i++)
		ret = add_instance(TEST_CORE, i);
	for (int i = 0; !ret && i < uncores; i++)
		ret = add_instance(TEST_UNCORE, i);
	if (ret)
		remove_instances();
	return ret;
}

static int replug(const char *value, const struct kernel_param *param)
{
	int ret;

	/* A perf_pmu_unregister() that cannot fail does not look for events. */
	if (__builtin_types_compatible_p(typeof(perf_pmu_unregister(NULL)), void))
		return -EOPNOTSUPP;
	if (THIS_MODULE->state != MODULE_STATE_LIVE || !try_module_get(THIS_MODULE))
		return -EBUSY;

	remove_instances();
	ret = add_instances();
	module_put(THIS_MODULE);
	return ret;
}
module_param_call(replug, replug, NULL, NULL, 0200);
MODULE_PARM_DESC(replug, "Write to this to unregister the PMUs and register them again");

static int __init test_pmu_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/test:online", NULL,
					  test_cpu_offline);

	if (ret < 0)
		return ret;

	hotplug_state = ret;
	ret = add_instances();
	if (ret)
		cpuhp_remove_multi_state(hotplug_state);
	return ret;
}
module_init(test_pmu_init);

static void __exit test_pmu_exit(void)
{
	remove_instances();
	cpuhp_remove_multi_state(hotplug_state);
}
module_exit(test_pmu_exit);

MODULE_DESCRIPTION("PMUs with known counts, for tests");
MODULE_LICENSE("GPL");
