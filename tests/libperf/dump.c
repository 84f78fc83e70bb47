// SPDX-License-Identifier: GPL-2.0
/*
 * usage: dump samples|count FILE
 * Print a recording's samples in time order, or count them as they were written.
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <perf/reader.h>

int main(int argc, char **argv)
{
	struct perf_record_fields f = { .size = sizeof(f) };
	struct perf_reader *reader;
	unsigned long samples = 0;
	bool print;
	int ret;

	if (argc != 3)
		return 2;

	print = !strcmp(argv[1], "samples");
	reader = perf_reader__new(print ? PERF_READER__TIME_ORDER : PERF_READER__AS_WRITTEN);
	perf_reader__open(reader, argv[2]);
	while ((ret = perf_reader__next(reader, &f)) > 0) {
		if (f.header->type != PERF_RECORD_SAMPLE)
			continue;

		samples++;
		if (!print)
			continue;
		printf("%d/%d %llu.%09llu: %llu %s: %llx", f.pid, f.tid, f.time / 1000000000,
		       f.time % 1000000000, f.period,
		       perf_reader__event_name(reader, f.evsel) ?: "?", f.ip);
		if (f.present & PERF_SAMPLE_CPU)
			printf(" [%03u]", f.cpu);
		putchar('\n');
	}

	if (ret)
		fprintf(stderr, "%s\n", perf_reader__error(reader));
	else if (!print)
		printf("%lu\n", samples);
	perf_reader__delete(reader);
	return !!ret;
}
