// SPDX-License-Identifier: GPL-2.0
/*
 * Page faults.  One is counted when it ends, as perf counts it.  getrusage() also
 * counts those of get_user_pages(), which here only say what may be mapped.
 *
 * Its mapping comes from handle_mm_fault(), whose caller has locked it, so no other
 * thread can get in the way.  On a kernel with no kprobes it is looked up instead,
 * if the mmap lock is free when the fault starts, or else when it ends.
 */
#include "probes/anon.h"
#include "probes/faults.h"
#include "probes/touches.h"

/* An instruction that straddles two pages faults this far past pc at most. */
#define MAX_INSTRUCTION_SIZE 16

/* As do_fault_around(): a window that is aligned by address, or starts with the mapping. */
static void note_fault_around(struct trail_fault *fault, const struct vm_area_struct *vma,
			      unsigned long window)
{
	unsigned long page = fault->address >> PAGE_SHIFT;
	unsigned long first = max(round_down(page, window), vma->vm_start >> PAGE_SHIFT);
	unsigned long end = min(first + window, vma->vm_end >> PAGE_SHIFT);

	fault->around_before = page - first;
	fault->around_after = end - page - 1;
}

/* What the thread's stacks will need, for when they find the mmap lock busy. */
static __always_inline void prepare_stacks(struct trail_context *context, struct vm_area_struct *vma,
					   bool has_mmap_lock)
{
	struct trail_code *code = &context->probes->stacks->code;
	struct trail_thread_stack *stack = &context->thread->stack;
	struct trail_code_map *map = &context->process->code;
	unsigned long sp = trail_untagged(context->key.sp);

	if (vma->vm_start <= sp && sp < vma->vm_end)
		trail_user_stack_set_vma(stack, sp, vma);
	else if (has_mmap_lock && !stack->vma_end)
		trail_user_stack_set_vma(stack, sp, find_vma(vma->vm_mm, sp));

	if (has_mmap_lock && vma->vm_file && trail_mappings_are_stale(code, map, &context->writer) &&
	    !trail_ring_is_full(&context->writer.cpu->events.ring))
		trail_mappings_list(code, map, &context->writer, true);
	if (vma->vm_flags & VM_EXEC &&
	    (!code->sees_mmap || trail_mappings_are_stale(code, map, &context->writer)))
		trail_mappings_record_one(code, map, &context->writer, vma, false);
}

static __always_inline void resolve(struct trail_context *context, struct vm_area_struct *vma,
				    bool has_mmap_lock)
{
	struct address_space *mapping = vma->vm_file ? vma->vm_file->f_mapping : NULL;
	struct trail_fault *fault = &context->thread->fault;

	if (context->has_user_stack && vma->vm_mm == current->mm)
		prepare_stacks(context, vma, has_mmap_lock);
	fault->kind = TRAIL_FAULT_OTHER;
	if (!mapping && context->probes->anon_interval)
		trail_anon_note(fault, vma);
	if (!mapping || !mapping->host || vma->vm_flags & (VM_IO | VM_PFNMAP) ||
	    !trail_inode_is_cached(mapping->host))
		return;

	fault->kind = TRAIL_FAULT_FILE;
	fault->file = trail_file_of(&context->writer, mapping->host,
				    vma->vm_flags & VM_EXEC ? TRAIL_FOR_CODE : TRAIL_FOR_DATA);
	fault->index = vma->vm_pgoff + ((fault->address - vma->vm_start) >> PAGE_SHIFT);
	fault->cached_pages = READ_ONCE(mapping->nrpages);
	note_fault_around(fault, vma, context->probes->fault_around_pages);
}

static noinline void look_up(struct trail_context *context)
{
	struct trail_fault *fault = &context->thread->fault;
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	if (!mm || !trail_mmap_trylock(mm))
		return;
	vma = find_vma(mm, fault->address);
	if (vma && vma->vm_start <= fault->address)
		resolve(context, vma, true);
	else if (vma && vma->vm_flags & VM_GROWSDOWN)
		fault->kind = TRAIL_FAULT_OTHER;
	trail_mmap_unlock(mm);
}

