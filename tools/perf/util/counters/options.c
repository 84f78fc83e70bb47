// SPDX-License-Identifier: GPL-2.0
/* The stat section of perf record's command line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <subcmd/parse-options.h>
#include "util/counters/options.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/parse-events.h"

#define DEFAULT_INTERVAL_MS	100
#define MAX_INTERVAL_MS		(24 * 60 * 60 * MSEC_PER_SEC)

static int parse_interval(const struct option *opt, const char *str, int unset)
{
	char *end;
	long ms = unset ? 0 : strtol(str, &end, 10);

	if (ms < 1 || ms > MAX_INTERVAL_MS || *end) {
		pr_err("The interval must be a whole number of milliseconds from 1 to %ld.\n",
		       MAX_INTERVAL_MS);
		return -1;
	}
	*(unsigned int *)opt->value = ms;
	return 0;
}

static int parse_counters(const struct option *opt, const char *str, int unset)
{
	struct parse_events_option_args args = { .evlistp = opt->value };
	struct option events = { .value = &args };

	return unset ? -1 : parse_events_option(&events, str, unset);
}

static int refuse_option(const struct option *opt, const char *str __maybe_unused,
			 int unset __maybe_unused)
{
	pr_err("-%c/--%s is not supported after 'stat'.\n", opt->short_name, opt->long_name);
	pr_err("Counters follow the target that -a, -C, -p or -t before 'stat' gives.\n");
	pr_err("To record the program called stat, put -- before it.\n");
	return -1;
}

/* Options of perf stat that start a section, only to be refused. */
#define OPT_RESERVED(s, l) {							\
	.type = OPTION_CALLBACK, .short_name = (s), .long_name = (l), .help = "",	\
	.callback = refuse_option, .flags = PARSE_OPT_OPTARG | PARSE_OPT_HIDDEN,	\
}

static struct counter_opts parsed;

static struct option section_options[] = {
	OPT_CALLBACK('e', "event", &parsed.evlist, "event",
		     "events to count. use 'perf list' to list available events",
		     parse_counters),
	OPT_CALLBACK('I', "interval-print", &parsed.interval_ms, "ms",
		     "read the counters every so many milliseconds (default: 100)",
		     parse_interval),
	OPT_RESERVED('a', "all-cpus"),
	OPT_RESERVED('C', "cpu"),
	OPT_RESERVED('G', "cgroup"),
	OPT_RESERVED('M', "metrics"),
	OPT_RESERVED('p', "pid"),
	OPT_RESERVED('t', "tid"),
	OPT_END()
};

static const char * const section_usage[] = {
	"perf record [<options>] stat -e <events> [-I <ms>] [-- <command>]",
	NULL
};

static bool names_option(const char *arg, const struct option *opt)
{
	size_t len = strlen(opt->long_name);

	if (!strstarts(arg, "--"))
		return arg[0] == '-' && arg[1] == opt->short_name;

	arg += 2;
	return !strncmp(arg, opt->long_name, len) && (!arg[len] || arg[len] == '=');
}

static bool has_dashdash(int argc, const char **argv)
{
	while (argc--) {
		if (!strcmp(argv[argc], "--"))
			return true;
	}
	return false;
}

/* There is a program called stat too: the word is ours if one of our options follows. */
bool counter_opts__is_section(int argc, const char **argv)
{
	if (argc < 2 || strcmp(argv[0], "stat"))
		return false;

	/* The one option that both have. */
	if (!strcmp(argv[1], "-t") && !has_dashdash(argc, argv))
		return false;

	for (const struct option *opt = section_options; opt->type != OPTION_END; opt++) {
		if (names_option(argv[1], opt))
			return true;
	}
	return false;
}

/*
 * @argv is what follows perf record's own options, with the "--" that ended
 * them if there was one. Leaves the workload in @argv and returns its length,
 * or a negative error.
 */
int counter_opts__parse(struct counter_opts *opts, int argc, const char **argv)
{
	if (argc && !strcmp(argv[0], "--")) {
		/* This moves the closing NULL too. */
		memmove(argv, argv + 1, argc * sizeof(*argv));
		return argc - 1;
	}

	if (!counter_opts__is_section(argc, argv))
		return argc;

	parsed.interval_ms = DEFAULT_INTERVAL_MS;
	parsed.evlist = evlist__new();
	if (!parsed.evlist)
		return -ENOMEM;

	argc = parse_options(argc, argv, section_options, section_usage,
			     PARSE_OPT_STOP_AT_NON_OPTION);
	*opts = parsed;

	if (evlist__empty(opts->evlist)) {
		pr_err("Nothing to count: 'stat' needs -e <events>.\n");
		return -EINVAL;
	}
	return argc;
}
