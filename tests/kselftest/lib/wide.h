/* SPDX-License-Identifier: GPL-2.0 */
/* What holds for a recording of the whole system, whatever its source. */
#ifndef LIB_WIDE_H
#define LIB_WIDE_H

#include "lib/report.h"

/* As check_touched(), for a "nest" in the default recording: with mincore() and the stacks too. */
void check_nested(const json_t *report, const char *path, long long size);

/* Appends to a stack's pattern what follows it, if the source of @report gives kernel frames. */
const char *with_kernel_frames(const json_t *report, const char *pattern);

/* Whole cases.  @source is for --source, and @size is that of each file. */
void check_all_is_every_task_but_the_recorder(const char *source, long long size);
void check_command_only_ends_the_recording(const char *source, long long size);

#endif