static void begin(struct trail_context *context, unsigned long address, bool from_user)
{
	context->thread->fault = (struct trail_fault){
		.key = context->key,
		.address = address,
		.kind = TRAIL_FAULT_UNRESOLVED,
		.pending = true,
		.from_user = from_user,
	};
}

static void start_clock(struct trail_fault *fault)
{
	if (TRAIL_FAULTS_REPORTED_FIRST && fault->kind != TRAIL_FAULT_OTHER && !fault->start_ns)
		fault->start_ns = ktime_get_ns();
}

static u64 wait_of(const struct trail_fault *fault)
{
	return fault->start_ns ? ktime_get_ns() - fault->start_ns : 0;
}

/* The last fault may have failed, and so not have bumped the key. */
static void distrust_key(struct trail_context *context)
{
	if (context->thread->fault.from_user)
		context->thread->stack_key_valid = false;
}

/* Whether the row that an earlier probe found for the fault is still its file's. */
static bool keeps_file(const struct trail_context *context)
{
	const struct trail_fault *fault = &context->thread->fault;

	return trail_files_keep(&context->probes->store->files, fault->file, fault->start_ns);
}

/* A fault of get_user_pages() has no end that we see, so its pages are reported first. */
static void record_populate(struct trail_context *context)
{
	const struct trail_fault *fault = &context->thread->fault;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_POPULATE,
		.file = fault->file->id,
		.index = fault->index - fault->around_before,
		.pages = fault->around_before + 1 + fault->around_after,
	};

	/* Merging moves it back in time, which must not take it past an add. */
	if (event.file != PAGETRAIL_FILE_OTHER)
		trail_put(&context->writer, &event, READ_ONCE(fault->file->loaded_pages), true);
}

static bool will_measure_window(const struct trail_context *context)
{
	return context->probes->store->features & PAGETRAIL_FEATURE_FAULT_AROUND &&
	       !context->thread->is_spare;
}

/* A fault that had to wait is handled again.  That is no news, unless its mapping has changed. */
bool trail_fault_is_retried(struct trail_probes *probes, const struct vm_area_struct *vma,
			    unsigned long address)
{
	const struct trail_thread *thread = trail_tasks_find_thread(&probes->target->tasks, current);
	const struct trail_fault *fault = thread ? &thread->fault : NULL;

	return fault && in_task() && fault->pending && fault->from_user && fault->address == address &&
	       fault->kind == TRAIL_FAULT_FILE && vma->vm_file && vma->vm_file->f_mapping->host &&
	       fault->index == vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT) &&
	       trail_file_is(fault->file, vma->vm_file->f_mapping->host, thread->owner);
}

/* Context: @vma is locked.  A fault that had to wait may have moved CPU. */
void trail_fault_handle(struct trail_context *context, struct vm_area_struct *vma,
			unsigned long address, unsigned int flags, const struct pt_regs *regs)
{
	struct trail_fault *fault = &context->thread->fault;
	bool from_user = flags & FAULT_FLAG_USER;

	address = trail_untagged(address);
	if (!trail_context_is_in_fault(context) || fault->address != address) {
		begin(context, address, from_user);
		distrust_key(context);
	} else if (!(flags & FAULT_FLAG_TRIED)) {
		distrust_key(context);
	}
	fault->for_gup = !from_user && !(TRAIL_FAULTS_HAVE_REGISTERS && regs);
	fault->populates = fault->for_gup && !(flags & FAULT_FLAG_REMOTE) &&
			   (context->call == TRAIL_CALL_MAP || context->call == TRAIL_CALL_ADVICE ||
			    context->call == TRAIL_CALL_OTHER);
	trail_touches_expect(context);
	resolve(context, vma, TRAIL_FAULTS_HOLD_MMAP_LOCK);
	if (will_measure_window(context)) {
		fault->around_before = 0;
		fault->around_after = 0;
	}
	start_clock(fault);
	if (fault->for_gup && fault->kind == TRAIL_FAULT_FILE)
		record_populate(context);
}

