/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MERGE_COMMAND_H
#define __PERF_MERGE_COMMAND_H

int cmd_data_merge(int argc, const char **argv);

#endif /* __PERF_MERGE_COMMAND_H */
