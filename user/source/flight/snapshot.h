/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the newest whole snapshot in a copy of the flight recorder's region. */
#ifndef SOURCE_FLIGHT_SNAPSHOT_H
#define SOURCE_FLIGHT_SNAPSHOT_H

#include "base/vector.h"
#include "uapi/pagetrail_flight.h"

struct snapshot_file {
	u32 id;
	struct pagetrail_file file;
	const char *path;	/* in the copy */
};

struct snapshot {
	struct pagetrail_snapshot header;
	VECTOR(struct pagetrail_snapshot_event) events;
	VECTOR(struct snapshot_file) files;	/* by id */
	bool other_is_damaged;			/* the other slot is neither whole nor empty */
};

/* Fails, saying what @name holds instead, if none is whole.  Free @snapshot in either case. */
int snapshot_parse(struct snapshot *snapshot, struct bytes region, const char *name);
void snapshot_free(struct snapshot *snapshot);

/* Returns NULL for one that did not keep its name. */
const struct snapshot_file *snapshot_find_file(const struct snapshot *snapshot, u32 id);

#endif
