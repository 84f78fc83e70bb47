/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Making up records and recordings, for tests that need no support from the kernel. */
#ifndef TESTS_RECORDING_H
#define TESTS_RECORDING_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <perf/event.h>
#include <perf/reader.h>

#define CHECK(cond)	__T(#cond, cond)
#define MAGIC		0x32454c4946524550ULL
#define TAG(tag)	((tag) << PERF_RECORD_MISC_TAG_SHIFT)

/* Expands to two arguments: an array of words, and its size. */
#define WORDS(...)	ARGUMENTS(ARRAY(__VA_ARGS__), sizeof(ARRAY(__VA_ARGS__)))
#define ARRAY(...)	((const __u64[]) { __VA_ARGS__ })
#define ARGUMENTS(...)	__VA_ARGS__

/* Each test file has one recording under construction, and one reader. */
static __u64 data[1 << 16];
static size_t data_size;
static FILE *file;
static struct perf_reader *reader;
static struct perf_record_fields f;

/* Two u32s in one word, in either byte order. */
static inline __u64 pair(__u32 first, __u32 second)
{
	__u32 halves[] = { first, second };
	__u64 word;

	memcpy(&word, halves, sizeof(word));
	return word;
}

static inline void put(const void *bytes, size_t size)
{
	if (size > sizeof(data) - data_size)
		abort();
	memcpy((void *)data + data_size, bytes, size);
	data_size += size;
}

static inline void put_header(__u32 type, __u16 misc, size_t body_size)
{
	struct perf_event_header header = { type, misc, sizeof(header) + body_size };

	put(&header, sizeof(header));
}

static inline void put_record(__u32 type, __u16 misc, const void *body, size_t size)
{
	put_header(type, misc, size);
	put(body, size);
}

static inline void put_sample(__u16 misc, const void *body, size_t size)
{
	put_record(PERF_RECORD_SAMPLE, misc, body, size);
}

static inline void put_feature(__u64 feature, const void *body, size_t size)
{
	put_header(PERF_RECORD_HEADER_FEATURE, 0, sizeof(feature) + size);
	put(&feature, sizeof(feature));
	put(body, size);
}

static inline void put_event(struct perf_event_attr attr, __u64 id)
{
	attr.size = sizeof(attr);
	put_header(PERF_RECORD_HEADER_ATTR, 0, sizeof(attr) + sizeof(id));
	put(&attr, sizeof(attr));
	put(&id, sizeof(id));
}

static inline void begin_pipe(void)
{
	data_size = 0;
	put(WORDS(MAGIC, 16));
}

static inline void close_recording(void)
{
	perf_reader__delete(reader);
	if (file)
		fclose(file);
	reader = NULL;
	file = NULL;
}

static inline int open_recording(unsigned int flags)
{
	close_recording();
	file = tmpfile();
	reader = perf_reader__new(flags);
	if (!file || !reader || pwrite(fileno(file), data, data_size, 0) != (ssize_t)data_size)
		abort();
	return perf_reader__open_fd(reader, fileno(file));
}

/* Passes over the records of perf itself. */
static inline int next(void)
{
	int ret;

	f.size = sizeof(f);
	do {
		ret = perf_reader__next(reader, &f);
	} while (ret > 0 && f.header->type >= PERF_RECORD_USER_TYPE_START);
	return ret;
}

#endif /* TESTS_RECORDING_H */
