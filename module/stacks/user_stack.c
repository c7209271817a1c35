// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the current thread's registers and stack for the tool to unwind.  Only
 * the blocks that differ from the CPU's previous copy go into the ring.
 */
#include "stacks/user_stack.h"

#define BLOCK		PAGETRAIL_STACK_BLOCK
#define BLOCK_WORDS	(BLOCK / sizeof(long))

/* Left for the record's other fields, so that a whole one fits in half a ring. */
#define RECORD_OVERHEAD (4 * BLOCK)

/* The making of the CPU's next copy. */
struct update {
	const struct trail_stack_request *request;
	struct trail_user_stack *cpu;
	unsigned long base;
	unsigned long end;
	unsigned long changed_end;
	unsigned int nr_changed;
	unsigned int code_changes;
	u16 flags;
};

/* @vma is the first that ends above @sp, or NULL.  Context: With a lock that keeps it as it is. */
void trail_user_stack_set_vma(struct trail_thread_stack *thread, unsigned long sp,
			      const struct vm_area_struct *vma)
{
	/* sp may lie just below a stack that has yet to grow. */
	if (!vma || (sp < vma->vm_start && !(vma->vm_flags & VM_GROWSDOWN)) ||
	    vma->vm_flags & (VM_IO | VM_PFNMAP)) {
		thread->vma_start = 0;
		thread->vma_end = 0;
	} else {
		thread->vma_start = min(sp, vma->vm_start);
		thread->vma_end = vma->vm_end;
	}
}

/*
 * A stack's mapping goes on past its frames: into the environment, or into a
 * neighbour that it was merged with.  The kernel knows two addresses that lie
 * above all frames: where the process's stack began, and the tid in the thread's
 * control block, which C libraries put at the top.  Returns 0 if neither applies.
 */
static unsigned long end_of_frames(unsigned long sp, unsigned long mapping_end)
{
	const unsigned long limits[] = {
		current->mm->start_stack + sizeof(long),
		trail_untagged((unsigned long)current->clear_child_tid),
	};
	unsigned long end = mapping_end;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(limits); i++)
		if (limits[i] > sp && limits[i] < end)
			end = limits[i];
	return end == mapping_end ? 0 : round_up(end, BLOCK);
}

/*
 * Reading a device's registers can clear them or abort the kernel, so the copy
 * keeps within the stack's own mapping.  If that could not be looked up just now,
 * the last look is trusted only up to the end of the frames: a neighbour beyond
 * may since have been replaced.
 */
static void choose_range(struct update *update, bool just_located)
{
	const struct trail_thread_stack *thread = update->request->thread;
	unsigned long most = update->cpu->copy.size - RECORD_OVERHEAD;
	unsigned long sp = trail_untagged(update->request->sp), end = 0;

	if (sp >= thread->vma_start && sp < thread->vma_end) {
		end = end_of_frames(sp, thread->vma_end);
		if (!end && just_located)
			end = thread->vma_end;
	}
	if (!end)
		update->flags |= PAGETRAIL_STACK_HOLES;

	update->base = round_down(sp, BLOCK);
	update->end = end ?: update->base;
	if (update->end - update->base > most) {
		update->end = update->base + most;
		update->flags |= PAGETRAIL_STACK_CLIPPED;
	}
}

/* memcmp() goes byte by byte on some architectures. */
static bool blocks_differ(const void *first, const void *second)
{
	const unsigned long *a = first, *b = second, *end = first + BLOCK;

	for (; a < end; a += 8, b += 8)
		if (a[0] != b[0] || a[1] != b[1] || a[2] != b[2] || a[3] != b[3] ||
		    a[4] != b[4] || a[5] != b[5] || a[6] != b[6] || a[7] != b[7])
			return true;
	return false;
}

static __always_inline bool is_in_copy(const struct trail_stack_copy *copy, unsigned long address)
{
	return address >= copy->base && address < copy->end;
}

static __always_inline void mark_changed(struct update *update, unsigned long address)
{
	unsigned int number = (address - update->base) / BLOCK;
	/* Not indexed as an array, for which UBSAN would add a call while user memory is open. */
	u64 *changed = update->cpu->changed;

	changed[number / 64] |= BIT_ULL(number % 64);
	update->changed_end = max(update->changed_end, address + BLOCK);
}

#ifdef TRAIL_USER_READS_ARE_CHEAP
#define UPDATES_IN_PLACE true

/*
 * Compares blocks where they lie, and copies those that differ.  Returns how far it
 * came.  Context: Page faults are off.
 */
