// SPDX-License-Identifier: GPL-2.0
/*
 * Which pages were used through a mapping with no fault.  An arm64 CPU that sets the
 * access flag itself has the kernel map the pages around a fault with that flag clear.
 * So the page tables tell, if they are read before the mapping goes away, and if
 * nothing has cleared a flag meanwhile.  They are never written.
 */
#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/smp.h>

#include "probes/touches.h"
#include "target/processes.h"

#ifdef TRAIL_HAS_TOUCHES

#include <asm/tlb.h>

/* The most entries that one probe reads.  A file with more mapped keeps its doubt. */
#define MAX_ENTRIES	32768
#define ANONYMOUS	1UL	/* in a page's mapping */
#define EVENT_PAGES	64
#define EXIT_POLL_MS	5
#define EXIT_POLLS	100
#define MM_SET_BITS	10

/*
 * The slots of processes, plus one, by a hash of their unread_mm.  An entry is free once its
 * process has memory with another hash, or none.  So none needs removing.
 */
static u16 slots_by_mm[1 << MM_SET_BITS][TRAIL_SET_SIZE];

struct reading {
	struct trail_store *store;
	struct trail_file *file;
	struct vm_area_struct *vma;
	bool is_sure;		/* the mapping is known to be the row's owner's */
	int budget;
};

static void check_cpu(void *lacking)
{
	/* The field's name has changed, and its place has not. */
	if (!(read_cpuid(ID_AA64MMFR1_EL1) & 0xf))
		WRITE_ONCE(*(bool *)lacking, true);
}

/* As cpu_has_hw_af(), which needs a symbol that some of Android's kernels do not export. */
bool trail_touches_are_kept(void)
{
	bool lacking = !IS_ENABLED(CONFIG_ARM64_HW_AFDBM);

	preempt_disable();
	check_cpu(&lacking);
	smp_call_function(check_cpu, &lacking, true);
	preempt_enable();
	return !lacking;
}

static void put(const struct reading *reading, unsigned long address, u64 bits, bool is_sure)
{
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_TOUCHED,
		.header.flags = is_sure ? 0 : PAGETRAIL_EVENT_POPULATED,
		.index = reading->vma->vm_pgoff + ((address - reading->vma->vm_start) >> PAGE_SHIFT),
		.file = reading->file->id,
		.pages = fls64(bits),
		.wait_ns = bits,
	};

	if (bits)
		trail_events_put(&reading->store->cpus[smp_processor_id()].events, &event,
				 READ_ONCE(reading->file->owner), 0, true);
}

enum verdict { UNTOUCHED, TOUCHED, UNKNOWN };

/*
 * The page flags that get_user_pages() may leave.  With MGLRU, PG_active means only that
 * a fault loaded the page, and that it is not on a list yet.  No export says whether MGLRU
 * is on, but any page that is on a list does.
 */
static unsigned long marks_of_a_pin(const pte_t *entry, unsigned long count)
{
	for (; TRAIL_GENERATION_FLAGS && count; count--, entry++) {
		pte_t value = READ_ONCE(*entry);
		unsigned long flags;
		bool is_large;

		if (!pte_present(value) || pte_special(value))
			continue;
		flags = READ_ONCE(trail_head_page(pte_page(value), &is_large)->flags);
		if (flags & TRAIL_GENERATION_FLAGS)
			return BIT(PG_referenced);
		if (flags & BIT(PG_lru))
			break;
	}
	return BIT(PG_referenced) | BIT(PG_active);
}

/* get_user_pages() marks the folio.  Its second call leaves only a reference, for a while. */
static bool may_have_been_pinned(const struct page *page, bool is_large, unsigned long marks)
{
	unsigned long flags = READ_ONCE(page->flags);

	if (flags & marks)
		return true;
	return !is_large && flags & BIT(PG_lru) &&
	       page_ref_count(page) > 2 + atomic_read(&page->_mapcount) + !!(flags & BIT(PG_private));
}

static __always_inline enum verdict judge(const struct address_space *mapping, pte_t entry,
					  unsigned long marks)
{
	const struct address_space *owner;
	const struct page *page;
	bool is_large;

	if (pte_none(entry))
		return UNTOUCHED;
	/* It is being migrated; or any of a group may have the flag for all. */
	if (!pte_present(entry) || pte_special(entry) || pte_cont(entry))
		return UNKNOWN;
	page = trail_head_page(pte_page(entry), &is_large);
	owner = READ_ONCE(page->mapping);
	/* A private copy took a fault.  Any other has just been migrated. */
	if (owner != mapping)
		return (unsigned long)owner & ANONYMOUS ? UNTOUCHED : UNKNOWN;
	/* A fault maps all of its own folio with the flag set. */
	if (pte_young(entry))
		return is_large ? UNKNOWN : TOUCHED;
	return may_have_been_pinned(page, is_large, marks) ? UNKNOWN : UNTOUCHED;
}

