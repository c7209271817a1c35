/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module may list a process's code after the first stacks that run through it.  Such
 * a mapping applies from the latest FIRST on, unless it overlaps one that came between.
 */
#ifndef SYMBOLIZE_LATE_MAPPINGS_H
#define SYMBOLIZE_LATE_MAPPINGS_H

#include "base/index.h"
#include "symbolize/unwind/space.h"

struct mapped_program {
	bool has_stack;
	u64 first_ns;		/* the time of its FIRST */
	struct space known;
};

typedef VECTOR(struct record_mapping) mapping_list;

/* A zeroed one is empty. */
struct late_mappings {
	struct index pids;
	VECTOR(struct mapped_program) programs;
	struct index firsts;	/* by pid and time */
	VECTOR(mapping_list) lists;
};

/* For every record, in a first pass. */
void late_mappings_note(struct late_mappings *late, const struct record *record);
/* Those that apply from the MAPPING of that process and time on, or NULL. */
const mapping_list *late_mappings_from(const struct late_mappings *late, u32 pid, u64 time_ns);
void late_mappings_deinit(struct late_mappings *late);

#endif
