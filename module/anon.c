// SPDX-License-Identifier: GPL-2.0
/*
 * Samples the first touches of anonymous memory.  A hash of the address chooses
 * the pages, not a countdown: when a page is freed and touched again, the new
 * toucher is then sure to replace the old one.
 */
#include <linux/hash.h>

#include "anon.h"

#define HUGE_PAGES (PMD_SIZE / PAGE_SIZE)

/* Context: The start of a fault, with the mmap lock. */
void trail_anon_note(struct trail_fault *fault, struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;

	if (!vma_is_anonymous(vma) || vma->vm_flags & VM_SHARED)
		return;
	fault->kind = TRAIL_FAULT_ANON;
	fault->anon_rss = get_mm_counter(mm, MM_ANONPAGES);
	/* glibc's arenas, jemalloc and Scudo all reserve their space with MAP_NORESERVE. */
	fault->in_heap = vma->vm_flags & VM_NORESERVE ||
			 (fault->address >= mm->start_brk && fault->address < PAGE_ALIGN(mm->brk));
}

/* The kernel batches the count of small pages, in steps far below a huge page. */
static bool brought_huge_page(const struct trail_fault *fault)
{
	return IS_ENABLED(CONFIG_TRANSPARENT_HUGEPAGE) &&
	       get_mm_counter(current->mm, MM_ANONPAGES) >= fault->anon_rss + HUGE_PAGES * 3 / 4;
}

/* Context: The end of that fault. */
void trail_anon_record(struct trail_entry *entry)
{
	const struct trail_fault *fault = &entry->thread->fault;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_ANON,
		.header.flags = fault->in_heap ? PAGETRAIL_EVENT_HEAP : 0,
		.index = fault->address >> PAGE_SHIFT,
		.pages = entry->session->anon_interval,
		.cause = PAGETRAIL_CAUSE_FAULT,
	};

	if (brought_huge_page(fault))
		event.pages = HUGE_PAGES;
	else if ((u64)hash_64(event.index, 32) * event.pages >> 32)
		return;

	if (trail_entry_describe(entry, &event, !fault->from_user))
		trail_events_put(&entry->cpu->events, &event, 0);
	else
		trail_events_lose(&entry->cpu->events, &event);
}
