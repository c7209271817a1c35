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

	return READ_ONCE(code->epoch) != entry->epoch || code->exec_id != current->self_exec_id ||
	       READ_ONCE(code->exec_vm) != READ_ONCE(current->mm->exec_vm);
}

void trail_mappings_doubt(struct trail_entry *entry)
{
	WRITE_ONCE(entry->process->code.epoch, 0);
}

/* Fills in all but the header, and returns the flags. */
static u16 describe(struct trail_entry *entry, struct vm_area_struct *vma,
		    struct pagetrail_mapping *mapping)
{
	struct inode *inode = vma->vm_file ? vma->vm_file->f_mapping->host : NULL;

	*mapping = (struct pagetrail_mapping){ .start = vma->vm_start, .end = vma->vm_end };
	if (inode && S_ISREG(inode->i_mode)) {
		mapping->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		mapping->file = trail_entry_file(entry, inode, TRAIL_FOR_CODE)->id;
		return 0;
	}
	if (vma->vm_start == trail_vdso_address(vma->vm_mm))
		return PAGETRAIL_MAPPING_ANONYMOUS | PAGETRAIL_MAPPING_VDSO;
	return PAGETRAIL_MAPPING_ANONYMOUS;
}

static bool announce(struct trail_entry *entry, const struct pagetrail_mapping *mapping, u16 flags)
{
	struct trail_code_map *code = &entry->process->code;
	struct pagetrail_mapping *record;
	struct trail_write write;

	record = trail_entry_write(entry, &write, PAGETRAIL_RECORD_MAPPING, flags, sizeof(*record));
	if (!record) {
		trail_mappings_doubt(entry);
		return false;
	}
	record->start = mapping->start;
	record->end = mapping->end;
	record->offset = mapping->offset;
	record->file = mapping->file;
	record->reserved = 0;
	trail_write_commit(&write);
	WRITE_ONCE(code->changes, READ_ONCE(code->changes) + 1);
	return true;
}

void trail_mappings_record_all(struct trail_entry *entry)
{
	struct trail_code_map *code = &entry->process->code;
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	bool forget = xchg(&code->pid_is_fresh, false) || code->exec_id != current->self_exec_id;

	code->exec_id = current->self_exec_id;
	for (vma = find_vma(mm, 0); vma; vma = find_vma(mm, vma->vm_end)) {
		struct pagetrail_mapping mapping;
		u16 flags;

		if (!(vma->vm_flags & VM_EXEC))
			continue;
		flags = describe(entry, vma, &mapping) | (forget ? PAGETRAIL_MAPPING_FIRST : 0);
		if (!announce(entry, &mapping, flags)) {
			WRITE_ONCE(code->pid_is_fresh, forget);
			return;
		}
		forget = false;
	}
	WRITE_ONCE(code->last_mapping, 0);
	WRITE_ONCE(code->exec_vm, mm->exec_vm);
	WRITE_ONCE(code->epoch, entry->epoch);
}

void trail_mappings_record_one(struct trail_entry *entry, struct vm_area_struct *vma)
{
	struct trail_code_map *code = &entry->process->code;
	struct pagetrail_mapping mapping;
	u32 digest;
	u16 flags;

	if (trail_mappings_are_stale(entry)) {
		trail_mappings_record_all(entry);
		return;
	}
	flags = describe(entry, vma, &mapping);
	digest = jhash2((const u32 *)&mapping.start,
			(sizeof(mapping) - sizeof(mapping.header)) / sizeof(u32), flags);
	if (digest != READ_ONCE(code->last_mapping) && announce(entry, &mapping, flags))
		WRITE_ONCE(code->last_mapping, digest);
}
