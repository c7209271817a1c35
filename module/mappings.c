// SPDX-License-Identifier: GPL-2.0
/*
 * Tells the rings where the target's code is, ahead of the stacks that need it.
 *
 * No tracepoint reports mmap() on every kernel, so two signs stand in.  When the
 * amount of code changes, all of it is listed.  That misses a library replaced
 * by one of the same size, but code must be faulted in before it runs, so each
 * fault on code reports its mapping too.
 */
#include <linux/jhash.h>

#include "mappings.h"

bool trail_mappings_are_stale(const struct trail_entry *entry)
{
	const struct trail_code_map *code = &entry->process->code;

	return READ_ONCE(code->epoch) != entry->epoch || READ_ONCE(code->resume) ||
	       code->exec_id != current->self_exec_id ||
	       READ_ONCE(code->exec_vm) != READ_ONCE(current->mm->exec_vm);
}

void trail_mappings_doubt(struct trail_entry *entry)
{
	WRITE_ONCE(entry->process->code.epoch, 0);
}

static void describe(struct trail_entry *entry, struct vm_area_struct *vma,
		     struct pagetrail_mapping *mapping)
{
	struct inode *inode = vma->vm_file ? vma->vm_file->f_mapping->host : NULL;

	*mapping = (struct pagetrail_mapping){
		.header.type = PAGETRAIL_RECORD_MAPPING,
		.start = vma->vm_start,
		.end = vma->vm_end,
	};
	if (inode && S_ISREG(inode->i_mode)) {
		mapping->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		mapping->file = trail_entry_file(entry, inode, TRAIL_FOR_CODE)->id;
		return;
	}
	mapping->header.flags = PAGETRAIL_MAPPING_ANONYMOUS;
	if (vma->vm_start == trail_vdso_address(vma->vm_mm))
		mapping->header.flags |= PAGETRAIL_MAPPING_VDSO;
}

static bool announce(struct trail_entry *entry, struct pagetrail_mapping *mapping)
{
	struct trail_code_map *code = &entry->process->code;
	bool first = READ_ONCE(code->is_new) && xchg(&code->is_new, false);

	if (first)
		mapping->header.flags |= PAGETRAIL_MAPPING_FIRST;
	trail_code_filter_add(&entry->session->code_filter, mapping->start, mapping->end);
	if (!trail_entry_write(entry, &mapping->header, sizeof(*mapping), NULL)) {
		if (first)
			WRITE_ONCE(code->is_new, true);
		return false;
	}
	WRITE_ONCE(code->changes, READ_ONCE(code->changes) + 1);
	return true;
}

/* Returns where the listing is to go on from, which is never 0. */
static unsigned long begin_or_resume(struct trail_entry *entry)
{
	struct trail_code_map *code = &entry->process->code;
	unsigned long from = READ_ONCE(code->resume);

	if (code->exec_id != current->self_exec_id) {
		code->exec_id = current->self_exec_id;
		WRITE_ONCE(code->is_new, true);
	} else if (from) {
		return from;
	}
	WRITE_ONCE(code->resume, 1);
	WRITE_ONCE(code->exec_vm, current->mm->exec_vm);
	WRITE_ONCE(code->epoch, entry->epoch);
	return 1;
}

/* Stops at a full ring or after TRAIL_MAX_VMAS, and goes on at the next event. */
void trail_mappings_record_all(struct trail_entry *entry)
{
	struct trail_code_map *code = &entry->process->code;
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma = find_vma(mm, begin_or_resume(entry));
	unsigned int budget = TRAIL_MAX_VMAS;

	for (; vma && budget; vma = find_vma(mm, vma->vm_end), budget--) {
		struct pagetrail_mapping mapping;

		if (!(vma->vm_flags & VM_EXEC))
			continue;
		describe(entry, vma, &mapping);
		if (!announce(entry, &mapping))
			break;
	}
	WRITE_ONCE(code->last_mapping, 0);
	WRITE_ONCE(code->resume, vma ? vma->vm_start + 1 : 0);
}

void trail_mappings_record_one(struct trail_entry *entry, struct vm_area_struct *vma)
{
	struct trail_code_map *code = &entry->process->code;
	struct pagetrail_mapping mapping;
	u32 digest;

	if (trail_mappings_are_stale(entry))
		trail_mappings_record_all(entry);
	describe(entry, vma, &mapping);
	digest = jhash2((const u32 *)&mapping, sizeof(mapping) / sizeof(u32), 0);
	if (digest == READ_ONCE(code->last_mapping))
		return;
	if (announce(entry, &mapping))
		WRITE_ONCE(code->last_mapping, digest);
	else
		trail_mappings_doubt(entry);
}