/* Within one table.  With no @entry, a huge page is mapped there. */
static void read_table(struct reading *reading, const pte_t *entry, unsigned long address,
		       unsigned long end)
{
	const struct address_space *mapping = reading->vma->vm_file->f_mapping;
	unsigned long marks = entry ? marks_of_a_pin(entry, (end - address) >> PAGE_SHIFT) : 0;

	reading->budget -= (end - address) >> PAGE_SHIFT;
	while (address < end) {
		unsigned int count = min_t(unsigned long, (end - address) >> PAGE_SHIFT, EVENT_PAGES), i;
		u64 touched = 0, unknown = entry ? 0 : GENMASK_ULL(count - 1, 0);

		for (i = 0; entry && i < count; i++, entry++) {
			enum verdict verdict = judge(mapping, READ_ONCE(*entry), marks);

			touched |= (u64)(verdict == TOUCHED) << i;
			unknown |= (u64)(verdict == UNKNOWN) << i;
		}
		put(reading, address, touched, reading->is_sure);
		put(reading, address, unknown, false);
		address += (unsigned long)count << PAGE_SHIFT;
	}
}

/* Reads up to the end of one table, or of a hole, and returns where that is. */
static unsigned long read_next(struct reading *reading, unsigned long address, unsigned long end)
{
	pgd_t *pgd = pgd_offset(reading->vma->vm_mm, address);
	p4d_t *p4d;
	pud_t *pud;
	pmd_t pmd;

	reading->budget -= 8;
	if (pgd_none(READ_ONCE(*pgd)))
		return pgd_addr_end(address, end);
	p4d = p4d_offset(pgd, address);
	if (p4d_none(READ_ONCE(*p4d)))
		return p4d_addr_end(address, end);
	pud = pud_offset(p4d, address);
	if (pud_none(READ_ONCE(*pud)))
		return pud_addr_end(address, end);
	pmd = READ_ONCE(*pmd_offset(pud, address));
	end = pmd_addr_end(address, end);
	if (!pmd_none(pmd))
		read_table(reading, pmd_table(pmd) ? pte_offset_kernel(&pmd, address) : NULL, address, end);
	return end;
}

/* Returns how far it came.  With interrupts off, no table is freed, as for get_user_pages_fast(). */
static unsigned long read_range(struct reading *reading, unsigned long address, unsigned long end)
{
	unsigned long flags;

	local_irq_save(flags);
	while (address < end && reading->budget > 0)
		address = read_next(reading, address, end);
	local_irq_restore(flags);
	return address;
}

static struct inode *cached_inode(const struct vm_area_struct *vma)
{
	struct inode *inode = vma->vm_file ? vma->vm_file->f_mapping->host : NULL;

	return inode && S_ISREG(inode->i_mode) && trail_inode_is_cached(inode) &&
	       !(vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP | VM_HUGETLB)) ? inode : NULL;
}

static u16 *set_of(const struct mm_struct *mm)
{
	return slots_by_mm[hash_ptr(mm, MM_SET_BITS)];
}

static const struct mm_struct *unread_mm_of(struct trail_tasks *tasks, u16 slot)
{
	/* Pairs with set_key() in target/tasks.c. */
	return smp_load_acquire(&tasks->process_keys[slot]) ? READ_ONCE(tasks->processes[slot].unread_mm) : NULL;
}

static struct trail_process *find_unread(struct trail_tasks *tasks, const struct mm_struct *mm)
{
	unsigned int way;

	for (way = 0; way < TRAIL_SET_SIZE; way++) {
		u16 entry = READ_ONCE(set_of(mm)[way]);

		if (entry && unread_mm_of(tasks, entry - 1) == mm)
			return &tasks->processes[entry - 1];
	}
	return NULL;
}

/* Returns false if the set is full.  The process has @mm as its unread_mm already. */
static bool add_unread(struct trail_tasks *tasks, u16 slot, const struct mm_struct *mm)
{
	u16 *set = set_of(mm), *free = NULL;
	unsigned long flags;
	unsigned int way;

	raw_spin_lock_irqsave(&tasks->lock, flags);
	for (way = 0; way < TRAIL_SET_SIZE; way++) {
		const struct mm_struct *other = set[way] ? unread_mm_of(tasks, set[way] - 1) : NULL;

		if (set[way] == slot + 1 || (!free && (!other || set_of(other) != set)))
			free = &set[way];
	}
	if (free)
		WRITE_ONCE(*free, slot + 1);
	raw_spin_unlock_irqrestore(&tasks->lock, flags);
	return free;
}

