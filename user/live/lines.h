/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what a listener receives into JSON lines. */
#ifndef LIVE_LINES_H
#define LIVE_LINES_H

#include <stdio.h>

#include "live/gaps.h"
#include "live/listener.h"
#include "source/target.h"
#include "system/mounts.h"

struct known_file {
	char *members;		/* those of a line that name the file */
	struct pagetrail_live_file file;	/* a wide session gives its id to another */
};

struct lines {
	struct listener listener;
	FILE *out;
	bool has_fault_wait;
	const struct target *target;
	struct mounts mounts;
	VECTOR(struct known_file) files;
	u32 file;
	u64 nr_received;
	u64 nr_missed;
};

void lines_init(struct lines *lines, const struct target *target);
void lines_deinit(struct lines *lines);

/* A line for each. */
void lines_print_gaps(FILE *out, const struct gaps *gaps);

#endif
