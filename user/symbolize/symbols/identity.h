/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording knows of a file, and whether one that is at hand can be shown to be it. */
#ifndef SYMBOLIZE_SYMBOLS_IDENTITY_H
#define SYMBOLIZE_SYMBOLS_IDENTITY_H

#include "recording/record.h"

/* Zero or empty stands for unknown. */
struct identity {
	const char *path;
	struct bytes build_id;
	u32 checksum;
	u64 size;
	u64 mtime_ns;
	bool coarse_mtime;	/* the disk keeps it to two seconds only */
	u64 inode;
	u32 generation;
	u32 major;
	u32 minor;
	u64 mapped_ns;		/* since 1970 */
	bool elsewhere;		/* it was deleted, or is of another system */
};

/* How a file came to be at hand. */
enum origin {
	FROM_PROCESS,		/* it was taken from the mapping itself */
	FROM_PATH,
	FROM_SYSROOT,
};

/* Judges an open file by its status alone, not by the build id or the checksum. */
bool identity_fits(const struct identity *identity, int fd, enum origin origin);
/* Whether any copy could be recognized. */
bool identity_is_known(const struct identity *identity);
/* What the user can do about a file that is missing or was refused. */
const char *identity_advice(const struct identity *identity);

#endif
