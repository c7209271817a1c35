/* SPDX-License-Identifier: GPL-2.0 */
/* A session that waited for a name has followed others too.  This leaves only the target. */
#ifndef SYMBOLIZE_CANDIDATES_H
#define SYMBOLIZE_CANDIDATES_H

#include "base/index.h"
#include "recording/reader.h"

/* Zeroed, it is ready. */
struct candidates {
	bool waited;			/* if not, every record stays */
	struct record_target target;	/* zero if none came */
	char *command;
	/* What the target's events refer to. */
	struct index pids;
	struct index threads;
	struct index files;
};

/* Takes every record, in a first pass. */
void candidates_note(struct candidates *candidates, const struct record *record);
/* After that, and from the recording's start.  It rewinds. */
void candidates_select(struct candidates *candidates, struct reader *reader);

bool candidates_has_process(const struct candidates *candidates, u32 pid);
bool candidates_has_file(const struct candidates *candidates, u32 file);
/*
 * Returns whether the record stays, and makes it that of a recording of the target
 * alone.  Files and user stacks all stay, as unwinding may need them.
 */
bool candidates_apply(const struct candidates *candidates, struct record *record);
void candidates_deinit(struct candidates *candidates);

#endif
