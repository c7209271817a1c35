/* SPDX-License-Identifier: GPL-2.0 */
/* Copies the module's files and their counters into a recording, as they change. */
#ifndef SOURCE_MODULE_COUNTERS_H
#define SOURCE_MODULE_COUNTERS_H

#include "recording/record.h"
#include "source/module/device.h"
#include "system/mounts.h"

/* What the recording has of one file. */
struct recorded_file {
	u64 sum;		/* of its counters, which only grow */
	u64 cached_pages;
	s64 mtime_ns;
	u64 inode;
	u32 major;
	u32 minor;
	u32 flags;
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
};

enum counters_pass {
	PASS_NEW_FILES,
	PASS_ALL_FILES,
	PASS_LAST,		/* also looks which files have gone */
};

int counters_record(struct counters *counters, const struct pagetrail_status *status,
		    enum counters_pass pass);
void counters_leave_out_use(struct counters *counters, const struct record_event *use);
/* The next pass records every file again. */
void counters_forget_recorded(struct counters *counters);
void counters_deinit(struct counters *counters);

#endif
