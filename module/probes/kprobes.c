// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks for what no tracepoint reports on every kernel.  Each that has a probe is on
 * the entry of a global function, where no spinlock is held.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "compat/kprobes.h"
#include "probes/anon.h"
#include "probes/faults.h"
#include "probes/kprobes.h"
#include "probes/touches.h"
#include "probes/waits.h"

#define X86_BREAKPOINT		0xcc
#define OPTIMIZER_POLL_MS	10
#define OPTIMIZER_POLLS		500

#define ARGUMENT(type, number) ((type)trail_kernel_argument(regs, number))

static void probe_read(struct trail_context *context, struct pt_regs *regs)
{
	trail_access_read(context, ARGUMENT(struct kiocb *, 0), ARGUMENT(struct iov_iter *, 1));
}

static void probe_splice_read(struct trail_context *context, struct pt_regs *regs)
{
	trail_access_splice(context, ARGUMENT(struct file *, 0), *ARGUMENT(loff_t *, 1),
			    ARGUMENT(struct pipe_inode_info *, 2), ARGUMENT(size_t, 3));
}

static void probe_write(struct trail_context *context, struct pt_regs *regs)
{
	struct kiocb *request = ARGUMENT(struct kiocb *, 0);

	trail_access_write(context, request->ki_filp, request->ki_pos,
			   iov_iter_count(ARGUMENT(struct iov_iter *, 1)));
}

static void probe_write_at(struct trail_context *context, struct pt_regs *regs)
{
	u64 position = ARGUMENT(u64, 2);

	if (BITS_PER_LONG == 32)
		position |= ARGUMENT(u64, 3) << 32;
	trail_access_write(context, ARGUMENT(struct file *, 0), position,
			   iov_iter_count(ARGUMENT(struct iov_iter *, 1)));
}

static void probe_fault(struct trail_context *context, struct pt_regs *regs)
{
	trail_fault_handle(context, ARGUMENT(struct vm_area_struct *, 0), ARGUMENT(unsigned long, 1),
			   ARGUMENT(unsigned int, 2), ARGUMENT(struct pt_regs *, 3));
}

/* Android's 5.15 has a sequence count before the registers. */
static void probe_speculative_fault(struct trail_context *context, struct pt_regs *regs)
{
	trail_fault_handle(context, ARGUMENT(struct vm_area_struct *, 0), ARGUMENT(unsigned long, 1),
			   ARGUMENT(unsigned int, 2), ARGUMENT(struct pt_regs *, 4));
}

static void probe_map_pages(struct trail_context *context, struct pt_regs *regs)
{
	trail_fault_map_around(context, ARGUMENT(pgoff_t, 1), ARGUMENT(pgoff_t, 2));
}

/* mmap() and mprotect() both tell perf.  What an exec maps is listed before the first stack. */
static void probe_mmap(struct trail_context *context, struct pt_regs *regs)
{
	struct vm_area_struct *vma = ARGUMENT(struct vm_area_struct *, 0);

	if (vma->vm_flags & VM_EXEC && context->has_user_stack && vma->vm_mm == current->mm)
		trail_mappings_record_one(&context->probes->stacks->code, &context->process->code,
					  &context->writer, vma, true);
}

static void probe_unmap(struct trail_context *context, struct pt_regs *regs)
{
	trail_anon_unmap(context, ARGUMENT(struct vm_area_struct *, 1), ARGUMENT(unsigned long, 2),
			 ARGUMENT(unsigned long, 3));
}

static void probe_sleep(struct trail_context *context, struct pt_regs *regs)
{
	trail_wait_begin(context);
}

#ifdef TRAIL_HAS_TOUCHES
static void watch_unmap(struct trail_probes *probes, struct pt_regs *regs)
{
	trail_touches_unmap(probes, ARGUMENT(struct mmu_gather *, 0), ARGUMENT(struct vm_area_struct *, 1),
			    ARGUMENT(unsigned long, 2), ARGUMENT(unsigned long, 3));
}

