// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <errno.h>
#include <internal/record.h>
#include <internal/tags.h>
#include <internal/tests.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include "recording.h"
#include "tests.h"

#define S(name)		PERF_SAMPLE_##name
#define TRAILER		(S(TID) | S(TIME) | S(ID) | S(STREAM_ID) | S(CPU) | S(IDENTIFIER))

static const struct perf_event_attr full_attr = {
	.sample_type		= (PERF_SAMPLE_MAX - 1) & ~S(WEIGHT_STRUCT),
	.read_format		= PERF_FORMAT_ID,
	.branch_sample_type	= PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS,
	.sample_regs_user	= 0x11,
	.sample_regs_intr	= 0x4,
};

/* The pointers in the result lead into the record. */
static int parse(struct perf_event_attr attr)
{
	struct perf_evsel *evsel = perf_evsel__new(&attr);
	int err;

	f.size = sizeof(f);
	err = perf_evsel__parse_record(evsel, data, &f);
	perf_evsel__delete(evsel);
	return err;
}

static void make(__u32 type, const void *body, size_t size)
{
	data_size = 0;
	put_record(type, 0, body, size);
}

static void put_if(__u64 wanted, const void *words, size_t size)
{
	if (wanted)
		put(words, size);
}

/* In the order of the comment in <linux/perf_event.h>, as the kernel writes it. */
static void make_sample(__u64 type)
{
	data_size = 0;
	put_header(PERF_RECORD_SAMPLE, 0, 0);
	put_if(type & S(IDENTIFIER), WORDS(6));
	put_if(type & S(IP), WORDS(1));
	put_if(type & S(TID), WORDS(pair(2, 3)));
	put_if(type & S(TIME), WORDS(4));
	put_if(type & S(ADDR), WORDS(5));
	put_if(type & S(ID), WORDS(6));
	put_if(type & S(STREAM_ID), WORDS(7));
	put_if(type & S(CPU), WORDS(pair(8, 0)));
	put_if(type & S(PERIOD), WORDS(9));
	put_if(type & S(READ), WORDS(10, 11));
	put_if(type & S(CALLCHAIN), WORDS(2, 12, 13));
	put_if(type & S(RAW), WORDS(pair(12, 14), 15));
	put_if(type & S(BRANCH_STACK), WORDS(1, 16, 17, 18, 0, 19));
	put_if(type & S(REGS_USER), WORDS(PERF_SAMPLE_REGS_ABI_64, 20, 21));
	put_if(type & S(STACK_USER), WORDS(16, 22, 23, 8));
	put_if(type & S(WEIGHT_TYPE), WORDS(24));
	put_if(type & S(DATA_SRC), WORDS(25));
	put_if(type & S(TRANSACTION), WORDS(26));
	put_if(type & S(REGS_INTR), WORDS(PERF_SAMPLE_REGS_ABI_32, 27));
	put_if(type & S(PHYS_ADDR), WORDS(28));
	put_if(type & S(CGROUP), WORDS(29));
	put_if(type & S(DATA_PAGE_SIZE), WORDS(30));
	put_if(type & S(CODE_PAGE_SIZE), WORDS(31));
	put_if(type & S(AUX), WORDS(8, 32));
	((struct perf_event_header *)data)->size = data_size;
}

static bool is(__u64 wanted, __u64 value, __u64 expected)
{
	return value == (wanted ? expected : 0);
}

static __u64 word(const void *words, int idx)
{
	return words ? ((const __u64 *)words)[idx] : 0;
}

