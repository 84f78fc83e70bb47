// SPDX-License-Identifier: GPL-2.0
/* The facts about a kernel that print formats need, and their form in a recording. */
#include <inttypes.h>
#include <linux/err.h>
#include <stdlib.h>
#include <string.h>
#include "util/hashmap.h"
#include "kernel.h"

/*
 * Facts follow the task names in the tracing data, where every reader skips
 * lines that do not start with a number. This one is too long for a task to
 * forge with its name.
 */
#define HEADING		"# print format facts, version 1\n"
#define KEY_MAX		512

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool equal_keys(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

struct pfmt_kernel *pfmt_kernel__new(unsigned int long_size, bool big_endian)
{
	struct pfmt_kernel *kernel = calloc(1, sizeof(*kernel));

	if (!kernel)
		return NULL;

	kernel->long_size = long_size == 4 ? 4 : 8;
	kernel->big_endian = big_endian;
	kernel->facts = hashmap__new(hash_key, equal_keys, NULL);
	if (IS_ERR(kernel->facts)) {
		free(kernel);
		return NULL;
	}
	return kernel;
}

void pfmt_kernel__delete(struct pfmt_kernel *kernel)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!kernel)
		return;

	if (kernel->source)
		kernel->source->exit(kernel);
	hashmap__for_each_entry(kernel->facts, entry, bucket)
		free((void *)entry->pkey);
	hashmap__free(kernel->facts);
	pfmt_symbols__exit(&kernel->symbols);
	free(kernel);
}

/* The first value stays, because compiled formats point to it. */
static const char *add_fact(struct pfmt_kernel *kernel, const char *key, const char *value)
{
	size_t key_size = strlen(key) + 1;
	char *copy = malloc(key_size + (value ? strlen(value) + 1 : 0));

	if (!copy)
		return NULL;

	memcpy(copy, key, key_size);
	if (value)
		value = memcpy(copy + key_size, value, strlen(value) + 1);
	if (hashmap__add(kernel->facts, copy, value)) {
		free(copy);
		return NULL;
	}
	return value;
}

static void make_key(struct pfmt_text *key, const struct pfmt_query *query)
{
	pfmt_text__puts(key, query->system ?: "-");
	pfmt_text__putc(key, ' ');
	pfmt_text__puts(key, query->kind);
	pfmt_text__putc(key, ' ');
	pfmt_text__puts(key, query->name);
	pfmt_text__str(key);
}

static const char *ask_source(struct pfmt_kernel *kernel, const struct pfmt_query *query,
			      const char *key)
{
	char buf[PFMT_TEXT_MAX];
	struct pfmt_text answer = PFMT_TEXT(buf);
	bool known = kernel->source->fact(kernel, query, &answer) && answer.len < answer.max;

	return add_fact(kernel, key, known ? pfmt_text__str(&answer) : NULL);
}

/* NULL if unknown. The text lives as long as @kernel. */
const char *pfmt_kernel__fact(struct pfmt_kernel *kernel, const struct pfmt_query *query)
{
	char buf[KEY_MAX];
	struct pfmt_text key = PFMT_TEXT(buf);
	const char *value;

	make_key(&key, query);
	if (hashmap__find(kernel->facts, &buf[0], &value))
		return value;
	return kernel->source && key.len < key.max ? ask_source(kernel, query, buf) : NULL;
}

const char *pfmt_kernel__string(struct pfmt_kernel *kernel, u64 addr)
{
	char buf[20];
	struct pfmt_text name = PFMT_TEXT(buf);
	struct pfmt_query query = { .kind = "string", .name = buf };

	pfmt_text__number(&name, addr, 16, 0);
	pfmt_text__str(&name);
	return pfmt_kernel__fact(kernel, &query);
}

struct pfmt_symbols *pfmt_kernel__symbols(struct pfmt_kernel *kernel)
{
	if (!kernel->symbols_loaded && kernel->source && kernel->source->load_symbols)
		kernel->source->load_symbols(kernel);
	kernel->symbols_loaded = true;
	return &kernel->symbols;
}

bool pfmt_kernel__symbol(struct pfmt_kernel *kernel, u64 addr, struct pfmt_symbol *symbol)
{
	const struct pfmt_symbol *found = pfmt_symbols__find(pfmt_kernel__symbols(kernel), addr);

	if (found) {
		*symbol = *found;
		return true;
	}
	return addr && !kernel->symbols.nr && kernel->guess_symbol &&
	       kernel->guess_symbol(kernel->guess_data, addr, symbol);
}

/* Lines of 'ADDRESS : "TEXT"', in which the kernel escapes newlines, tabs and quotes. */
void pfmt_kernel__load_strings(struct pfmt_kernel *kernel, const char *printk_formats)
{
	char *copy = strdup(printk_formats), *rest = copy, *line;

	while ((line = strsep(&rest, "\n"))) {
		u64 addr = strtoull(line, &line, 16);
		char key[KEY_MAX], *to = line;

		if (strncmp(line, " : \"", 4))
			continue;
		for (char *from = line + 4; from[0] && from[1]; from++) {
			if (*from == '\\' && from[2] && strchr("nt\"", from[1])) {
				from++;
				*to++ = *from == 'n' ? '\n' : *from == 't' ? '\t' : '"';
			} else {
				*to++ = *from;
			}
		}
		*to = '\0';
		snprintf(key, sizeof(key), "- string %" PRIx64, addr);
		add_fact(kernel, key, line);
	}
	free(copy);
}

/* Read what pfmt_kernel__save() has appended to @text. Returns the size of the rest. */
size_t pfmt_kernel__load(struct pfmt_kernel *kernel, const char *text, size_t size)
{
	const char *start = memmem(text, size, HEADING, strlen(HEADING));
	char *copy = start ? strndup(start, text + size - start) : NULL;
	char *line = copy;

	if (!copy)
		return size;

	for (char *end; line[0] == '#' && line[1] != '+' && (end = strchr(line, '\n'));
	     line = end + 1) {
		char *value = memchr(line, '=', end - line);

		if (!value)
			continue;
		*value = *end = '\0';
		add_fact(kernel, line + 1, value + 1);
	}
	memmove(copy, line, strlen(line) + 1);
	pfmt_symbols__parse_saved(&kernel->symbols, copy);
	return start - text;
}

/* Write the facts and symbols that were asked for, and with @all_code every function. */
void pfmt_kernel__save(struct pfmt_kernel *kernel, bool all_code, FILE *fp)
{
	struct hashmap_entry *entry;
	size_t bucket;

	fputs(HEADING, fp);
	hashmap__for_each_entry(kernel->facts, entry, bucket) {
		if (entry->pvalue && !strchr(entry->pvalue, '\n'))
			fprintf(fp, "#%s=%s\n", (const char *)entry->pkey, (char *)entry->pvalue);
	}
	if (all_code)
		pfmt_kernel__symbols(kernel);
	pfmt_symbols__save(&kernel->symbols, all_code, fp);
}
