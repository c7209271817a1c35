/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the memory of a running process, but never so that a page of a file is loaded. */
#ifndef SYMBOLIZE_LIVE_MEMORY_H
#define SYMBOLIZE_LIVE_MEMORY_H

#include "base/vector.h"

struct memory_range {
	u64 start;
	u64 end;
};

struct process_memory {
	u32 pid;
	int contents;
	int pagemap;
	VECTOR(struct memory_range) shared;	/* as last seen */
	bool shared_is_fresh;	/* the caller clears it when mappings may have changed */
};

/* @process is its folder in /proc.  After an exec, nothing more can be read. */
void process_memory_init(struct process_memory *memory, int process, u32 pid);
void process_memory_deinit(struct process_memory *memory);
bool process_memory_exists(const struct process_memory *memory);
/* All of it, or false. */
bool process_memory_read(struct process_memory *memory, u64 address, void *to, size_t size);

#endif
