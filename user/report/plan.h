/* SPDX-License-Identifier: GPL-2.0 */
/* What to read ahead of a program, and in what order, from recordings of it. */
#ifndef REPORT_PLAN_H
#define REPORT_PLAN_H

#include "report/selection.h"

/* A longer read would save the storage little, and hold up other files' pages. */
#define MAX_READ_SIZE (512U << 10)

/* One version of a file: recordings that saw another size or time have another. */
struct plan_file {
	const char *path;
	u32 flags;		/* FILE_* */
	u32 major;
	u32 minor;
	u64 inode;
	u64 size;
	u64 mtime_ns;		/* 0 if unknown */
};

struct plan_read {
	u32 file;
	u64 offset;
	u64 size;
	u64 need_ns;		/* from the target's first event */
	u64 turn_ns;		/* when its file's first read in the same batch is needed */
};

/* A zeroed one is empty. */
struct plan {
	bool with_unused;	/* take all that was loaded */
	VECTOR(struct plan_file) files;
	VECTOR(struct plan_read) reads;
	u64 bytes;
	u64 left_out;		/* for the limit */
	struct index keys;
	struct index paths;
};

/* Returns its number.  The path is copied. */
u32 plan_add_file(struct plan *plan, const struct plan_file *file);
/* Adds the used and the maybe-used pages.  The model needs EXACT_RANGES, and may then go. */
int plan_add(struct plan *plan, const struct selection *selection, const char *label);
/* Merges and orders the reads, and keeps the @limit bytes that are needed first. */
void plan_complete(struct plan *plan, u64 limit);
void plan_free(struct plan *plan);

#endif
