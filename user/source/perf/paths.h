/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the paths of loaded files, of which a tracepoint gives only the device and the
 * inode.  A mapping tells the path at once; the other ways are here, cheapest first.
 */
#ifndef SOURCE_PERF_PATHS_H
#define SOURCE_PERF_PATHS_H

#include "source/perf/translate.h"
#include "system/mounts.h"

struct new_path {
	u32 file;
	u32 pid;		/* that loaded it */
};

struct paths {
	struct perf_translator *translator;
	struct mounts mounts;
	VECTOR(struct new_path) new;
	VECTOR(u32) missing;	/* ids that paths_look() left unnamed */
};

void paths_init(struct paths *paths, struct perf_translator *translator);
/* For each file at its first event. */
void paths_add(struct paths *paths, u32 file, u32 pid);
/* Asks the kernel about the new files, which loads nothing, and puts what it learns. */
int paths_look(struct paths *paths);
/* Reads directories to find the rest, so only for when recording is over. */
int paths_search(struct paths *paths);
void paths_deinit(struct paths *paths);

#endif