static int check_sample(__u64 type)
{
	struct perf_event_attr attr = full_attr;
	struct perf_event_header *header = (void *)data;

	attr.sample_type = type;
	make_sample(type);
	CHECK(!parse(attr));
	CHECK(f.present == (type | (type & S(IDENTIFIER) ? S(ID) : 0)));
	CHECK(is(type & S(IP), f.ip, 1));
	CHECK(is(type & S(TID), f.pid, 2) && is(type & S(TID), f.tid, 3));
	CHECK(is(type & S(TIME), f.time, 4));
	CHECK(is(type & S(ADDR), f.addr, 5));
	CHECK(is(type & (S(ID) | S(IDENTIFIER)), f.id, 6));
	CHECK(is(type & S(STREAM_ID), f.stream_id, 7));
	CHECK(is(type & S(CPU), f.cpu, 8));
	CHECK(is(type & S(PERIOD), f.period, 9));
	CHECK(is(type & S(READ), word(f.read.words, 1), 11));
	CHECK(is(type & S(CALLCHAIN), f.callchain_nr, 2));
	CHECK(is(type & S(CALLCHAIN), word(f.callchain, 1), 13));
	CHECK(is(type & S(RAW), f.raw_size, 12));
	CHECK(is(type & S(RAW), f.raw ? *(const __u32 *)f.raw : 0, 14));
	CHECK(is(type & S(BRANCH_STACK), f.branch_nr, 1));
	CHECK(is(type & S(BRANCH_STACK), f.branch_hw_idx, 16));
	CHECK(is(type & S(BRANCH_STACK), word(f.branches, 1), 18));
	CHECK(is(type & S(BRANCH_STACK), word(f.branch_counters, 0), 19));
	CHECK(is(type & S(REGS_USER), f.user_regs.mask, 0x11));
	CHECK(is(type & S(REGS_USER), word(f.user_regs.values, 1), 21));
	CHECK(is(type & S(STACK_USER), f.user_stack_size, 8));
	CHECK(is(type & S(STACK_USER), word(f.user_stack, 0), 22));
	CHECK(is(type & S(WEIGHT_TYPE), f.weight.full, 24));
	CHECK(is(type & S(DATA_SRC), f.data_src, 25));
	CHECK(is(type & S(TRANSACTION), f.transaction, 26));
	CHECK(is(type & S(REGS_INTR), f.intr_regs.abi, PERF_SAMPLE_REGS_ABI_32));
	CHECK(is(type & S(REGS_INTR), word(f.intr_regs.values, 0), 27));
	CHECK(is(type & S(PHYS_ADDR), f.phys_addr, 28));
	CHECK(is(type & S(CGROUP), f.cgroup, 29));
	CHECK(is(type & S(DATA_PAGE_SIZE), f.data_page_size, 30));
	CHECK(is(type & S(CODE_PAGE_SIZE), f.code_page_size, 31));
	CHECK(is(type & S(AUX), f.aux_size, 8) && is(type & S(AUX), word(f.aux, 0), 32));

	while (header->size-- > sizeof(*header))
		__T("a truncated sample was parsed", parse(attr) == -EFAULT && !f.present);
	return 0;
}

static int test_sample_bits(void)
{
	CHECK(PERF_SAMPLE_MAX == 1 << 25);
	CHECK(!check_sample(0) && !check_sample(full_attr.sample_type));
	for (__u64 bit = 1; bit < PERF_SAMPLE_MAX; bit <<= 1)
		CHECK(!check_sample(bit) && !check_sample(full_attr.sample_type & ~bit));
	return 0;
}

static int parse_as(__u64 sample_type)
{
	struct perf_event_attr attr = full_attr;

	attr.sample_type = sample_type;
	return parse(attr);
}

static int test_odd_sizes(void)
{
	/* The size in bytes wraps to 8. */
	make(PERF_RECORD_SAMPLE, WORDS((1ULL << 61) + 1, 0, 0, 0, 0, 0));
	CHECK(parse_as(S(CALLCHAIN)) == -EFAULT && parse_as(S(BRANCH_STACK)) == -EFAULT);
	CHECK(parse_as(PERF_SAMPLE_MAX) == -EOPNOTSUPP);
	make(PERF_RECORD_SAMPLE, WORDS(8, 0, 9));
	CHECK(parse_as(S(STACK_USER)) == -EFAULT);

	/* A kernel thread has neither registers nor a stack in user space. */
	make(PERF_RECORD_SAMPLE, WORDS(PERF_SAMPLE_REGS_ABI_NONE, 0, 7));
	CHECK(!parse_as(S(REGS_USER) | S(STACK_USER) | S(CGROUP)));
	CHECK(!f.user_regs.mask && !f.user_stack_size && f.cgroup == 7);
	return 0;
}

