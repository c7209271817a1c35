/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a program that has a ring: its code, and the size of its memory. */
#ifndef SOURCE_HEAP_WATCH_H
#define SOURCE_HEAP_WATCH_H

#include "source/perf/files.h"
#include "system/maps.h"

/* The mapped files of all programs.  They get ids that no other source has. */
struct watched_files {
	struct record_sink sink;
	struct record_sink *output;
	struct perf_names no_names;
	struct perf_files files;
};

struct watch {
	struct watched_files *files;
	u32 pid;
	struct maps maps;	/* stays open, so it never shows the pid's next program */
	struct index known;	/* the mappings at the last look */
	u64 code_size;		/* likewise */
	u64 look_ns;		/* 0 makes the next one certain */
	u64 stack_end;
};

void watched_files_init(struct watched_files *files, struct record_sink *output);
void watched_files_deinit(struct watched_files *files);

/* For the process that has locked @ring_fd, which calls itself @pid. */
void watch_init(struct watch *watch, struct watched_files *files, int ring_fd, u32 pid);
/* Puts the code that is new since the last look, if there may be any. */
int watch_code(struct watch *watch);
/* Adds the process to @sum. */
void watch_memory(const struct watch *watch, struct record_memory *sum);
void watch_deinit(struct watch *watch);

#endif
