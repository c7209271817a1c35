/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to the files that the target used, kept open while it ran.  A zeroed set is empty. */
#ifndef SYMBOLIZE_HELD_H
#define SYMBOLIZE_HELD_H

#include "base/index.h"

/* Each but @path leads to its file whatever has become of the name, and may be NULL. */
struct held_file {
	const char *file;
	const char *folder;	/* that it was in */
	const char *root;	/* of the process, unless that is ours */
	const char *debug_file;	/* if that has been found already */
	const char *path;	/* as the process knew it */
};

struct held {
	struct index ids;
	VECTOR(struct held_file) files;
	struct index pids;
	VECTOR(const char *) perf_maps;	/* NULL if the process wrote none */
	VECTOR(const char *) roots;
};

/* These take a NULL @held too. */

static inline const struct held_file *held_file(const struct held *held, u32 id)
{
	u32 number = held ? index_find(&held->ids, &id, sizeof(id)) : NO_ID;

	return number == NO_ID ? NULL : &held->files.items[number];
}

/* Returns false if the process was not seen alive. */
static inline bool held_perf_map(const struct held *held, u32 pid, const char **path)
{
	u32 number = held ? index_find(&held->pids, &pid, sizeof(pid)) : NO_ID;

	if (number != NO_ID)
		*path = held->perf_maps.items[number];
	return number != NO_ID;
}

#endif
