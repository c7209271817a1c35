/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the module's session into raw records.  It opens none of the target's files. */
#ifndef SOURCE_MODULE_CAPTURE_H
#define SOURCE_MODULE_CAPTURE_H

#include "source/module/anon.h"
#include "source/module/rings.h"
#include "source/module/sharers.h"
#include "source/spool.h"

/* What one candidate's events come to.  A target that had a pid is candidate 0. */
struct event_counts {
	u32 pid;
	u64 added_pages;		/* kept or not */
	u64 faults;
	struct record_totals left_out;	/* by the spool's limit */
};

struct capture {
	struct device *device;
	const struct target *target;
	struct record_sink *sink;
	struct spool *spool;		/* NULL if only the counters are wanted */
	struct mounts mounts;
	struct counters counters;
	struct rings rings;
	struct anon anon;
	struct sharers sharers;
	struct index kernel_addresses;	/* those that have been named */
	struct pagetrail_status status;	/* the latest */
	VECTOR(struct event_counts) counts;
	bool has_target;
	bool dropped_touches;		/* by the spool's limit, so the faults alone must tell */
};

/*
 * Records go to @sink, which leads to @spool if there is one; events need a spool
 * and a claim on the rings.  For someone else's session, @target is a zeroed one.
 * Deinit even after a failure.
 */
int capture_init(struct capture *capture, struct device *device, struct record_sink *sink,
		 struct spool *spool, const struct target *target, const char *command);
void capture_deinit(struct capture *capture);

/* The target's. */
const struct event_counts *capture_counts(struct capture *capture);

/* Moves over the events so far, and notices when a process has taken the name. */
int capture_drain(struct capture *capture);
/* Adds the counters that have changed. */
int capture_checkpoint(struct capture *capture);
/* The last of both, and the end. */
int capture_end(struct capture *capture, enum end_reason reason);

#endif