/* An access flag is about to be cleared, or an entry removed, in a mapping that may be the target's. */
static void watch_aging(struct trail_probes *probes, struct pt_regs *regs)
{
	if (READ_ONCE(probes->reads_touches))
		WRITE_ONCE(probes->reads_touches, false);
}
#endif

/* What a hook reports.  Of those with the same subject, the first that the kernel has is used. */
enum subject {
	READS		= BIT(0),
	SPLICES		= BIT(1),
	WRITES		= BIT(2),
	IOMAP_WRITES	= BIT(3),
	FAULTS		= BIT(4),
	FAULT_AROUND	= BIT(5),
	MMAPS		= BIT(6),
	UNMAPS		= BIT(7),
	SLEEPS		= BIT(8),
	TIMED_SLEEPS	= BIT(9),
	TOUCHES		= BIT(10),
	/* Each way in which the page tables can forget a touch. */
	LRU_AGING	= BIT(11),
	MGLRU_AGING	= BIT(12),
	RMAP_UNMAPS	= BIT(13),
	MIGRATION	= BIT(14),
	COLD_ADVICE	= BIT(15),
	CLEAR_REFS	= BIT(16),
	IDLE_TRACKING	= BIT(17),
	DAMON		= BIT(18),
};

#define ONLY_IF(condition, subject) ((condition) ? (subject) : 0)
#define ALL_FOR_TOUCHES	GENMASK(18, 10)
#define NEEDED_FOR_TOUCHES (TOUCHES | LRU_AGING | RMAP_UNMAPS |					\
	ONLY_IF(IS_ENABLED(CONFIG_LRU_GEN), MGLRU_AGING) |					\
	ONLY_IF(IS_ENABLED(CONFIG_MIGRATION) && !TRAIL_MIGRATION_KEEPS_ACCESS, MIGRATION) |	\
	ONLY_IF(IS_ENABLED(CONFIG_ADVISE_SYSCALLS), COLD_ADVICE) |				\
	ONLY_IF(IS_ENABLED(CONFIG_PROC_PAGE_MONITOR), CLEAR_REFS) |				\
	ONLY_IF(IS_ENABLED(CONFIG_IDLE_PAGE_TRACKING), IDLE_TRACKING) |				\
	ONLY_IF(IS_ENABLED(CONFIG_DAMON_VADDR) || IS_ENABLED(CONFIG_DAMON_PADDR), DAMON))

/* A kernel that lacks the function for splices or for iomap has no such path either. */
#define ALL_USES (READS | WRITES | FAULTS)

static const struct hook {
	const char *symbol;
	void (*probe)(struct trail_context *context, struct pt_regs *regs);
	enum subject subject;
	/* In place of a probe: it is called for any task. */
	void (*watch)(struct trail_probes *probes, struct pt_regs *regs);
} hooks[] = {
	{ "filemap_read",		probe_read,		READS },
	{ "generic_file_buffered_read",	probe_read,		READS },
	{ "generic_file_read_iter",	probe_read,		READS },
	{ "filemap_splice_read",	probe_splice_read,	SPLICES },
	{ "generic_perform_write",	TRAIL_WRITE_TAKES_KIOCB ? probe_write : probe_write_at,
								WRITES },
	{ "iomap_file_buffered_write",	probe_write,		IOMAP_WRITES },
	{ "do_handle_mm_fault",		probe_speculative_fault, FAULTS },
	{ "handle_mm_fault",		probe_fault,		FAULTS },
	{ "filemap_map_pages",		probe_map_pages,	FAULT_AROUND },
	{ "perf_event_mmap",		probe_mmap,		MMAPS },
	{ "unmap_page_range",		probe_unmap,		UNMAPS },
	{ "__zap_vma_range",		probe_unmap,		UNMAPS },
	{ "io_schedule",		probe_sleep,		SLEEPS },
	{ "io_schedule_timeout",	probe_sleep,		TIMED_SLEEPS },
#ifdef TRAIL_HAS_TOUCHES
	{ "unmap_page_range",			NULL, TOUCHES,		watch_unmap },
	/* These are called through pointers, so no compiler has inlined them. */
	{ "folio_referenced_one",		NULL, LRU_AGING,	watch_aging },
	{ "page_referenced_one",		NULL, LRU_AGING,	watch_aging },
	{ "should_skip_vma",			NULL, MGLRU_AGING,	watch_aging },
	{ "try_to_unmap_one",			NULL, RMAP_UNMAPS,	watch_aging },
	{ "try_to_migrate_one",			NULL, MIGRATION,	watch_aging },
	{ "try_to_unmap_one",			NULL, MIGRATION,	watch_aging },
	{ "madvise_cold_or_pageout_pte_range",	NULL, COLD_ADVICE,	watch_aging },
	{ "clear_refs_pte_range",		NULL, CLEAR_REFS,	watch_aging },
	{ "page_idle_clear_pte_refs_one",	NULL, IDLE_TRACKING,	watch_aging },
	{ "damon_ptep_mkold",			NULL, DAMON,		watch_aging },
#endif
};