static noinline unsigned long update_in_place(struct update *update, unsigned long address,
					      unsigned long end)
{
	const struct trail_stack_copy *copy = &update->cpu->copy;
	unsigned long *known = trail_copy_at(copy, address), word;
	unsigned int i;

	if (!trail_user_reads_begin(address, end - address))
		return address;
	for (; address < end; address += BLOCK, known += BLOCK_WORDS) {
		const unsigned long __user *live = (const void __user *)address;

		if (!is_in_copy(copy, address))
			goto differs;
		trail_unrolled(32)
		for (i = 0; i < BLOCK_WORDS; i++) {
			unsafe_get_user(word, live + i, out);
			if (word != known[i])
				goto differs;
		}
		continue;
differs:
		mark_changed(update, address);
		trail_unrolled(32)
		for (i = 0; i < BLOCK_WORDS; i++)
			unsafe_get_user(known[i], live + i, out);
	}
out:
	trail_user_reads_end();
	return address;
}
#else
#define UPDATES_IN_PLACE false

static unsigned long update_in_place(struct update *update, unsigned long address, unsigned long end)
{
	return address;
}
#endif

static size_t bitmap_bytes(const struct update *update)
{
	return DIV_ROUND_UP((update->end - update->base) / BLOCK, 64) * sizeof(u64);
}

static noinline void update_through_scratch(struct update *update, unsigned long address, unsigned long end,
					    bool is_absent)
{
	const struct trail_stack_copy *copy = &update->cpu->copy;
	u8 *block = update->request->writer->cpu->scratch, *known = trail_copy_at(copy, address);

	if (is_absent || !trail_read_user(block, address, end - address)) {
		/* An untouched buffer is a hole, with more frames beyond it. */
		update->flags |= PAGETRAIL_STACK_HOLES;
		memset(block, 0, end - address);
	}
	for (; address < end; address += BLOCK, block += BLOCK, known += BLOCK) {
		if (is_in_copy(copy, address) && !blocks_differ(known, block))
			continue;
		memcpy(known, block, BLOCK);
		mark_changed(update, address);
	}
}

static void update_bytes(struct update *update)
{
	unsigned long address, end;
	unsigned int i;

	memset(update->cpu->changed, 0, bitmap_bytes(update));
	pagefault_disable();
	for (address = update->base; address < update->end; address = end) {
		end = min(update->end, round_down(address, TRAIL_SCRATCH_SIZE) + TRAIL_SCRATCH_SIZE);
		address = update_in_place(update, address, end);
		if (address != end)
			update_through_scratch(update, address, end, UPDATES_IN_PLACE);
	}
	pagefault_enable();
	for (i = 0; i < bitmap_bytes(update) / sizeof(u64); i++)
		update->nr_changed += hweight64(update->cpu->changed[i]);
}

/* The process's first stack merges with no neighbour, so one look at it is enough. */
static bool is_on_first_stack(const struct trail_thread_stack *thread, unsigned long sp)
{
	unsigned long top = current->mm->start_stack;

	return thread->vma_start <= sp && sp < top && top + sizeof(long) < thread->vma_end;
}

static void fill_record(void *record, const void *data)
{
	const struct update *update = data;
	const struct trail_stack_copy *copy = &update->cpu->copy;
	size_t registers_size = copy->registers.count * sizeof(u64);
	unsigned int nr_blocks = (update->end - update->base) / BLOCK, first, end = 0;
	const unsigned long *changed = (const unsigned long *)update->cpu->changed;
	u8 *out = record;

	memcpy(out, copy->registers.values, registers_size);
	out += registers_size;
	memcpy(out, changed, bitmap_bytes(update));
	out += bitmap_bytes(update);
	while ((first = find_next_bit(changed, nr_blocks, end)) < nr_blocks) {
		const u8 *from = trail_copy_at(copy, update->base + first * BLOCK);
		unsigned int before_wrap = (copy->bytes + copy->size - from) / BLOCK;

		end = find_next_zero_bit(changed, min(nr_blocks, first + before_wrap), first);
		memcpy(out, from, (end - first) * BLOCK);
		out += (end - first) * BLOCK;
	}
}

static bool write_record(const struct update *update)
{
	const struct trail_registers *registers = &update->cpu->copy.registers;
	struct pagetrail_user_stack record = {
		.header.type = PAGETRAIL_RECORD_USER_STACK,
		.header.flags = update->flags,
		.base = update->base,
		.nr_blocks = (update->end - update->base) / BLOCK,
		.abi = registers->abi,
		.nr_registers = registers->count,
	};
	const struct trail_tail tail = {
		.size = registers->count * sizeof(u64) + bitmap_bytes(update) +
			update->nr_changed * BLOCK,
		.fill = fill_record,
		.data = update,
	};

	return trail_write(update->request->writer, &record.header, sizeof(record), &tail);
}