static int test_trailers(void)
{
	for (__u64 type = TRAILER; type; type = (type - 1) & TRAILER) {
		struct perf_event_attr attr = { .sample_type = type | S(IP), .sample_id_all = 1 };
		struct perf_event_header *header = (void *)data;

		make(PERF_RECORD_LOST, WORDS(98, 99));
		put_if(type & S(TID), WORDS(pair(2, 3)));
		put_if(type & S(TIME), WORDS(4));
		put_if(type & S(ID), WORDS(6));
		put_if(type & S(STREAM_ID), WORDS(7));
		put_if(type & S(CPU), WORDS(pair(8, 0)));
		put_if(type & S(IDENTIFIER), WORDS(6));
		header->size = data_size;

		CHECK(!parse(attr) && (f.present & ~S(ID)) == (type & ~S(ID)));
		CHECK(is(type & S(TID), f.tid, 3) && is(type & S(TIME), f.time, 4));
		CHECK(is(type & (S(ID) | S(IDENTIFIER)), f.id, 6));
		CHECK(is(type & S(STREAM_ID), f.stream_id, 7) && is(type & S(CPU), f.cpu, 8));

		header->size -= 3 * sizeof(__u64);
		CHECK(parse(attr) == -EFAULT);
		attr.sample_id_all = 0;
		CHECK(!parse(attr) && !f.present);
	}
	return 0;
}

static int test_read_formats(void)
{
	struct perf_counts_values v;
	struct perf_read_format read;

	for (__u64 format = 0; format < PERF_FORMAT_MAX; format++) {
		__u64 group = format & PERF_FORMAT_GROUP, nr = group ? 3 : 1;

		data_size = 0;
		put(WORDS(group ? nr : 10));
		put_if(format & PERF_FORMAT_TOTAL_TIME_ENABLED, WORDS(1));
		put_if(format & PERF_FORMAT_TOTAL_TIME_RUNNING, WORDS(2));
		for (__u64 i = 0; i < nr; i++) {
			put_if(group, WORDS(10 + i));
			put_if(format & PERF_FORMAT_ID, WORDS(20 + i));
			put_if(format & PERF_FORMAT_LOST, WORDS(30 + i));
		}

		for (size_t size = 0; size < data_size; size++)
			CHECK(perf_read_format__parse(&read, format, data, size) == -EFAULT);
		CHECK(perf_read_format__parse(&read, format, data, sizeof(data)) == (int)data_size);
		CHECK(read.nr == nr && perf_read_format__get(&read, nr, &v) == -ERANGE);
		for (__u64 i = 0; i < nr; i++) {
			CHECK(!perf_read_format__get(&read, i, &v) && v.val == 10 + i);
			CHECK(is(format & PERF_FORMAT_TOTAL_TIME_ENABLED, v.ena, 1));
			CHECK(is(format & PERF_FORMAT_TOTAL_TIME_RUNNING, v.run, 2));
			CHECK(is(format & PERF_FORMAT_ID, v.id, 20 + i));
			CHECK(is(format & PERF_FORMAT_LOST, v.lost, 30 + i));
		}
	}
	CHECK(perf_read_format__parse(&read, PERF_FORMAT_MAX, data, 8) == -EOPNOTSUPP);
	return 0;
}

static int test_markers(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_MARKER, .sample_type = S(RAW),
	};

	make(PERF_RECORD_SAMPLE, WORDS(pair(20, 5), 77, 42));
	CHECK(!parse(attr) && f.marker_type == 77 && f.marker_size == 5 && f.marker == &data[3]);
	make(PERF_RECORD_SAMPLE, WORDS(pair(12, 0), 77));
	CHECK(!parse(attr) && f.marker && !f.marker_size);
	make(PERF_RECORD_SAMPLE, WORDS(pair(4, 0)));
	CHECK(parse(attr) == -EFAULT);
	make(PERF_RECORD_SAMPLE, WORDS(pair(20, 9), 77, 42));
	CHECK(parse(attr) == -EFAULT && !f.marker);
	attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	CHECK(!parse(attr) && !f.marker);
	return 0;
}

