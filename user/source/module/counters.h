/* SPDX-License-Identifier: GPL-2.0 */
/* Copies the module's files and their counters into a recording, as they change. */
#ifndef SOURCE_MODULE_COUNTERS_H
#define SOURCE_MODULE_COUNTERS_H

#include "recording/record.h"
#include "source/module/device.h"
#include "system/mounts.h"

/* What the recording has of one of the module's rows. */
struct recorded_file {
	u64 since_ns;
	u64 sum;		/* of its counters, which only grow */
	u64 cached_pages;
	s64 mtime_ns;
	u64 inode;
	u32 major;
	u32 minor;
	u16 flags;
	bool named;
	bool has_id;
	u32 id;			/* in the recording, which reuses none */
};

/* Faults, reads and the like that the recording lacks, and the pages that they could reach. */
struct lost_uses {
	u64 count;
	u64 index;
	u64 end;
};

struct counters {
	struct device *device;
	struct mounts *mounts;
	struct record_sink *sink;
	VECTOR(struct recorded_file) files;
	VECTOR(struct lost_uses) left_out;	/* by file: those that the spool had no room for */
	u64 time_ns;
	u32 nr_ids;
	bool closed;		/* the spool is full, so only the last pass names more files */
	/* What the module has added to its row for other files, and the recording has by name. */
	struct record_counters released;
};

enum counters_pass {
	PASS_NEW_FILES,
	PASS_ALL_FILES,
	PASS_RETIRED,		/* and has the module reuse their rows */
	PASS_LAST,		/* also looks which files have gone */
};

int counters_record(struct counters *counters, const struct pagetrail_status *status,
		    enum counters_pass pass);
int counters_record_and_translate(struct counters *counters, u32 *id, u64 time_ns);

/*
 * In a session that reuses rows: turns the module's *@id, as a record of that time has
 * it, into the recording's.  That is NO_ID if the file counts among the other files.
 */
static inline int counters_translate(struct counters *counters, u32 *id, u64 time_ns)
{
	const struct recorded_file *recorded = *id < counters->files.count ? &counters->files.items[*id] : NULL;

	if (!recorded || !recorded->has_id || recorded->since_ns > time_ns)
		return counters_record_and_translate(counters, id, time_ns);
	*id = recorded->id;
	return 0;
}

/* @use has the module's id. */
void counters_leave_out_use(struct counters *counters, const struct record_event *use);
/* For a session that has just found its target: the next pass records every file again. */
void counters_forget_recorded(struct counters *counters);
void counters_deinit(struct counters *counters);

#endif
