/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_TRACEPOINT_TEXT_SCREEN_H
#define __PERF_TRACEPOINT_TEXT_SCREEN_H

#include <stddef.h>

/* For a command that uses libtraceevent's parse of print formats, before it reads a file. */
void format_screen__pass_print_fmt(void);

char *format_screen__apply(const char *text, size_t size);

#endif /* __PERF_TRACEPOINT_TEXT_SCREEN_H */
