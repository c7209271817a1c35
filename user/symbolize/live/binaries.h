/* SPDX-License-Identifier: GPL-2.0 */
/* Takes hold of the file behind a mapping of a running process, and loads none of its pages. */
#ifndef SYMBOLIZE_LIVE_BINARIES_H
#define SYMBOLIZE_LIVE_BINARIES_H

#include "recording/record.h"
#include "symbolize/held.h"
#include "symbolize/live/handles.h"

/* A mapping, as its process has it now. */
struct mapped_file {
	int process;		/* its folder in /proc */
	char *link;		/* in that */
	char *path;		/* where the link leads */
	struct stat status;
};

/* Returns false if no regular file is mapped at @start.  @end is only a hint. */
bool mapped_file_find(struct mapped_file *file, int process, u32 pid, u64 start, u64 end);
void mapped_file_deinit(struct mapped_file *file);

/* Gives @out its BINARY, and adds it to @held as file @id if it can.  The thread must be in its namespace. */
void mapped_file_hold(const struct mapped_file *file, u32 id, struct handles *handles,
		      struct held *held, struct record_sink *out);

#endif