static int test_counter_reads(void)
{
	struct perf_event_attr attr = {
		.sample_type = S(TIME), .sample_id_all = 1, .read_format = PERF_FORMAT_GROUP,
	};
	struct perf_counts_values v;

	make(PERF_RECORD_COUNTER_READ, WORDS(2, 10, 11, 4));
	CHECK(!parse(attr) && f.present == (S(TIME) | S(READ)) && f.time == 4);
	CHECK(!perf_read_format__get(&f.read, 1, &v) && v.val == 11);
	make(PERF_RECORD_COUNTER_READ, WORDS(3, 10, 11, 4));
	CHECK(parse(attr) == -EFAULT);
	make(PERF_RECORD_READ, WORDS(pair(2, 3), 1, 10, 4));
	CHECK(!parse(attr) && f.tid == 3 && f.time == 4);
	CHECK(!perf_read_format__get(&f.read, 0, &v) && v.val == 10);
	return 0;
}

static int test_struct_sizes(void)
{
	struct perf_event_attr attr = full_attr;
	struct perf_evsel *evsel = perf_evsel__new(&attr);
	struct {
		struct perf_record_fields	f;
		__u64				newer, beyond;
	} big;

	make_sample(attr.sample_type);
	memset(&big, 0xff, sizeof(big));
	big.f.size = offsetof(struct perf_record_fields, addr);
	CHECK(!perf_evsel__parse_record(evsel, data, &big.f));
	CHECK(big.f.time == 4 && big.f.addr == ~0ULL && big.f.marker_size == ~0ULL);
	big.f.size = sizeof(big.f) + sizeof(big.newer);
	CHECK(!perf_evsel__parse_record(evsel, data, &big.f));
	CHECK(big.f.addr == 5 && !big.newer && big.beyond == ~0ULL);
	big.f.size = 0;
	CHECK(perf_evsel__parse_record(evsel, data, &big.f) == -EINVAL);
	perf_evsel__delete(evsel);
	return 0;
}

/* Only a recording can give events ids without the kernel. The config is the id. */
static void event(__u64 id, unsigned int tag, __u64 sample_type)
{
	put_event((struct perf_event_attr) {
		.config = id, .tagged = !!tag, .record_tag = tag,
		.sample_type = sample_type, .sample_id_all = 1,
	}, id);
}

static bool next_is(__u64 id)
{
	return next() == 1 && f.evsel && perf_evsel__attr(f.evsel)->config == id &&
	       perf_evlist__record_evsel(perf_reader__evlist(reader), f.header) == f.evsel;
}

static int test_by_id(void)
{
	begin_pipe();
	event(1, 0, S(IP) | S(ID) | S(CPU));
	event(2, 0, S(TIME) | S(ID) | S(CPU));
	put_sample(0, WORDS(4, 2, 0));
	put_sample(0, WORDS(5, 1, 0));
	put_record(PERF_RECORD_SWITCH, 0, WORDS(6, 2, 0));
	put_sample(0, WORDS(5, 3, 0));
	CHECK(!open_recording(0) && next_is(2) && f.time == 4 && next_is(1) && f.ip == 5);
	CHECK(next_is(2) && f.time == 6 && next() == -EBADMSG);
	return 0;
}

static int test_by_identifier(void)
{
	begin_pipe();
	event(1, 0, S(IDENTIFIER));
	event(2, 0, S(IDENTIFIER) | S(TID) | S(TIME));
	put_sample(0, WORDS(2, pair(2, 3), 4));
	put_sample(0, WORDS(1));
	put_record(PERF_RECORD_SWITCH, 0, WORDS(pair(2, 3), 5, 2));
	/* Its body has a known length, and its trailer is longer than the first event's. */
	put_record(PERF_RECORD_BPF_EVENT, 0, WORDS(0, 0, pair(2, 3), 6, 2));
	CHECK(!open_recording(0) && next_is(2) && f.time == 4 && next_is(1));
	CHECK(next_is(2) && f.time == 5);
	CHECK(next_is(2) && f.time == 6);
	return 0;
}

