/* SPDX-License-Identifier: GPL-2.0 */
/* How much memory the machine and its processes use, from /proc.  All is in bytes. */
#ifndef SYSTEM_USAGE_H
#define SYSTEM_USAGE_H

#include "system/process.h"

struct usage {
	pid_t pid;
	char name[COMM_SIZE];
	u64 held;		/* anonymous and shared memory that is resident */
	u64 mapped;		/* pages of files */
	u64 transferred;	/* read from storage, or written for it */
};

/* A zeroed one is empty. */
struct usages {
	VECTOR(struct usage) list;	/* by pid */
};

/* Every process that has memory, but this one. */
void usages_read(struct usages *usages);
void usages_free(struct usages *usages);

/* The number after the first line's start that is @label, or 0.  @text may be NULL. */
u64 labelled_number(const char *text, const char *label);
/* Such as "MemAvailable:". */
u64 meminfo_bytes(const char *label);

#endif
