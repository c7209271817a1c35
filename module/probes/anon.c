// SPDX-License-Identifier: GPL-2.0
/*
 * Samples the first touches of anonymous memory.  A hash of the address chooses
 * the pages, not a countdown: when a page is freed and touched again, the new
 * toucher is then sure to replace the old one.
 */
#include <linux/hash.h>

#include "probes/anon.h"

#define HUGE_PAGES (PMD_SIZE / PAGE_SIZE)

static bool is_private_memory(struct vm_area_struct *vma)
{
	return vma_is_anonymous(vma) && !(vma->vm_flags & VM_SHARED);
}

/* Context: The start of a fault, with @vma locked. */
void trail_anon_note(struct trail_fault *fault, struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;

	if (!is_private_memory(vma))
		return;
	fault->kind = TRAIL_FAULT_ANON;
	fault->anon_rss = get_mm_counter(mm, MM_ANONPAGES);
	/* glibc's arenas and jemalloc reserve their space with MAP_NORESERVE. */
	fault->in_heap = vma->vm_flags & VM_NORESERVE ||
			 (fault->address >= mm->start_brk && fault->address < PAGE_ALIGN(READ_ONCE(mm->brk)));
}

/* The kernel batches the count of small pages, in steps far below a huge page. */
static bool brought_huge_page(const struct trail_fault *fault)
{
	return IS_ENABLED(CONFIG_TRANSPARENT_HUGEPAGE) &&
	       get_mm_counter(current->mm, MM_ANONPAGES) >= fault->anon_rss + HUGE_PAGES * 3 / 4;
}

/* Context: The end of that fault. */
void trail_anon_record(struct trail_context *context)
{
	const struct trail_fault *fault = &context->thread->fault;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_ANON,
		.header.flags = fault->in_heap ? PAGETRAIL_EVENT_HEAP : 0,
		.index = fault->address >> PAGE_SHIFT,
		.pages = context->probes->anon_interval,
		.cause = PAGETRAIL_CAUSE_FAULT,
	};

	if (brought_huge_page(fault))
		event.pages = HUGE_PAGES;
	else if ((u64)hash_64(event.index, 32) * event.pages >> 32)
		return;

	trail_put(&context->writer, &event, 0,
		  trail_context_describe(context, &event, !fault->from_user));
}

/*
 * The pages from @start to @end are about to be freed.  What a process still has when
 * it exits is what the reports are about, so that is left out.
 */
void trail_anon_unmap(struct trail_context *context, struct vm_area_struct *vma, unsigned long start,
		      unsigned long end)
{
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_UNMAP,
		.index = start >> PAGE_SHIFT,
		.pages = min_t(unsigned long, (end - start) >> PAGE_SHIFT, U32_MAX),
	};

	if ((vma->vm_mm != current->mm && !current->in_execve) || current->flags & PF_EXITING ||
	    !is_private_memory(vma))
		return;
	/* Scudo, Go and the JVM reserve a range, and map pieces of it again as they grow. */
	if (context->call == TRAIL_CALL_MAP && !(vma->vm_flags & (VM_READ | VM_WRITE)))
		event.header.flags = PAGETRAIL_EVENT_HEAP;
	else if (!vma->anon_vma)
		return;
	trail_put(&context->writer, &event, 0, true);
}
