// SPDX-License-Identifier: GPL-2.0
/*
 * usage: soak FOLLOW RECORDS CYCLES
 * Have the example daemon follow this process, check each line that it prints,
 * and print "name value" lines about its memory and descriptors.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/perf_event.h>
#include <perf/marker.h>

/* Pairs of records that fit a ring together, so that none is lost. */
#define BATCH	1000

static FILE *output;
static pid_t child, self;
static unsigned long records, counter_reads;

/* Returns the text after the time and the thread. */
static const char *next_line(void)
{
	static unsigned long long last_time, last_count;
	static char line[256];
	unsigned long long time;
	char *text;

	while (fgets(line, sizeof(line), output)) {
		if (!strcmp(line, "following\n"))
			return line;

		time = strtoull(line, &text, 10);
		if (time < last_time || strtol(text, &text, 10) != self)
			errx(1, "wrong time or thread: %s", line);
		last_time = time;
		records++;
		if (sscanf(text, " task-clock %llu", &last_count) != 1)
			return text + 1;
		counter_reads += !!last_count;
	}
	return "the end";
}

static void expect(const char *start)
{
	const char *line = next_line();

	if (strncmp(line, start, strlen(start)))
		errx(1, "expected %s, got %s", start, line);
}

static void exchange(int pairs)
{
	char text[32];

	for (int i = 0; i < pairs; i++) {
		perf_printf("\033%d", i);
		prctl(PR_SET_NAME, "soak");
	}
	for (int i = 0; i < pairs; i++) {
		sprintf(text, "marker 0 ?%d\n", i);
		expect(text);
		expect("tracepoint on CPU ");
	}
}

/* The heap and other private memory; the rings and the code do not grow. */
static void measure(const char *when)
{
	int fds = 0, kib = -1, maps = 0;
	char text[512];
	FILE *file;
	DIR *dir;

	sprintf(text, "/proc/%d/fd", child);
	for (dir = opendir(text); dir && readdir(dir);)
		fds++;
	sprintf(text, "/proc/%d/maps", child);
	for (file = fopen(text, "r"); file && fgets(text, sizeof(text), file);)
		maps += !!strstr(text, "[perf_event]");
	if (!dir || !file)
		err(1, "/proc/%d", child);
	closedir(dir);

	sprintf(text, "/proc/%d/status", child);
	if (!freopen(text, "r", file))
		err(1, "%s", text);
	while (fgets(text, sizeof(text), file) && sscanf(text, "RssAnon: %d", &kib) != 1)
		;
	fclose(file);
	printf("%s_kib %d\n%s_fds %d\n%s_rings %d\n", when, kib, when, fds - 2, when, maps);
}

static void work(unsigned long nr_records, unsigned long cycles)
{
	while (cycles--) {
		kill(child, SIGHUP);
		expect("following");
		exchange(1);
	}
	while (records < nr_records)
		exchange(BATCH);
}

static void start(char *program)
{
	FILE *file = fopen("/sys/kernel/tracing/events/task/task_rename/id", "r");
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .disabled = 1 };
	char pid[16], id[16];
	int fds[2];

	if (!file || fscanf(file, "%15s", id) != 1 || pipe(fds))
		err(1, "task:task_rename");
	fclose(file);

	/* Closing a tracepoint's last event waits for RCU, which would slow each cycle. */
	attr.config = atoi(id);
	if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) < 0)
		err(1, "perf_event_open");

	self = getpid();
	sprintf(pid, "%d", self);
	child = fork();
	if (!child) {
		dup2(fds[1], STDOUT_FILENO);
		execl(program, program, pid, id, NULL);
		err(1, "%s", program);
	}
	close(fds[1]);
	output = fdopen(fds[0], "r");
	expect("following");
}

int main(int argc, char **argv)
{
	int status;

	if (argc != 4)
		errx(2, "usage: soak FOLLOW RECORDS CYCLES");

	start(argv[1]);
	work(10 * BATCH, 5);
	measure("before");
	work(records + atol(argv[2]), atol(argv[3]));
	measure("after");

	kill(child, SIGTERM);
	expect("the end");
	waitpid(child, &status, 0);
	printf("records %lu\ncounter_reads %lu\nstatus %d\n", records, counter_reads, status);
	return 0;
}