static struct attached_hook {
	struct kprobe kprobe;
	const struct hook *hook;	/* NULL unless it is registered */
	struct trail_probes *probes;
} *attached;

static bool has_touch_hooks;

/* These return 0, as a kprobe's handler does, so that hit() needs no frame of its own. */
static noinline int call_probe(const struct attached_hook *ours, struct pt_regs *regs)
{
	struct trail_context context __uninitialized;

	if (trail_context_begin(&context, ours->probes))
		ours->hook->probe(&context, regs);
	else if (context.process)
		atomic_long_inc(&ours->probes->store->nr_missed_accesses);
	return 0;
}

static noinline int call_unless_retried(const struct attached_hook *ours, struct pt_regs *regs)
{
	if (trail_fault_is_retried(ours->probes, ARGUMENT(struct vm_area_struct *, 0), ARGUMENT(unsigned long, 1)))
		return 0;
	return call_probe(ours, regs);
}

/* Context: Preemption is off, and on ARM interrupts too. */
static int hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct attached_hook *ours = container_of(kprobe, struct attached_hook, kprobe);

	if (IS_ENABLED(CONFIG_ARM64) && ours->hook->watch) {
		ours->hook->watch(ours->probes, regs);
		return 0;
	}
	if (trail_target_ignores_current(ours->probes->target))
		return 0;
	if (ours->hook->subject == FAULTS && ARGUMENT(unsigned int, 2) & FAULT_FLAG_TRIED)
		return call_unless_retried(ours, regs);
	return call_probe(ours, regs);
}

/* Before Linux 6.2, looking for a name goes through all the kernel's symbols.  Once is enough. */
static int register_hook(unsigned int number, struct trail_probes *probes)
{
	static kprobe_opcode_t *addresses[ARRAY_SIZE(hooks)];
	static bool absent[ARRAY_SIZE(hooks)];
	struct kprobe *kprobe = &attached[number].kprobe;
	int error;

	if (absent[number])
		return -ENOENT;
	attached[number].hook = &hooks[number];
	attached[number].probes = probes;
	kprobe->pre_handler = hit;
	kprobe->addr = addresses[number];
	kprobe->symbol_name = kprobe->addr ? NULL : hooks[number].symbol;
	error = register_kprobe(kprobe);
	if (error)
		attached[number].hook = NULL;
	else
		addresses[number] = kprobe->addr;
	absent[number] = error == -ENOENT && kprobe->symbol_name;
	return error;
}

static void unregister_hooks(unsigned int subjects)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (!attached[i].hook || !(hooks[i].subject & subjects))
			continue;
		unregister_kprobe(&attached[i].kprobe);
		attached[i].hook = NULL;
	}
}

/*
 * On x86 a breakpoint counts as an NMI, in which no lock may be taken.  A kprobe that is
 * not on an ftrace site is one until the optimiser makes it a jump.  Returns the subjects
 * whose hooks stay breakpoints.
 */
