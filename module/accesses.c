// SPDX-License-Identifier: GPL-2.0
/*
 * The ways to reach a cached page without a fault: reads, writes, and populating
 * a mapping.  No tracepoint covers them, so these are kprobes.  Each is on the
 * entry of a global function, where no spinlock is held.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "entry.h"

#define MAX_POPULATED_PAGES	(1UL << 24)
#define X86_BREAKPOINT		0xcc
#define OPTIMIZER_POLL_MS	10
#define OPTIMIZER_POLLS		500

enum access_kind {
	ACCESS_READ	= BIT(0),
	ACCESS_WRITE	= BIT(1),
	ACCESS_POPULATE	= BIT(2),
	ACCESS_ALL	= BIT(3) - 1,
};

struct hook {
	const char *symbol;
	void (*probe)(struct trail_entry *entry, struct pt_regs *regs);
	unsigned int covers;	/* unless an earlier hook does; 0 if only some kernels need it */
};

struct trail_kprobe {
	struct kprobe kprobe;
	const struct hook *hook;	/* NULL unless it is registered */
	struct trail_session *session;
};

static pgoff_t pages_up_to(u64 position)
{
	return (position + PAGE_SIZE - 1) >> PAGE_SHIFT;
}

/* Returns NULL for a file whose use is not followed. */
static struct trail_file *followed_file(struct trail_entry *entry, struct inode *inode)
{
	struct trail_file *file;

	if (!inode || !S_ISREG(inode->i_mode) || !trail_inode_is_cached(inode))
		return NULL;
	file = trail_entry_file(entry, inode, TRAIL_FOR_DATA);
	return file->id == PAGETRAIL_FILE_OTHER ? NULL : file;
}

static void note_demand(struct trail_entry *entry, const struct trail_file *file,
			const struct pagetrail_event *event)
{
	entry->thread->demand = (struct trail_demand){
		.pc = entry->key.pc,
		.sp = entry->key.sp,
		.file = file,
		.index = event->index,
		.end = event->index + event->pages,
		.cause = event->cause,
	};
}

static void record_access(struct trail_entry *entry, struct inode *inode, loff_t position,
			  size_t size, enum pagetrail_cause cause)
{
	struct trail_file *file = size && position >= 0 ? followed_file(entry, inode) : NULL;
	struct pagetrail_event event = { .header.type = PAGETRAIL_RECORD_ACCESS, .cause = cause };
	unsigned long flags;
	bool all_ours;

	if (!file)
		return;
	event.file = file->id;
	event.index = position >> PAGE_SHIFT;
	event.pages = pages_up_to(position + min_t(size_t, size, MAX_RW_COUNT)) - event.index;
	note_demand(entry, file, &event);

	/* Only pages that someone else loaded are charged to the stack that uses them. */
	raw_spin_lock_irqsave(&file->lock, flags);
	all_ours = trail_file_has_loaded(&entry->session->files, file, event.index,
					 event.index + event.pages);
	if (all_ours)
		trail_entry_put(entry, &event, file->loaded_pages + file->evicted_pages);
	raw_spin_unlock_irqrestore(&file->lock, flags);
	if (all_ours)
		return;

	if (trail_entry_describe(entry, &event, false))
		trail_events_put(&entry->cpu->events, &event, 0);
	else
		trail_events_lose(&entry->cpu->events, &event);
}

static void record_read(struct trail_entry *entry, struct file *file, loff_t position, size_t size)
{
	struct inode *inode = file->f_mapping->host;
	loff_t left = i_size_read(inode) - position;

	if (left > 0)
		record_access(entry, inode, position, min_t(u64, size, left), PAGETRAIL_CAUSE_READ);
}

#define ARGUMENT(type, number) ((type)trail_kernel_argument(regs, number))

static void probe_read(struct trail_entry *entry, struct pt_regs *regs)
{
	struct kiocb *request = ARGUMENT(struct kiocb *, 0);

	if (!(request->ki_flags & IOCB_DIRECT))
		record_read(entry, request->ki_filp, request->ki_pos,
			    iov_iter_count(ARGUMENT(struct iov_iter *, 1)));
}