/* Whether the CPU's latest stack is this thread's latest too, and was taken at the same place. */
static bool is_same_place(const struct update *update, const struct trail_registers *registers)
{
	const struct trail_stack_request *request = update->request;
	const struct trail_stack_copy *copy = &update->cpu->copy;

	return request->pc == copy->pc && request->sp == copy->sp && update->end == copy->end &&
	       update->cpu->thread == request->thread && request->thread->cpu == update->cpu &&
	       request->thread->code_changes == update->code_changes &&
	       registers->abi == copy->registers.abi &&
	       !((update->flags ^ copy->flags) & PAGETRAIL_STACK_IN_SYSCALL);
}

/* Returns false if the previous stack will do.  Otherwise the copy has the new one's bytes. */
static bool take_copy(struct update *update, const struct trail_registers *registers, bool code_is_stale)
{
	const struct trail_stack_request *request = update->request;
	const struct trail_stack_copy *copy = &update->cpu->copy;
	bool same_place = is_same_place(update, registers);

	/* A hole may have been filled, and code that is not listed would not count as a link. */
	if (same_place && !(copy->flags & PAGETRAIL_STACK_HOLES) &&
	    !code_is_stale && !READ_ONCE(request->map->has_interpreter) &&
	    trail_links_hold(&update->cpu->links, copy, registers, &request->code->filter))
		return false;
	update_bytes(update);
	return !same_place || update->nr_changed ||
	       memcmp(registers->values, copy->registers.values, registers->count * sizeof(u64));
}

static bool commit(const struct update *update, const struct trail_registers *registers)
{
	const struct trail_stack_request *request = update->request;
	struct trail_user_stack *cpu = update->cpu;
	struct trail_stack_copy *copy = &cpu->copy;

	if (update->end == copy->end && registers->abi == copy->registers.abi)
		trail_links_forget_below(&cpu->links, max(update->base, update->changed_end));
	else
		trail_links_reset(&cpu->links, update->end);
	copy->registers = *registers;
	if (!write_record(update)) {
		trail_user_stack_forget(cpu);
		return false;
	}
	copy->base = update->base;
	copy->end = update->end;
	copy->pc = request->pc;
	copy->sp = request->sp;
	copy->flags = update->flags;
	cpu->thread = request->thread;
	request->thread->cpu = cpu;
	request->thread->code_changes = update->code_changes;
	return true;
}

/* Returns false if the ring is full. */
static bool list_code(const struct trail_stack_request *request, bool has_mmap_lock)
{
	/* A new listing would drop the old one, and after a signal the worker may come too late. */
	if (request->under_irq_lock && trail_mappings_were_listed(request->map, request->writer))
		return true;
	return trail_mappings_list(request->code, request->map, request->writer,
				   has_mmap_lock && !request->under_irq_lock);
}

/* Makes the thread's latest stack in the rings serve for its present one.  False if the ring is full. */
bool trail_user_stack_record(const struct trail_stack_request *request)
{
	unsigned long sp = trail_untagged(request->sp);
	bool stale = trail_mappings_are_stale(request->code, request->map, request->writer);
	bool locked = (stale || !is_on_first_stack(request->thread, sp)) &&
		      trail_mmap_trylock(current->mm);
	struct trail_registers *registers = &request->cpu->present_registers;
	struct update update = {
		.request = request,
		.cpu = request->cpu,
		.flags = request->in_syscall ? PAGETRAIL_STACK_IN_SYSCALL : 0,
	};
	bool is_new;

	if (stale && !list_code(request, locked)) {
		if (locked)
			trail_mmap_unlock(current->mm);
		return false;
	}
	if (locked)
		trail_user_stack_set_vma(request->thread, sp, find_vma(current->mm, sp));
	choose_range(&update, locked);
	update.code_changes = READ_ONCE(request->map->changes);
	trail_registers_read(registers, task_pt_regs(current));
	is_new = take_copy(&update, registers, stale);
	if (locked)
		trail_mmap_unlock(current->mm);
	return !is_new || commit(&update, registers);
}

void trail_user_stack_forget(struct trail_user_stack *stack)
{
	stack->copy.base = 0;
	stack->copy.end = 0;
	stack->thread = NULL;
}
