/* SPDX-License-Identifier: GPL-2.0 */
/* Where a report goes: standard output, a pipe, or a file that appears only when whole. */
#ifndef COMMANDS_OUTPUT_H
#define COMMANDS_OUTPUT_H

#include <stdio.h>

#include "base/file.h"

struct output {
	FILE *stream;
	const char *path;
	struct new_file file;
};

/* NULL and "-" mean standard output. */
bool output_is_standard(const char *path);
int output_open(struct output *output, const char *path);
/* Keeps the file only if @result is 0.  Returns 0 if it is, and all was written. */
int output_close(struct output *output, int result);

#endif