static void probe_splice_read(struct trail_entry *entry, struct pt_regs *regs)
{
	record_read(entry, ARGUMENT(struct file *, 0), *ARGUMENT(loff_t *, 1), ARGUMENT(size_t, 3));
}

static void probe_write(struct trail_entry *entry, struct pt_regs *regs)
{
	struct kiocb *request = ARGUMENT(struct kiocb *, 0);

	record_access(entry, request->ki_filp->f_mapping->host, request->ki_pos,
		      iov_iter_count(ARGUMENT(struct iov_iter *, 1)), PAGETRAIL_CAUSE_WRITE);
}

static void probe_write_at(struct trail_entry *entry, struct pt_regs *regs)
{
	u64 position = ARGUMENT(u64, 2);

	if (BITS_PER_LONG == 32)
		position |= ARGUMENT(u64, 3) << 32;
	record_access(entry, ARGUMENT(struct file *, 0)->f_mapping->host, position,
		      iov_iter_count(ARGUMENT(struct iov_iter *, 1)), PAGETRAIL_CAUSE_WRITE);
}

static void record_populated(struct trail_entry *entry, struct vm_area_struct *vma,
			     unsigned long start, unsigned long end)
{
	struct inode *inode = vma->vm_file->f_mapping->host;
	struct trail_file *file = followed_file(entry, inode);
	struct pagetrail_event event = { .header.type = PAGETRAIL_RECORD_POPULATE };
	/* Fault-around reaches past both ends. */
	unsigned long slack = entry->session->fault_around_pages - 1;
	pgoff_t first = (max(start, vma->vm_start) - vma->vm_start) >> PAGE_SHIFT;
	pgoff_t last = pages_up_to(min(end, vma->vm_end) - vma->vm_start);

	if (!file)
		return;
	first = vma->vm_pgoff + first - min(first, slack);
	last = min(vma->vm_pgoff + min(last + slack, vma_pages(vma)), pages_up_to(i_size_read(inode)));
	if (first >= last)
		return;
	if (last - first > MAX_POPULATED_PAGES) {
		trail_entry_put_unresolved(entry);
		return;
	}
	event.file = file->id;
	event.index = first;
	event.pages = last - first;
	trail_entry_put(entry, &event, 0);
}

static void record_populate(struct trail_entry *entry, unsigned long start, unsigned long end)
{
	unsigned int budget = TRAIL_MAX_VMAS;
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	note_demand(entry, NULL, &(struct pagetrail_event){ .cause = PAGETRAIL_CAUSE_ADVICE });
	if (!mm || !trail_mmap_trylock(mm)) {
		trail_entry_put_unresolved(entry);
		return;
	}
	for (vma = find_vma(mm, start); vma && vma->vm_start < end; vma = find_vma(mm, vma->vm_end)) {
		if (!budget--) {
			trail_entry_put_unresolved(entry);
			break;
		}
		if (vma->vm_file)
			record_populated(entry, vma, start, end);
	}
	trail_mmap_unlock(mm);
}

/* MAP_POPULATE and mlock(): a start and a length. */
static void probe_populate(struct trail_entry *entry, struct pt_regs *regs)
{
	unsigned long start = ARGUMENT(unsigned long, 0);

	record_populate(entry, start, start + ARGUMENT(unsigned long, 1));
}

/* MADV_POPULATE_*: an mm or a VMA, a start and an end. */
static void probe_fault_in(struct trail_entry *entry, struct pt_regs *regs)
{
	record_populate(entry, ARGUMENT(unsigned long, 1), ARGUMENT(unsigned long, 2));
}

