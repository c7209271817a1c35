// SPDX-License-Identifier: GPL-2.0
/*
 * Writes where the target's code is, ahead of the stacks that need it.
 *
 * All of a process's code is listed once, and then each new mapping by itself.  On a
 * kernel with no hook for that, all of it is listed again when its size changes.  That
 * misses a library replaced by one of the same size, but code must be faulted in before
 * it runs, so there each fault on code reports its mapping too.
 *
 * A listing begins with a record that makes the tool forget the process's code.  A probe
 * then lists only a few mappings, and the rest come from the worker or from later probes.
 * All are flagged as late: the tool applies them to the stacks before them too.
 */
#include <linux/jhash.h>

#include "stacks/mappings.h"
#include "stacks/registers.h"

/* What is listed at a time, counted in visits to mappings that have no code. */
#define BATCH_COST		112
#define MAPPING_COST		10
#define PATH_BYTES_PER_COST	8

#define LISTING_START 1UL

/* Returns whether the tool should look at the process while it is still there. */
static bool describe(struct trail_code_map *map, const struct trail_writer *writer,
		     struct vm_area_struct *vma, struct pagetrail_mapping *mapping)
{
	struct inode *inode = vma->vm_file ? vma->vm_file->f_mapping->host : NULL;
	struct trail_file *file;

	*mapping = (struct pagetrail_mapping){
		.header.type = PAGETRAIL_RECORD_MAPPING,
		.start = vma->vm_start,
		.end = vma->vm_end,
	};
	if (inode && S_ISREG(inode->i_mode)) {
		file = trail_file_of(writer, inode, TRAIL_FOR_CODE);
		mapping->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		mapping->file = file->id;
		return trail_file_mark_code(file, inode);
	}
	mapping->header.flags = PAGETRAIL_MAPPING_ANONYMOUS;
	if (vma->vm_start == trail_vdso_address(vma->vm_mm))
		mapping->header.flags |= PAGETRAIL_MAPPING_VDSO;
	if (vma->vm_ops || READ_ONCE(map->has_generated_code))
		return false;
	WRITE_ONCE(map->has_generated_code, true);
	return true;
}

/* Android's runtime tells its interpreted methods apart by a pointer into their bytecode. */
static bool is_interpreter(const struct trail_writer *writer, u32 file)
{
	char *path = writer->cpu->scratch, *end = path + trail_files_path(writer->cpu->events.files, file, path);
	const char *name = kbasename(end - min_t(size_t, end - path, sizeof("libartd.so")));

	return !strcmp(name, "libart.so") || !strcmp(name, "libartd.so");
}

static bool write_mapping(struct trail_code *code, struct trail_code_map *map,
			  const struct trail_writer *writer, struct pagetrail_mapping *mapping,
			  bool urgent)
{
	if (is_interpreter(writer, mapping->file))
		WRITE_ONCE(map->has_interpreter, true);
	trail_code_filter_add(&code->filter, mapping->start, mapping->end);
	if (!trail_write(writer, &mapping->header, sizeof(*mapping), NULL))
		return false;
	WRITE_ONCE(map->changes, READ_ONCE(map->changes) + 1);
	if (urgent)
		trail_wake_reader_now(writer->cpu->events.wakeup);
	return true;
}

/* A change in the size of the code waits for the listing that is under way. */
static bool needs_new_listing(const struct trail_code *code, const struct trail_code_map *map,
			      const struct trail_writer *writer)
{
	return trail_mappings_are_outdated(map, writer) ||
	       (!READ_ONCE(map->resume) && trail_mappings_have_new_size(code, map));
}

static bool begin_locked(struct trail_code_map *map, const struct trail_writer *writer)
{
	struct pagetrail_mapping first = {
		.header.type = PAGETRAIL_RECORD_MAPPING,
		.header.flags = PAGETRAIL_MAPPING_FIRST,
	};

	if (!trail_write(writer, &first.header, sizeof(first), NULL))
		return false;
	if (map->exec_id != (u32)current->self_exec_id) {
		WRITE_ONCE(map->has_generated_code, false);
		WRITE_ONCE(map->has_interpreter, false);
	}
	map->nr_listings++;
	WRITE_ONCE(map->listed_epoch, writer->epoch);
	WRITE_ONCE(map->changes, READ_ONCE(map->changes) + 1);
	WRITE_ONCE(map->last_mapping, 0);
	WRITE_ONCE(map->resume, LISTING_START);
	/* Pairs with trail_mappings_have_new_size(). */
	smp_store_release(&map->exec_vm, READ_ONCE(current->mm->exec_vm));
	/* Pairs with trail_mappings_are_outdated(). */
	smp_store_release(&map->epoch, writer->epoch);
	/* So does this. */
	smp_store_release(&map->exec_id, current->self_exec_id);
	return true;
}

