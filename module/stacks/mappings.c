// SPDX-License-Identifier: GPL-2.0
/*
 * Writes where the target's code is, ahead of the stacks that need it.
 *
 * All of a process's code is listed once, and then each new mapping by itself.  On a
 * kernel with no hook for that, all of it is listed again when its size changes.  That
 * misses a library replaced by one of the same size, but code must be faulted in before
 * it runs, so there each fault on code reports its mapping too.
 */
#include <linux/jhash.h>

#include "stacks/mappings.h"
#include "stacks/registers.h"

/* The most mappings that one probe visits, since interrupts may be off. */
#define MAX_VMAS 4096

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
	const char *name;

	trail_files_path(writer->cpu->events.files, file, writer->cpu->scratch);
	name = kbasename(writer->cpu->scratch);
	return !strcmp(name, "libart.so") || !strcmp(name, "libartd.so");
}

static bool write_mapping(struct trail_code *code, struct trail_code_map *map,
			  const struct trail_writer *writer, struct pagetrail_mapping *mapping,
			  bool urgent)
{
	bool first = READ_ONCE(map->is_new) && xchg(&map->is_new, false);

	if (first)
		mapping->header.flags |= PAGETRAIL_MAPPING_FIRST;
	if (is_interpreter(writer, mapping->file))
		WRITE_ONCE(map->has_interpreter, true);
	trail_code_filter_add(&code->filter, mapping->start, mapping->end);
	if (!trail_write(writer, &mapping->header, sizeof(*mapping), NULL)) {
		if (first)
			WRITE_ONCE(map->is_new, true);
		return false;
	}
	WRITE_ONCE(map->changes, READ_ONCE(map->changes) + 1);
	if (urgent)
		trail_wake_reader_now(writer->cpu->events.wakeup);
	return true;
}

static void notice_exec(struct trail_code_map *map)
{
	if (map->exec_id == (u32)current->self_exec_id)
		return;
	map->exec_id = current->self_exec_id;
	WRITE_ONCE(map->is_new, true);
	WRITE_ONCE(map->resume, 0);
	WRITE_ONCE(map->last_mapping, 0);
	WRITE_ONCE(map->has_generated_code, false);
	WRITE_ONCE(map->has_interpreter, false);
	trail_mappings_invalidate(map);
}

/* Returns where the listing is to go on from, which is never 0. */
static unsigned long begin_or_resume(struct trail_code_map *map, unsigned int epoch)
{
	unsigned long from;

	notice_exec(map);
	from = READ_ONCE(map->resume);
	if (from)
		return from;
	WRITE_ONCE(map->resume, 1);
	WRITE_ONCE(map->exec_vm, current->mm->exec_vm);
	WRITE_ONCE(map->epoch, epoch);
	return 1;
}

/* Stops at a full ring or after MAX_VMAS, and goes on at the next event. */
void trail_mappings_record_all(struct trail_code *code, struct trail_code_map *map,
			       const struct trail_writer *writer)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma = find_vma(mm, begin_or_resume(map, writer->epoch));
	unsigned int budget = MAX_VMAS;

	for (; vma && budget; vma = find_vma(mm, vma->vm_end), budget--) {
		struct pagetrail_mapping mapping;
		bool urgent;

		if (!(vma->vm_flags & VM_EXEC))
			continue;
		urgent = describe(map, writer, vma, &mapping);
		if (!write_mapping(code, map, writer, &mapping, urgent))
			break;
	}
	WRITE_ONCE(map->last_mapping, 0);
	WRITE_ONCE(map->resume, vma ? vma->vm_start + 1 : 0);
}

void trail_mappings_record_one(struct trail_code *code, struct trail_code_map *map,
			       const struct trail_writer *writer, struct vm_area_struct *vma)
{
	struct pagetrail_mapping mapping;
	bool urgent;
	u32 hash;

	notice_exec(map);
	if (trail_ring_is_full(&writer->cpu->events.ring)) {
		trail_mappings_invalidate(map);
		return;
	}
	urgent = describe(map, writer, vma, &mapping);
	hash = jhash2((const u32 *)&mapping, sizeof(mapping) / sizeof(u32), 0);
	if (hash == READ_ONCE(map->last_mapping))
		return;
	if (write_mapping(code, map, writer, &mapping, urgent))
		WRITE_ONCE(map->last_mapping, hash);
	else
		trail_mappings_invalidate(map);
}