/* The kernel maps those of the pages from @first to @last that are cached. */
void trail_fault_map_around(struct trail_context *context, pgoff_t first, pgoff_t last)
{
	struct trail_fault *fault = &context->thread->fault;

	if (!fault->pending || fault->kind != TRAIL_FAULT_FILE || fault->index < first ||
	    fault->index > last)
		return;
	fault->around_before = min_t(pgoff_t, fault->index - first, PAGETRAIL_MAX_FAULT_AROUND);
	fault->around_after = min_t(pgoff_t, last - fault->index, PAGETRAIL_MAX_FAULT_AROUND);
	if (fault->for_gup && keeps_file(context))
		record_populate(context);
}

/* Context: The faulting task, with no lock of its own. */
void trail_fault_start(struct trail_context *context, unsigned long address, bool from_user)
{
	begin(context, trail_untagged(address), from_user);
	distrust_key(context);
	look_up(context);
	start_clock(&context->thread->fault);
}

static void record_file_fault(struct trail_context *context, bool major)
{
	const struct trail_fault *fault = &context->thread->fault;
	struct trail_file *file = fault->file;
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_FAULT,
		.header.flags = major ? PAGETRAIL_EVENT_MAJOR : 0,
		.index = fault->index,
		.file = file->id,
		.pages = 1,
		.cause = context->call == TRAIL_CALL_EXEC ? PAGETRAIL_CAUSE_EXEC : PAGETRAIL_CAUSE_FAULT,
		.around_before = fault->around_before,
		.around_after = fault->around_after,
		.wait_ns = wait_of(fault),
	};
	/* A fault from user mode always has the same kernel stack. */
	bool described = trail_context_describe(context, &event, !fault->from_user);
	unsigned long flags;

	raw_spin_lock_irqsave(&file->lock, flags);
	if (major)
		file->major_faults++;
	else
		file->minor_faults++;
	file->fault_wait_ns += event.wait_ns;
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || !file->loaded_pages)
		trail_file_set_cached(file, fault->cached_pages);
	trail_put_irqs_off(&context->writer, &event, 0, described);
	raw_spin_unlock_irqrestore(&file->lock, flags);
}

static void record_unresolved(struct trail_context *context)
{
	struct pagetrail_event event = {
		.header.type = PAGETRAIL_RECORD_UNRESOLVED,
		.pages = 1,
		.wait_ns = wait_of(&context->thread->fault),
	};

	trail_count(&context->writer, TRAIL_UNRESOLVED_FAULTS, 1);
	trail_put(&context->writer, &event, 0, true);
	if (context->thread->fault.address - context->key.pc < MAX_INSTRUCTION_SIZE)
		trail_mappings_miss_fault(&context->probes->stacks->code, &context->process->code);
}

/* Context: The faulting task, which may hold the mmap lock. */
void trail_fault_end(struct trail_context *context, unsigned long address, bool from_user,
		     bool major)
{
	struct trail_fault *fault = &context->thread->fault;

	/* The kernel has counted the fault already, but this is still the same one. */
	context->key.count--;
	/* arm64 gives only the page here. */
	address = trail_untagged(address);
	if (!fault->pending || (fault->address ^ address) & PAGE_MASK) {
		begin(context, address, from_user);
		distrust_key(context);
	}
	if (fault->kind == TRAIL_FAULT_FILE && !keeps_file(context))
		fault->kind = TRAIL_FAULT_UNRESOLVED;
	/* Without tracepoints, this is the only chance to see what the fault read. */
	if (fault->kind == TRAIL_FAULT_UNRESOLVED ||
	    (fault->kind == TRAIL_FAULT_FILE && !IS_ENABLED(CONFIG_TRACEPOINTS)))
		look_up(context);

	switch (fault->kind) {
	case TRAIL_FAULT_FILE:
		record_file_fault(context, major);
		break;
	case TRAIL_FAULT_ANON:
		trail_anon_record(context);
		trail_count(&context->writer, TRAIL_OTHER_FAULTS, 1);
		break;
	case TRAIL_FAULT_OTHER:
		trail_count(&context->writer, TRAIL_OTHER_FAULTS, 1);
		break;
	case TRAIL_FAULT_UNRESOLVED:
		record_unresolved(context);
		break;
	}
	fault->pending = false;
}
