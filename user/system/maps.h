/* SPDX-License-Identifier: GPL-2.0 */
/* Reads /proc/PID/maps and smaps, a mapping at a time. */
#ifndef SYSTEM_MAPS_H
#define SYSTEM_MAPS_H

#include <stdio.h>

#include "base/types.h"

struct maps {
	FILE *file;
	char *line;
	size_t line_size;
	bool has_rss;
	char *name;
};

struct maps_entry {
	u64 start;
	u64 size;
	u64 offset;
	bool writable;
	bool executable;
	u64 rss;		/* 0 unless from smaps */
	u32 major;
	u32 minor;
	u64 inode;
	const char *name;	/* until the next one */
};

/* A process that has gone has no entries. */
void maps_open(struct maps *maps, u32 pid, bool with_rss);
bool maps_next(struct maps *maps, struct maps_entry *entry);
void maps_close(struct maps *maps);

#endif
