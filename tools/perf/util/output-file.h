/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_OUTPUT_FILE_H
#define __PERF_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/**
 * struct output_file - A file that appears whole or not at all.
 * @fp: Where to write.
 * @path: Its name.
 * @partial: Its name until it is whole; NULL for a device or a pipe.
 */
struct output_file {
	FILE		*fp;
	const char	*path;
	char		*partial;
};

int output_file__open(struct output_file *file, const char *path, const char *const *inputs,
		      int nr_inputs, bool overwrite);
int output_file__close(struct output_file *file, int err);

#endif /* __PERF_OUTPUT_FILE_H */