static int test_by_tag(void)
{
	begin_pipe();
	event(1, 1, S(TIME));
	event(2, 510, 0);
	event(3, 511, S(IDENTIFIER) | S(IP));
	event(4, 511, S(IDENTIFIER) | S(ADDR));
	event(5, 7, S(PERIOD));
	event(6, 7, S(PERIOD));
	put_header(PERF_RECORD_SAMPLE, TAG(510), 0);
	put_record(PERF_RECORD_SWITCH, TAG(1) | PERF_RECORD_MISC_SWITCH_OUT, WORDS(4));
	put_sample(TAG(511), WORDS(4, 5));
	put_sample(TAG(7), WORDS(9));
	put_record(PERF_RECORD_COMM, 0, WORDS(pair(2, 3), 0, 6));
	put_sample(TAG(2), WORDS(0));
	put_sample(0, WORDS(0));
	CHECK(!open_recording(0) && next_is(2) && !f.present && next_is(1) && f.time == 4);
	CHECK(next_is(4) && f.addr == 5);
	__T("a shared tag tells a layout, but no event", next() == 1 && !f.evsel && f.period == 9);
	__T("a tool's record has the first layout", next() == 1 && !f.evsel && f.time == 6);
	CHECK(next() == -EBADMSG && next() == -EBADMSG && !next());
	return 0;
}

static int test_assign_tags(void)
{
	struct perf_evlist *evlist = perf_evlist__new();
	struct perf_event_attr attr = {};
	struct perf_evsel *evsel;
	int nr = 0;

	for (int i = 0; i < 512; i++)
		perf_evlist__add(evlist, perf_evsel__new(&attr));
	perf_evlist__assign_tags(evlist);
	perf_evlist__for_each_evsel(evlist, evsel) {
		attr = *perf_evsel__attr(evsel);
		nr++;
		CHECK(attr.tagged && attr.record_tag == min(nr, 511));
		CHECK(is(nr > 510, attr.sample_type, S(IDENTIFIER)));
	}
	perf_evlist__delete(evlist);
	return 0;
}

static int test_removed_event(void)
{
	struct perf_evlist *evlist;
	struct perf_evsel *member;

	begin_pipe();
	event(1, 0, S(IDENTIFIER));
	event(2, 0, S(IDENTIFIER));
	put_sample(0, WORDS(2));
	CHECK(!open_recording(0) && next_is(2));
	evlist = perf_reader__evlist(reader);
	member = f.evsel;
	perf_evlist__set_leader(evlist);

	perf_evlist__remove(evlist, member);
	CHECK(perf_evlist__id2sid(evlist, 1) && !perf_evlist__id2sid(evlist, 2));
	CHECK(member->leader->nr_members == 1);
	perf_evsel__delete(member);
	return 0;
}

static int test_implied(void)
{
	const __u64 implied = S(TID) | S(CPU) | S(PERIOD);
	const struct perf_tag_info info[] = {
		{ .tag = 1, .event_tag = 1, .cpu = 4, .implied = implied, .period = 9 },
		{ .tag = 2, .event_tag = 1, .cpu = 5, .implied = implied, .period = 9 },
	};

	begin_pipe();
	put_feature(PERF_FEATURE_TAG_INFO, info, sizeof(info));
	event(1, 1, S(RAW));
	put_sample(TAG(1), WORDS(pair(12, 0), pair(31, 0)));
	put_record(PERF_RECORD_COMM, 0, WORDS(pair(30, 31), 0));
	put_record(PERF_RECORD_FORK, TAG(1), WORDS(pair(40, 30), pair(41, 31), 0));
	put_sample(TAG(2), WORDS(pair(12, 0), pair(31, 0)));
	put_sample(TAG(2), WORDS(pair(12, 0), pair(41, 0)));
	put_sample(TAG(2), WORDS(pair(12, 0), pair(0, 0)));
	CHECK(!open_recording(0) && next_is(1) && f.present == (S(RAW) | implied));
	CHECK(f.cpu == 4 && f.period == 9 && f.tid == 31 && f.pid == -1U);
	CHECK(next() == 1 && next_is(1) && f.present == S(CPU) && f.cpu == 4);
	CHECK(next_is(1) && f.cpu == 5 && f.tid == 31 && f.pid == 30);
	CHECK(next_is(1) && f.pid == 40 && next_is(1) && !f.pid);
	return 0;
}

int test_record(int argc, char **argv)
{
	__T_START;

	test_sample_bits();
	test_odd_sizes();
	test_trailers();
	test_read_formats();
	test_markers();
	test_counter_reads();
	test_struct_sizes();
	test_by_id();
	test_by_identifier();
	test_by_tag();
	test_assign_tags();
	test_removed_event();
	test_implied();
	close_recording();

	__T_END;
	return tests_failed == 0 ? 0 : -1;
}