/* Returns false if there must be a new listing, and the ring has no room for it. */
static bool begin_if_needed(struct trail_code *code, struct trail_code_map *map,
			    const struct trail_writer *writer)
{
	unsigned long flags;
	bool begun;

	if (!needs_new_listing(code, map, writer))
		return true;
	raw_spin_lock_irqsave(&code->lock, flags);
	begun = !needs_new_listing(code, map, writer) || begin_locked(map, writer);
	raw_spin_unlock_irqrestore(&code->lock, flags);
	return begun;
}

/* With no hook on mmap(), a change in the code's size means that a mapping may be newer than the listing. */
static u16 late_flag(const struct trail_code *code, const struct trail_code_map *map,
		     const struct vm_area_struct *vma)
{
	return code->sees_mmap || READ_ONCE(map->exec_vm) == READ_ONCE(vma->vm_mm->exec_vm) ?
	       PAGETRAIL_MAPPING_LATE : 0;
}

/* Returns the first mapping that it has not listed, or NULL. */
static struct vm_area_struct *list_batch(struct trail_code *code, struct trail_code_map *map,
					 const struct trail_writer *writer, struct vm_area_struct *vma)
{
	unsigned int cost;

	for (cost = 0; vma && cost < BATCH_COST; vma = find_vma(vma->vm_mm, vma->vm_end), cost++) {
		struct pagetrail_mapping mapping;
		const struct trail_file *file;
		bool urgent;

		if (!(vma->vm_flags & VM_EXEC))
			continue;
		urgent = describe(map, writer, vma, &mapping);
		mapping.header.flags |= late_flag(code, map, vma);
		if (!write_mapping(code, map, writer, &mapping, urgent))
			break;
		file = trail_files_row(writer->cpu->events.files, mapping.file, 0);
		cost += MAPPING_COST + file->path_length / PATH_BYTES_PER_COST;
	}
	WRITE_ONCE(map->last_mapping, 0);
	return vma;
}

bool trail_mappings_resume(struct trail_code *code, struct trail_code_map *map,
			   const struct trail_writer *writer, struct task_struct *task)
{
	unsigned long flags, from;
	struct vm_area_struct *next;
	unsigned int listing;

	raw_spin_lock_irqsave(&code->lock, flags);
	/* Once a new mapping's record is lost, nothing tells it from the old ones. */
	from = map->exec_id == (u32)READ_ONCE(task->self_exec_id) && READ_ONCE(map->epoch) ? map->resume : 0;
	listing = map->nr_listings;
	raw_spin_unlock_irqrestore(&code->lock, flags);
	if (!from)
		return false;

	next = list_batch(code, map, writer, find_vma(task->mm, from));
	raw_spin_lock_irqsave(&code->lock, flags);
	/* Another thread may have come further, or begun again. */
	if (map->nr_listings == listing && map->resume == from) {
		/* Pairs with trail_mappings_are_stale(). */
		smp_store_release(&map->resume, next ? next->vm_start + 1 : 0);
	}
	raw_spin_unlock_irqrestore(&code->lock, flags);
	return READ_ONCE(map->resume);
}

bool trail_mappings_list(struct trail_code *code, struct trail_code_map *map,
			 const struct trail_writer *writer, bool may_walk)
{
	if (!begin_if_needed(code, map, writer))
		return false;
	if (may_walk && !trail_mappings_resume(code, map, writer, current))
		return true;
	/* Pairs with trail_listings_finish(), which then finds the process. */
	smp_store_release(&code->has_unlisted, true);
	irq_work_queue(code->call_worker);
	return true;
}

/* Returns false if the ring is full. */
static bool record_one(struct trail_code *code, struct trail_code_map *map,
		       const struct trail_writer *writer, struct vm_area_struct *vma, bool is_new)
{
	struct pagetrail_mapping mapping;
	bool urgent;
	u32 hash;

	if (trail_ring_is_full(&writer->cpu->events.ring) || !begin_if_needed(code, map, writer))
		return false;
	urgent = describe(map, writer, vma, &mapping);
	if (!is_new && READ_ONCE(map->resume))
		mapping.header.flags |= late_flag(code, map, vma);
	hash = jhash2((const u32 *)&mapping, sizeof(mapping) / sizeof(u32), 0);
	if (hash == READ_ONCE(map->last_mapping))
		return true;
	if (!write_mapping(code, map, writer, &mapping, urgent))
		return false;
	WRITE_ONCE(map->last_mapping, hash);
	return true;
}

void trail_mappings_record_one(struct trail_code *code, struct trail_code_map *map,
			       const struct trail_writer *writer, struct vm_area_struct *vma, bool is_new)
{
	if (record_one(code, map, writer, vma, is_new))
		return;
	if (is_new)
		trail_mappings_invalidate(map);
	else
		trail_mappings_miss_fault(code, map);
}