static const struct hook hooks[] = {
	{ "filemap_read",		probe_read,		ACCESS_READ },
	{ "generic_file_buffered_read",	probe_read,		ACCESS_READ },
	{ "generic_file_read_iter",	probe_read,		ACCESS_READ },
	{ "filemap_splice_read",	probe_splice_read },
	{ "generic_perform_write",	TRAIL_WRITE_TAKES_KIOCB ? probe_write : probe_write_at,
								ACCESS_WRITE },
	{ "iomap_file_buffered_write",	probe_write },
	{ "__mm_populate",		probe_populate,		ACCESS_POPULATE },
	{ "faultin_page_range",		probe_fault_in },
	{ "faultin_vma_page_range",	probe_fault_in },
};

/* Context: Preemption is off, and on ARM interrupts too. */
static int hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct trail_kprobe *ours = container_of(kprobe, struct trail_kprobe, kprobe);
	struct trail_session *session = ours->session;
	struct trail_entry entry;

	if (trail_entry_begin(&entry, session))
		ours->hook->probe(&entry, regs);
	else if (entry.process)
		atomic_long_inc(&session->accesses.nr_missed);
	return 0;
}

/*
 * On x86 a breakpoint counts as an NMI, in which no lock may be taken.  A kprobe
 * that is not on an ftrace site is one until the optimiser makes it a jump.
 */
static void await_optimizer(struct trail_accesses *accesses)
{
	unsigned int polls = OPTIMIZER_POLLS, i;

	if (!IS_ENABLED(CONFIG_X86) || !IS_ENABLED(CONFIG_OPTPROBES))
		return;
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		struct kprobe *kprobe = &accesses->kprobes[i].kprobe;

		if (!accesses->kprobes[i].hook || kprobe_ftrace(kprobe))
			continue;
		for (; polls && READ_ONCE(*(u8 *)kprobe->addr) == X86_BREAKPOINT; polls--)
			msleep(OPTIMIZER_POLL_MS);
	}
}

/* Before Linux 6.2, looking for a name goes through all the kernel's symbols.  Once is enough. */
static int register_hook(struct kprobe *kprobe, unsigned int number)
{
	static kprobe_opcode_t *addresses[ARRAY_SIZE(hooks)];
	static bool absent[ARRAY_SIZE(hooks)];
	int error;

	if (absent[number])
		return -ENOENT;
	kprobe->addr = addresses[number];
	kprobe->symbol_name = kprobe->addr ? NULL : hooks[number].symbol;
	error = register_kprobe(kprobe);
	if (!error)
		addresses[number] = kprobe->addr;
	absent[number] = error == -ENOENT && kprobe->symbol_name;
	return error;
}

/* A kernel that lacks a hook is no error: the session then goes without them all. */
int trail_accesses_attach(struct trail_accesses *accesses)
{
	unsigned int covered = 0, i;

	accesses->kprobes = kcalloc(ARRAY_SIZE(hooks), sizeof(*accesses->kprobes), GFP_KERNEL);
	if (!accesses->kprobes)
		return -ENOMEM;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		struct trail_kprobe *ours = &accesses->kprobes[i];
		int error;

		if (hooks[i].covers & covered)
			continue;
		ours->kprobe.pre_handler = hit;
		ours->session = container_of(accesses, struct trail_session, accesses);
		ours->hook = &hooks[i];
		error = register_hook(&ours->kprobe, i);
		if (error)
			ours->hook = NULL;
		else
			covered |= hooks[i].covers;
		if (error == -ENOMEM) {
			trail_accesses_detach(accesses);
			return error;
		}
	}

	accesses->complete = covered == ACCESS_ALL;
	if (accesses->complete)
		await_optimizer(accesses);
	else
		trail_accesses_detach(accesses);
	return 0;
}

void trail_accesses_detach(struct trail_accesses *accesses)
{
	unsigned int i;

	for (i = 0; accesses->kprobes && i < ARRAY_SIZE(hooks); i++)
		if (accesses->kprobes[i].hook)
			unregister_kprobe(&accesses->kprobes[i].kprobe);
	kfree(accesses->kprobes);
	accesses->kprobes = NULL;
}