/* The child of a vfork() runs in its parent's memory. */
void __trail_touches_expect(struct trail_context *context)
{
	struct trail_tasks *tasks = &context->probes->target->tasks;
	const struct mm_struct *old;

	if (!READ_ONCE(context->probes->reads_touches) || !current->mm || current->vfork_done)
		return;
	old = xchg(&context->process->unread_mm, current->mm);
	/* Another task may still hold the memory that it had before an exec. */
	if ((old && old != current->mm) || !add_unread(tasks, context->process - tasks->processes, current->mm))
		WRITE_ONCE(context->probes->reads_touches, false);
}

static void read_unmapped(struct trail_store *store, const struct trail_process *process,
			  struct vm_area_struct *vma, unsigned long start, unsigned long end)
{
	struct reading reading = { store, .vma = vma, .is_sure = process, .budget = MAX_ENTRIES };
	struct inode *inode = cached_inode(vma);
	/* Other threads may go on using a range that is only emptied. */
	bool is_racy = inode && vma->vm_mm == current->mm && !thread_group_empty(current) &&
		       trail_syscall_current() == TRAIL_CALL_ADVICE;

	while (inode && (reading.file = trail_files_next(&store->files, inode, reading.file))) {
		if (process && READ_ONCE(reading.file->owner) != process->owner)
			continue;
		if (read_range(&reading, start, end) != end || is_racy)
			trail_file_set_flags(reading.file, PAGETRAIL_FILE_UNSEEN_TOUCHES);
	}
}

/*
 * Context: Any task that is about to unmap that range, with preemption off.  It may be
 * truncating the file, or have held the last reference to another task's memory.
 */
void trail_touches_unmap(struct trail_probes *probes, const struct mmu_gather *batch,
			 struct vm_area_struct *vma, unsigned long start, unsigned long end)
{
	struct trail_tasks *tasks = &probes->target->tasks;
	struct mm_struct *mm = vma->vm_mm;
	struct trail_process *process;

	if (!READ_ONCE(probes->reads_touches) || (!vma->vm_file && !batch->fullmm))
		return;
	process = trail_tasks_find(tasks, current);
	if (mm != current->mm && (!process || READ_ONCE(process->unread_mm) != mm))
		process = find_unread(tasks, mm);
	/* A process that has had no fault is not known by its memory. */
	if (process || (mm != current->mm && !batch->fullmm))
		read_unmapped(probes->store, process, vma, start, end);

	if (process && batch->fullmm && ++process->nr_unmapped == mm->map_count) {
		process->nr_unmapped = 0;
		/* Pairs with trail_touches_finish(). */
		smp_store_release(&process->unread_mm, NULL);
	}
}

/* Context: With the mmap lock. */
static void read_mapping(struct trail_store *store, struct vm_area_struct *vma)
{
	struct reading reading = { store, .vma = vma, .is_sure = true };
	struct inode *inode = cached_inode(vma);
	unsigned long address = vma->vm_start;

	do
		reading.file = inode ? trail_files_next(&store->files, inode, reading.file) : NULL;
	while (reading.file && READ_ONCE(reading.file->owner) != trail_owners_chosen(&store->owners));

	while (reading.file && address < vma->vm_end) {
		reading.budget = PTRS_PER_PTE;
		address = read_range(&reading, address, vma->vm_end);
		cond_resched();
	}
}

static void mark_as_read(struct trail_probes *probes, const struct mm_struct *mm)
{
	struct trail_process *process;

	while ((process = find_unread(&probes->target->tasks, mm)))
		WRITE_ONCE(process->unread_mm, NULL);
}

static bool read_process(struct task_struct *leader, void *data)
{
	struct trail_probes *probes = data;
	struct mm_struct *mm = trail_target_has(probes->target, leader) ? trail_process_mm(leader) : NULL;
	struct vm_area_struct *vma;

	if (!mm)
		return true;
	if (trail_process_lock_mm(mm)) {
		for (vma = find_vma(mm, 0); vma; vma = find_vma(mm, vma->vm_end))
			read_mapping(probes->store, vma);
		trail_mmap_unlock(mm);
		mark_as_read(probes, mm);
	} else {
		WRITE_ONCE(probes->reads_touches, false);
	}
	mmput(mm);
	return READ_ONCE(probes->reads_touches);
}

/* Memory that is being torn down is the probe's to read.  If that never comes, nothing is claimed. */
void trail_touches_finish(struct trail_probes *probes)
{
	struct trail_tasks *tasks = &probes->target->tasks;
	unsigned int polls;

	if (!READ_ONCE(probes->reads_touches) || trail_processes_visit(read_process, probes))
		return;
	for (polls = 0; trail_tasks_have_unread(tasks); polls++) {
		if (polls == EXIT_POLLS || !READ_ONCE(probes->reads_touches))
			return;
		msleep(EXIT_POLL_MS);
	}
	/* Pairs with trail_touches_unmap(), and with add_process() in target/tasks.c. */
	smp_rmb();
	WRITE_ONCE(probes->touches_complete, READ_ONCE(probes->reads_touches) && !READ_ONCE(tasks->lost_unread_mm));
}

#endif
