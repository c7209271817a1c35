/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a finished recording from a few calls, with counters that match its events. */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include "base/index.h"
#include "recording/writer.h"

#define SCRIPT_PAGE	4096ULL
#define SCRIPT_PID	100
#define SCRIPT_SEEN_ALL	(SEEN_PAGE_CACHE | SEEN_FAULTS | SEEN_FAULT_WAIT | \
			 SEEN_KERNEL_STACKS | SEEN_KERNEL_NAMES | SEEN_ACCESSES)

struct script {
	/* These four apply to the calls that follow, and may be set between them. */
	u32 tid;		/* SCRIPT_PID at first, a thread named "main" */
	u64 time_ns;		/* each event adds a millisecond */
	u8 build_id;		/* the one byte of a new library's build id */
	bool dropping;		/* count events but lose them, as a full ring does */

	struct record_end end;	/* for script_close() */

	struct writer writer;
	struct record_totals totals;
	VECTOR(struct record_counters) counters;
	struct index libraries;
	struct index frames;
	struct index stacks;
};

void script_open(struct script *script, const char *path, u32 seen);
void script_close(struct script *script);
void script_put(struct script *script, struct record record);

/* On device 254:12; metadata if @path starts with '['.  Returns its id. */
u32 script_file(struct script *script, const char *path, u64 inode);
/* Names a thread, and makes it the current one. */
void script_thread(struct script *script, u32 tid, const char *name);

/*
 * @frames is "root|...|leaf", each one of:
 *	name			a function of /bin/app
 *	name@/lib/x.so		a function of that library
 *	name@[kernel]		a kernel function
 *	[exec]			a marker
 *	[truncated]reason	a walk that stopped early
 */
u32 script_stack(struct script *script, const char *frames);

void script_add(struct script *script, u32 file, u64 index, u32 pages, const char *frames);
/* Only of pages that script_add() loaded. */
void script_delete(struct script *script, u32 file, u64 index, u32 pages);
/* It is a major fault if it waits. */
void script_fault(struct script *script, u32 file, u64 index, u64 wait_ns, const char *frames);
void script_sample(struct script *script, u64 period, const char *frames);

#endif
