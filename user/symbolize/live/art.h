/* SPDX-License-Identifier: GPL-2.0 */
/* Writes ART records: the JIT code and the dex files that a process has, as they come and go. */
#ifndef SYMBOLIZE_LIVE_ART_H
#define SYMBOLIZE_LIVE_ART_H

#include "symbolize/live/binaries.h"

/* What the readers of all processes share.  Zeroed but for the first three members, it is ready. */
struct art_output {
	struct record_sink *out;
	struct handles *handles;
	struct held *held;

	struct index files;	/* by device and inode */
	u32 nr_entries;
};

bool is_art_library(const char *path);

/* @process is its folder in /proc, and stays the caller's. */
struct art_reader *art_reader_new(struct art_output *output, int process, u32 pid);
/* Records what has changed.  Returns false once the process has exited or runs another program. */
bool art_reader_poll(struct art_reader *reader);
void art_reader_free(struct art_reader *reader);

#endif
