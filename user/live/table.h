/* SPDX-License-Identifier: GPL-2.0 */
/* The session's counters for each file, and how fast they grow. */
#ifndef LIVE_TABLE_H
#define LIVE_TABLE_H

#include "source/module/device.h"
#include "system/mounts.h"

/* From left to right. */
enum column {
	COLUMN_LOADED,
	COLUMN_LOADED_RATE,
	COLUMN_EVICTED,
	COLUMN_EVICTED_RATE,
	COLUMN_RESIDENT,
	COLUMN_CACHED,
	COLUMN_FAULTS,
	COLUMN_FAULT_RATE,
	COLUMN_MAJOR,
	COLUMN_WAIT,
	COLUMN_READ_WAIT,
	COLUMN_INITIAL,
	COLUMN_INITIAL_EVICTED,
	COLUMN_INITIAL_RELOADED,
	COLUMN_PROCESS,		/* from here on they are no figures */
	COLUMN_FILE,
	NR_COLUMNS
};

#define NR_FIGURES COLUMN_PROCESS

struct table_row {
	char *name;
	u32 flags;
	u64 since_ns;		/* differs once the row is another file's */
	char process[PAGETRAIL_COMM_SIZE + 16];	/* that last loaded it, with its pid; or "" */
	u64 figures[NR_FIGURES];
};

struct table {
	VECTOR(struct table_row) rows;	/* by the file's id */
	struct mounts mounts;
	bool has_target;
	struct pagetrail_info info;
	struct pagetrail_status status;
	u64 time_ns;		/* of the figures; until it is set, there are no rates */
	u64 totals[NR_FIGURES];	/* of all the rows; only those that have rates */
	bool stopped;		/* the figures are final */
	bool gone;		/* the session is, and the figures are the last that were seen */
};

/* Brings it up to date, unless the session that it first saw has gone. */
int table_read(struct table *table, struct device *device, const struct target *target);
void table_free(struct table *table);

#endif
