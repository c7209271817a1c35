/* SPDX-License-Identifier: GPL-2.0 */
/* Why a page entered or left the page cache, told from the kernel's functions in its stack. */
#ifndef SOURCE_PERF_CAUSES_H
#define SOURCE_PERF_CAUSES_H

#include "recording/record.h"
#include "source/perf/names.h"

/* A CAUSE_TRUNCATE after which the inode's number is free for another file. */
#define CAUSE_UNLINK	NR_CAUSES

/* Remembers the cause of each stack.  A zeroed one is empty. */
struct perf_causes {
	struct index chains;
	VECTOR(u8) causes;
	u32 latest;	/* the chain that was last asked about */
};

/* @type is RECORD_ADD or RECORD_DELETE, and @chain a sample's. */
u32 perf_cause(struct perf_causes *causes, const struct perf_names *names, enum record_type type,
	       struct bytes chain);
void perf_causes_free(struct perf_causes *causes);

#endif