static unsigned int await_optimizer(void)
{
	unsigned int polls = OPTIMIZER_POLLS, left = 0, i;

	if (!IS_ENABLED(CONFIG_X86) || !IS_ENABLED(CONFIG_OPTPROBES))
		return 0;
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		struct kprobe *kprobe = &attached[i].kprobe;

		if (!attached[i].hook || kprobe_ftrace(kprobe))
			continue;
		for (; polls && READ_ONCE(*(u8 *)kprobe->addr) == X86_BREAKPOINT; polls--)
			msleep(OPTIMIZER_POLL_MS);
		if (READ_ONCE(*(u8 *)kprobe->addr) == X86_BREAKPOINT)
			left |= hooks[i].subject;
	}
	return left;
}

static void set_features(struct trail_probes *probes, unsigned int subjects)
{
	if (subjects & READS)
		probes->store->features |= PAGETRAIL_FEATURE_ACCESSES;
	if (subjects & UNMAPS)
		probes->store->features |= PAGETRAIL_FEATURE_UNMAPS;
	if (subjects & FAULT_AROUND)
		probes->store->features |= PAGETRAIL_FEATURE_FAULT_AROUND;
	if (subjects & TIMED_SLEEPS)
		probes->store->features |= PAGETRAIL_FEATURE_READ_WAIT;
	if (subjects & TOUCHES)
		probes->store->features |= PAGETRAIL_FEATURE_TOUCHES;
	WRITE_ONCE(probes->reads_touches, subjects & TOUCHES);
	probes->stacks->code.sees_mmap = subjects & MMAPS;
}

/* In a wide session, each exit on the machine would pay for it. */
static bool wants_touches(const struct trail_probes *probes)
{
	return probes->store->ring_size && !probes->target->wide && trail_touches_are_kept();
}

/* A kernel that lacks a hook is no error: the session goes without what depends on it. */
int trail_kprobes_attach(struct trail_probes *probes, bool measure_fault_around)
{
	unsigned int unwanted = (probes->anon_interval ? 0 : UNMAPS) |
				(measure_fault_around ? 0 : FAULT_AROUND) |
				(ALL_FOR_TOUCHES & ~(wants_touches(probes) ? NEEDED_FOR_TOUCHES : 0));
	unsigned int found = 0, unusable, i;

	attached = kcalloc(ARRAY_SIZE(hooks), sizeof(*attached), GFP_KERNEL);
	if (!attached)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		int error = hooks[i].subject & (found | unwanted) ? -EEXIST : register_hook(i, probes);

		if (error == -ENOMEM) {
			trail_kprobes_detach();
			return error;
		}
		if (!error)
			found |= hooks[i].subject;
	}

	unusable = await_optimizer();
	if ((found & ALL_USES) != ALL_USES || unusable & (ALL_USES | SPLICES | IOMAP_WRITES))
		unusable |= READS | SPLICES | WRITES | IOMAP_WRITES | FAULT_AROUND;
	if (unusable & (READS | SLEEPS | TIMED_SLEEPS))
		unusable |= SLEEPS | TIMED_SLEEPS;
	if (unusable & READS || NEEDED_FOR_TOUCHES & ~found)
		unusable |= ALL_FOR_TOUCHES;
	unregister_hooks(unusable);
	found &= ~unusable;
	has_touch_hooks = found & TOUCHES;
	set_features(probes, found);
	return found & FAULTS && TRAIL_FAULTS_HAVE_ONE_HANDLER;
}

bool trail_kprobes_have_unused(const struct trail_probes *probes)
{
	return READ_ONCE(has_touch_hooks) && !READ_ONCE(probes->reads_touches);
}

/* Under memory pressure, they would be hit for each page that is scanned. */
void trail_kprobes_detach_unused(const struct trail_probes *probes)
{
	if (!trail_kprobes_have_unused(probes))
		return;
	WRITE_ONCE(has_touch_hooks, false);
	unregister_hooks(ALL_FOR_TOUCHES);
}

void trail_kprobes_detach(void)
{
	unregister_hooks(~0U);
	kfree(attached);
}
