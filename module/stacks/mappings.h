/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_MAPPINGS_H
#define TRAIL_MAPPINGS_H

#include "core/store.h"
#include "stacks/code_filter.h"

/* What is kept for the session. */
struct trail_code {
	bool sees_mmap;		/* a hook calls trail_mappings_record_one() for all new code */
	struct trail_code_filter filter;
};

/* What the rings have of one process's code.  A race between its threads only repeats records. */
struct trail_code_map {
	unsigned long exec_vm;
	unsigned long resume;	/* where an unfinished listing stands, or 0 */
	unsigned int epoch;	/* of the listing, or 0 if there must be a new one */
	u32 exec_id;
	unsigned int changes;
	u32 last_mapping;	/* a hash */
	int is_new;		/* what they have for this pid is another program's */
	bool has_generated_code;
	bool has_interpreter;	/* whose frames differ by pointers to data */
};

/* All of these are about the current process. */

static inline bool trail_mappings_are_stale(const struct trail_code *code, const struct trail_code_map *map,
					    const struct trail_writer *writer)
{
	return READ_ONCE(map->epoch) != writer->epoch || READ_ONCE(map->resume) ||
	       map->exec_id != (u32)current->self_exec_id ||
	       (!code->sees_mmap && READ_ONCE(map->exec_vm) != READ_ONCE(current->mm->exec_vm));
}

/* Context: With the mmap lock. */
void trail_mappings_record_all(struct trail_code *code, struct trail_code_map *map,
			       const struct trail_writer *writer);
/* Context: With a lock that keeps @vma as it is. */
void trail_mappings_record_one(struct trail_code *code, struct trail_code_map *map,
			       const struct trail_writer *writer, struct vm_area_struct *vma);

static inline void trail_mappings_invalidate(struct trail_code_map *map)
{
	WRITE_ONCE(map->epoch, 0);
}

#endif
