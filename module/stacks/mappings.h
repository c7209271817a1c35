/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_MAPPINGS_H
#define TRAIL_MAPPINGS_H

#include "core/store.h"
#include "stacks/code_filter.h"

/* What is kept for the session. */
struct trail_code {
	bool sees_mmap;		/* a hook calls trail_mappings_record_one() for all new code */
	raw_spinlock_t lock;	/* for beginning and advancing any listing; a CPU's nests in it */
	int has_unlisted;	/* a listing may be waiting for the worker */
	struct irq_work *call_worker;
	struct trail_code_filter filter;
};

/* What the rings have of one process's code.  A race between its threads only repeats records. */
struct trail_code_map {
	unsigned long exec_vm;
	unsigned long resume;	/* where an unfinished listing stands, or 0 */
	unsigned int epoch;	/* of the listing, or 0 if there must be a new one */
	unsigned int listed_epoch;	/* the same, but never cleared */
	u32 exec_id;
	unsigned int nr_listings;
	unsigned int changes;
	u32 last_mapping;	/* a hash */
	bool has_generated_code;
	bool has_interpreter;	/* whose frames differ by pointers to data */
};

/* Lists more of @task's.  Returns whether any is left.  Context: With its mmap lock, and preemption off. */
bool trail_mappings_resume(struct trail_code *code, struct trail_code_map *map,
			   const struct trail_writer *writer, struct task_struct *task);

/* The others are about the current process. */

static inline bool trail_mappings_are_outdated(const struct trail_code_map *map, const struct trail_writer *writer)
{
	/* Pairs with begin_locked(). */
	if (smp_load_acquire(&map->exec_id) != (u32)current->self_exec_id)
		return true;
	/* So does this. */
	return smp_load_acquire(&map->epoch) != writer->epoch;
}

static inline bool trail_mappings_have_new_size(const struct trail_code *code, const struct trail_code_map *map)
{
	/* Pairs with begin_locked(). */
	return !code->sees_mmap && smp_load_acquire(&map->exec_vm) != READ_ONCE(current->mm->exec_vm);
}

static inline bool trail_mappings_are_stale(const struct trail_code *code, const struct trail_code_map *map,
					    const struct trail_writer *writer)
{
	if (trail_mappings_are_outdated(map, writer) || trail_mappings_have_new_size(code, map))
		return true;
	/* Pairs with trail_mappings_resume(): the filter has all the code that was listed. */
	return smp_load_acquire(&map->resume);
}

/* Whether the rings have a listing of this program, be it stale or not. */
static inline bool trail_mappings_were_listed(const struct trail_code_map *map, const struct trail_writer *writer)
{
	return READ_ONCE(map->exec_id) == (u32)current->self_exec_id && READ_ONCE(map->listed_epoch) == writer->epoch;
}

/*
 * Begins a listing or goes on with it, and leaves the rest to the worker.  @may_walk needs the
 * mmap lock, and that i_lock can be taken.  Returns false if the ring is full.
 */
bool trail_mappings_list(struct trail_code *code, struct trail_code_map *map,
			 const struct trail_writer *writer, bool may_walk);
/* Context: With a lock that keeps @vma as it is. */
void trail_mappings_record_one(struct trail_code *code, struct trail_code_map *map,
			       const struct trail_writer *writer, struct vm_area_struct *vma, bool is_new);

static inline void trail_mappings_invalidate(struct trail_code_map *map)
{
	WRITE_ONCE(map->epoch, 0);
}

/* A fault on code has gone unrecorded.  With no hook on mmap(), it could have shown a new mapping. */
static inline void trail_mappings_miss_fault(const struct trail_code *code, struct trail_code_map *map)
{
	if (!code->sees_mmap)
		trail_mappings_invalidate(map);
}

#endif
