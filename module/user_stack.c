// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the current thread's registers and stack for the tool to unwind.  Only
 * the blocks that differ from the CPU's previous copy go into the ring.
 */
#include "entry.h"
#include "mappings.h"

#define BLOCK		PAGETRAIL_STACK_BLOCK
#define BLOCK_WORDS	(BLOCK / sizeof(long))

/* Left for the record's other fields, so that a whole one fits in half a ring. */
#define RECORD_OVERHEAD (4 * BLOCK)

struct copy {
	const struct trail_entry *entry;
	unsigned long base;
	unsigned long end;
	unsigned long changed_end;
	unsigned int nr_changed;
	unsigned int code_changes;
	u16 flags;
};

/* Finds the mapping that the thread's stack is in.  Context: With the mmap lock. */
void trail_user_stack_locate(struct trail_entry *entry)
{
	unsigned long sp = trail_untagged(entry->key.sp);
	struct vm_area_struct *vma = find_vma(current->mm, sp);
	struct trail_thread *thread = entry->thread;

	/* sp may lie just below a stack that has yet to grow. */
	if (!vma || (sp < vma->vm_start && !(vma->vm_flags & VM_GROWSDOWN)) ||
	    vma->vm_flags & (VM_IO | VM_PFNMAP)) {
		thread->stack_vma_start = 0;
		thread->stack_vma_end = 0;
	} else {
		thread->stack_vma_start = min(sp, vma->vm_start);
		thread->stack_vma_end = vma->vm_end;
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
static void choose_range(struct trail_entry *entry, struct copy *copy, bool just_located)
{
	unsigned long most = entry->session->stack_size - RECORD_OVERHEAD;
	unsigned long sp = trail_untagged(entry->key.sp), end = 0;
	const struct trail_thread *thread = entry->thread;

	if (sp >= thread->stack_vma_start && sp < thread->stack_vma_end) {
		end = end_of_frames(sp, thread->stack_vma_end);
		if (!end && just_located)
			end = thread->stack_vma_end;
	}
	if (!end)
		copy->flags |= PAGETRAIL_STACK_HOLES;

	copy->base = round_down(sp, BLOCK);
	copy->end = end ?: copy->base;
	if (copy->end - copy->base > most) {
		copy->end = copy->base + most;
		copy->flags |= PAGETRAIL_STACK_CLIPPED;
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

#ifdef TRAIL_USER_READS_ARE_CHEAP
/*
 * Returns how much of a piece must be read: all but the blocks at its end that
 * are unchanged.  The outer frames mostly are, and here it is cheaper to compare
 * them where they lie than to copy them first.
 */
static size_t without_unchanged(const struct trail_entry *entry, unsigned long address, size_t size)
{
	const struct trail_user_stack *previous = &entry->cpu->user_stack;
	const unsigned long __user *live = (const void __user *)address + size;
	const unsigned long *shadow = trail_shadow_of(entry, address) + size;
	size_t least = max(previous->base, address) - address;

	if (address + size > previous->end || !user_access_begin((const void __user *)address, size))
		return size;
	for (; size > least; size -= BLOCK) {
		unsigned long word;
		unsigned int i;

		live -= BLOCK_WORDS;
		shadow -= BLOCK_WORDS;
#pragma GCC unroll 32
		for (i = 0; i < BLOCK_WORDS; i++) {
			unsafe_get_user(word, live + i, out);
			if (word != shadow[i])
				goto out;
		}
	}
out:
	user_access_end();
	return size;
}
#else
static size_t without_unchanged(const struct trail_entry *entry, unsigned long address, size_t size)
{
	return size;
}
#endif

static void absorb(struct trail_entry *entry, struct copy *copy, unsigned long address,
		   const u8 *block)
{
	struct trail_user_stack *previous = &entry->cpu->user_stack;
	unsigned int number = (address - copy->base) / BLOCK;
	u8 *shadow = trail_shadow_of(entry, address);

	if (address >= previous->base && address < previous->end && !blocks_differ(shadow, block))
		return;
	memcpy(shadow, block, BLOCK);
	previous->changed[number / 64] |= BIT_ULL(number % 64);
	copy->changed_end = address + BLOCK;
	copy->nr_changed++;
}

static size_t bitmap_bytes(const struct copy *copy)
{
	return DIV_ROUND_UP((copy->end - copy->base) / BLOCK, 64) * sizeof(u64);
}

static void read_piece(struct trail_entry *entry, struct copy *copy, unsigned long address,
		       size_t size)
{
	u8 *scratch = entry->cpu->scratch;
	size_t offset;

	if (!trail_read_user(scratch, address, size)) {
		/* An untouched buffer is a hole, with more frames beyond it. */
		copy->flags |= PAGETRAIL_STACK_HOLES;
		memset(scratch, 0, size);
	}
	for (offset = 0; offset < size; offset += BLOCK)
		absorb(entry, copy, address + offset, scratch + offset);
}

static void update_shadow(struct trail_entry *entry, struct copy *copy)
{
	unsigned long address;
	size_t size, unknown;

	memset(entry->cpu->user_stack.changed, 0, bitmap_bytes(copy));
	for (address = copy->base; address < copy->end; address += size) {
		size = min(copy->end - address, TRAIL_SCRATCH_SIZE - address % TRAIL_SCRATCH_SIZE);
		pagefault_disable();
		unknown = without_unchanged(entry, address, size);
		pagefault_enable();
		if (unknown)
			read_piece(entry, copy, address, unknown);
	}
}

/* The process's first stack merges with no neighbour, so one look at it is enough. */
static bool is_on_first_stack(const struct trail_entry *entry)
{
	unsigned long sp = trail_untagged(entry->key.sp), top = current->mm->start_stack;
	const struct trail_thread *thread = entry->thread;

	return thread->stack_vma_start <= sp && sp < top && top + sizeof(long) < thread->stack_vma_end;
}

static void fill_record(void *record, const void *data)
{
	const struct copy *copy = data;
	const struct trail_user_stack *stack = &copy->entry->cpu->user_stack;
	size_t registers_size = stack->registers.count * sizeof(u64);
	unsigned int left = copy->nr_changed, number;
	u8 *out = record;

	memcpy(out, stack->registers.values, registers_size);
	out += registers_size;
	memcpy(out, stack->changed, bitmap_bytes(copy));
	out += bitmap_bytes(copy);
	for (number = 0; left; number++) {
		if (stack->changed[number / 64] & BIT_ULL(number % 64)) {
			memcpy(out, trail_shadow_of(copy->entry, copy->base + number * BLOCK), BLOCK);
			out += BLOCK;
			left--;
		}
	}
}

static bool write_record(struct trail_entry *entry, const struct copy *copy)
{
	const struct trail_registers *registers = &entry->cpu->user_stack.registers;
	struct pagetrail_user_stack record = {
		.header.type = PAGETRAIL_RECORD_USER_STACK,
		.header.flags = copy->flags,
		.base = copy->base,
		.nr_blocks = (copy->end - copy->base) / BLOCK,
		.abi = registers->abi,
		.nr_registers = registers->count,
	};
	const struct trail_tail tail = {
		.size = registers->count * sizeof(u64) + bitmap_bytes(copy) + copy->nr_changed * BLOCK,
		.fill = fill_record,
		.data = copy,
	};

	return trail_entry_write(entry, &record.header, sizeof(record), &tail);
}

/* Whether the CPU's latest stack is this thread's latest too, and was taken at the same place. */
static bool is_same_place(const struct trail_entry *entry, const struct copy *copy,
			  const struct trail_registers *registers)
{
	const struct trail_user_stack *previous = &entry->cpu->user_stack;
	const struct trail_thread *thread = entry->thread;

	return entry->key.pc == previous->pc && entry->key.sp == previous->sp &&
	       copy->end == previous->end && previous->owner == thread &&
	       thread->stack_cpu == entry->cpu && thread->stack_code_changes == copy->code_changes &&
	       registers->abi == previous->registers.abi &&
	       !((copy->flags ^ previous->flags) & PAGETRAIL_STACK_IN_SYSCALL);
}

/* Returns false if the previous stack will do.  Otherwise the shadow has the new one. */
static bool take_copy(struct trail_entry *entry, struct copy *copy,
		      const struct trail_registers *registers)
{
	const struct trail_user_stack *previous = &entry->cpu->user_stack;
	bool same_place = is_same_place(entry, copy, registers);

	/* A hole may have been filled, and unannounced code would not count as a link. */
	if (same_place && !(previous->flags & PAGETRAIL_STACK_HOLES) &&
	    !trail_mappings_are_stale(entry) && trail_links_hold(entry, registers))
		return false;
	update_shadow(entry, copy);
	return !same_place || copy->nr_changed ||
	       memcmp(registers->values, previous->registers.values, registers->count * sizeof(u64));
}

static bool announce(struct trail_entry *entry, const struct copy *copy,
		     const struct trail_registers *registers)
{
	struct trail_user_stack *stack = &entry->cpu->user_stack;

	if (copy->end == stack->end && registers->abi == stack->registers.abi)
		trail_links_forget_below(&stack->links, max(copy->base, copy->changed_end));
	else
		trail_links_reset(&stack->links, copy->end);
	stack->registers = *registers;
	if (!write_record(entry, copy)) {
		trail_user_stack_forget(stack);
		return false;
	}
	stack->base = copy->base;
	stack->end = copy->end;
	stack->pc = entry->key.pc;
	stack->sp = entry->key.sp;
	stack->flags = copy->flags;
	stack->owner = entry->thread;
	entry->thread->stack_cpu = entry->cpu;
	entry->thread->stack_code_changes = copy->code_changes;
	return true;
}

/* Makes the thread's latest stack in the rings serve for its present one.  False if the ring is full. */
bool trail_user_stack_record(struct trail_entry *entry)
{
	bool stale = !entry->under_irq_lock && trail_mappings_are_stale(entry);
	bool locked = (stale || !is_on_first_stack(entry)) && trail_mmap_trylock(current->mm);
	struct trail_registers *registers = &entry->cpu->user_stack.present_registers;
	struct copy copy = {
		.entry = entry,
		.flags = entry->call == TRAIL_CALL_NONE ? 0 : PAGETRAIL_STACK_IN_SYSCALL,
	};
	bool is_new;

	if (locked) {
		if (stale)
			trail_mappings_record_all(entry);
		trail_user_stack_locate(entry);
	}
	choose_range(entry, &copy, locked);
	copy.code_changes = READ_ONCE(entry->process->code.changes);
	trail_registers_read(registers, task_pt_regs(current));
	is_new = take_copy(entry, &copy, registers);
	if (locked)
		trail_mmap_unlock(current->mm);
	return !is_new || announce(entry, &copy, registers);
}

void trail_user_stack_forget(struct trail_user_stack *stack)
{
	stack->base = 0;
	stack->end = 0;
	stack->owner = NULL;
}
