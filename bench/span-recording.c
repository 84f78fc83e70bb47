// SPDX-License-Identifier: GPL-2.0
/*
 * usage: span-recording MARKERS > FILE
 * Write a recording of threads whose requests have three phases, with a sample
 * in each. A guest would take many minutes to record as much.
 */
#include <linux/perf_event.h>
#include <perf/marker.h>

#define THREADS		8
#define FINISHED_ROUND	68
#define HEADER_ATTR	64
#define FIELDS		(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_TIME)

enum { CLOCK_ID = 1, MARKER_ID };

struct record {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
	/* Only for a marker. */
	uint32_t raw_size, size;
	uint64_t type;
	struct perf_marker_span span;
	char name[8];
};

static uint32_t sequences[THREADS];
static uint64_t now = 1000000000;

static void put_attr(uint64_t id, uint64_t config, uint64_t fields)
{
	struct {
		struct perf_event_header header;
		struct perf_event_attr attr;
		uint64_t id;
	} record = {
		{ HEADER_ATTR, 0, sizeof(record) },
		{
			.type = PERF_TYPE_SOFTWARE, .size = sizeof(record.attr), .config = config,
			.sample_period = 1, .sample_type = fields, .sample_id_all = 1,
		},
		id,
	};

	fwrite(&record, sizeof(record), 1, stdout);
}

/* @name is "" for the end of a span, and NULL for a sample. */
static void put(int thread, const char *name)
{
	struct record record = {
		.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(record) },
		.id = name ? MARKER_ID : CLOCK_ID,
		.ip = 0x400000 + rand() % 64,
		.pid = 100,
		.tid = 100 + thread,
		.time = now += 1 + rand() % 1000,
	};

	if (name) {
		record.raw_size = sizeof(record) - offsetof(struct record, size);
		record.size = sizeof(record.span) + (*name ? strlen(name) + 1 : 0);
		record.type = *name ? PERF_MARKER_TYPE_SPAN_BEGIN : PERF_MARKER_TYPE_SPAN_END;
		record.span = (struct perf_marker_span) { ++sequences[thread], 1, 0 };
		snprintf(record.name, sizeof(record.name), "%s", name);
	} else {
		record.header.size = offsetof(struct record, raw_size);
	}
	fwrite(&record, record.header.size, 1, stdout);
}

int main(int argc, char **argv)
{
	static const char * const request[] = {
		"request", "parse", "", "compute", NULL, "", "write", "", "",
	};
	const struct perf_event_header round = { FINISHED_ROUND, 0, sizeof(round) };
	const uint64_t header_size = 16;
	long rounds = argc == 2 ? atol(argv[1]) / (8 * THREADS) : 0;

	fputs("PERFILE2", stdout);
	fwrite(&header_size, sizeof(header_size), 1, stdout);
	put_attr(CLOCK_ID, PERF_COUNT_SW_CPU_CLOCK, FIELDS);
	put_attr(MARKER_ID, PERF_COUNT_SW_MARKER, FIELDS | PERF_SAMPLE_RAW);

	while (rounds--) {
		for (size_t step = 0; step < sizeof(request) / sizeof(*request); step++) {
			for (int thread = 0; thread < THREADS; thread++)
				put(thread, request[step]);
		}
		if (!(rounds % 100))
			fwrite(&round, sizeof(round), 1, stdout);
	}
	return fflush(stdout) || ferror(stdout);
}
