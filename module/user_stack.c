// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the current thread's registers and stack for the tool to unwind.  Only
 * the blocks that differ from the CPU's previous copy go into the ring.
 */
#include "entry.h"
#include "mappings.h"

#define BLOCK PAGETRAIL_STACK_BLOCK

/* Left for the record's other fields, so that a whole one fits in half a ring. */
#define RECORD_OVERHEAD (4 * BLOCK)

struct copy {
	unsigned long base;
	unsigned long end;
	unsigned int nr_changed;
	bool mapping_known;
	u16 flags;
};

static bool in_known_mapping(const struct trail_thread *thread, unsigned long sp)
{
	return sp >= thread->stack_vma_start && sp < thread->stack_vma_end;
}

static void find_mapping(struct trail_thread *thread, unsigned long sp)
{
	struct vm_area_struct *vma = find_vma(current->mm, sp);

	/* sp may lie just below a stack that has yet to grow. */
	if (!vma || (sp < vma->vm_start && !(vma->vm_flags & VM_GROWSDOWN)) ||
	    vma->vm_flags & (VM_IO | VM_PFNMAP)) {
		/* Reading a device's memory could have effects, so copy nothing. */
		thread->stack_vma_start = 0;
		thread->stack_vma_end = 0;
	} else {
		thread->stack_vma_start = min(sp, vma->vm_start);
		thread->stack_vma_end = vma->vm_end;
	}
}

/* Learns what needs the address space's lock.  Returns false if it was busy. */
static bool survey(struct trail_entry *entry, unsigned long sp)
{
	bool stale = trail_mappings_are_stale(entry);

	if (!stale && in_known_mapping(entry->thread, sp))
		return true;
	if (entry->under_irq_lock || !mmap_read_trylock(current->mm))
		return in_known_mapping(entry->thread, sp);
	if (stale)
		trail_mappings_record_all(entry);
	find_mapping(entry->thread, sp);
	mmap_read_unlock(current->mm);
	return true;
}

/*
 * A stack's mapping goes on past its frames: into the environment, or into a
 * neighbour that it was merged with.  The kernel knows two addresses that lie
 * above all frames: where the process's stack began, and the tid in the thread's
 * control block, which C libraries put at the top.
 */
static unsigned long end_of_frames(unsigned long sp, unsigned long end)
{
	const unsigned long limits[] = {
		current->mm->start_stack + sizeof(long),
		trail_untagged((unsigned long)current->clear_child_tid),
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(limits); i++)
		if (limits[i] > sp && limits[i] < end)
			end = round_up(limits[i], BLOCK);
	return end;
}

static void choose_range(struct trail_entry *entry, struct copy *copy)
{
	unsigned long most = entry->session->stack_size - RECORD_OVERHEAD;
	unsigned long sp = trail_untagged(entry->key.sp), end;

	copy->base = round_down(sp, BLOCK);
	copy->mapping_known = survey(entry, sp);
	end = copy->mapping_known ? entry->thread->stack_vma_end : round_down(TASK_SIZE, BLOCK);
	copy->end = end > sp ? end_of_frames(sp, end) : copy->base;
	if (copy->end - copy->base > most) {
		copy->end = copy->base + most;
		copy->flags |= PAGETRAIL_STACK_CLIPPED;
	}
}

static u8 *shadow_of(const struct trail_entry *entry, unsigned long address)
{
	return entry->cpu->user_stack.shadow + (address & (entry->session->stack_size - 1));
}

/* memcmp() goes byte by byte on some architectures. */
static bool blocks_differ(const void *first, const void *second)
{
	const unsigned long *a = first, *b = second, *end = first + BLOCK;

	for (; a < end; a += 4, b += 4)
		if ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]))
			return true;
	return false;
}

static void absorb(struct trail_entry *entry, struct copy *copy, unsigned long address,
		   const u8 *block)
{
	struct trail_user_stack *previous = &entry->cpu->user_stack;
	unsigned int number = (address - copy->base) / BLOCK;
	u8 *shadow = shadow_of(entry, address);

	if (address >= previous->base && address < previous->end && !blocks_differ(shadow, block))
		return;
	memcpy(shadow, block, BLOCK);
	previous->changed[number / 64] |= BIT_ULL(number % 64);
	copy->nr_changed++;
}

static size_t bitmap_bytes(const struct copy *copy)
{
	return DIV_ROUND_UP((copy->end - copy->base) / BLOCK, 64) * sizeof(u64);
}

static void update_shadow(struct trail_entry *entry, struct copy *copy)
{
	unsigned long address = copy->base;
	u8 *scratch = entry->cpu->scratch;

	memset(entry->cpu->user_stack.changed, 0, bitmap_bytes(copy));
	while (address < copy->end) {
		size_t size = min(copy->end - address,
				  TRAIL_SCRATCH_SIZE - address % TRAIL_SCRATCH_SIZE);
		size_t offset;

		if (!trail_read_user(scratch, address, size)) {
			/* An untouched buffer is a hole, with more frames beyond it. */
			copy->flags |= PAGETRAIL_STACK_HOLES;
			if (!copy->mapping_known) {
				copy->flags &= ~PAGETRAIL_STACK_CLIPPED;
				copy->end = address;
				return;
			}
			memset(scratch, 0, size);
		}
		for (offset = 0; offset < size; offset += BLOCK, address += BLOCK)
			absorb(entry, copy, address, scratch + offset);
	}
}

static bool write_record(struct trail_entry *entry, const struct copy *copy)
{
	const struct trail_user_stack *stack = &entry->cpu->user_stack;
	size_t registers_size = stack->registers.count * sizeof(u64);
	unsigned int nr_blocks = (copy->end - copy->base) / BLOCK, number;
	struct pagetrail_user_stack *record;
	struct trail_write write;
	u8 *out;

	record = trail_entry_write(entry, &write, PAGETRAIL_RECORD_USER_STACK, copy->flags,
				   sizeof(*record) + registers_size + bitmap_bytes(copy) +
				   copy->nr_changed * BLOCK);
	if (!record)
		return false;
	record->base = copy->base;
	record->nr_blocks = nr_blocks;
	record->abi = stack->registers.abi;
	record->nr_registers = stack->registers.count;

	out = (u8 *)record->data;
	memcpy(out, stack->registers.values, registers_size);
	out += registers_size;
	memcpy(out, stack->changed, bitmap_bytes(copy));
	out += bitmap_bytes(copy);
	for (number = 0; number < nr_blocks; number++) {
		if (stack->changed[number / 64] & BIT_ULL(number % 64)) {
			memcpy(out, shadow_of(entry, copy->base + number * BLOCK), BLOCK);
			out += BLOCK;
		}
	}
	trail_write_commit(&write);
	return true;
}

static bool is_repeat(const struct trail_entry *entry, const struct copy *copy,
		      const struct trail_registers *registers, unsigned int code_changes)
{
	const struct trail_user_stack *previous = &entry->cpu->user_stack;
	const struct trail_thread *thread = entry->thread;

	return !copy->nr_changed && copy->base == previous->base && copy->end == previous->end &&
	       previous->owner == thread && thread->stack_cpu == entry->cpu &&
	       thread->stack_code_changes == code_changes &&
	       registers->abi == previous->registers.abi &&
	       !memcmp(registers->values, previous->registers.values, registers->count * sizeof(u64));
}

/* Makes the thread's latest stack in the rings its present one.  False if the ring is full. */
bool trail_user_stack_record(struct trail_entry *entry)
{
	struct trail_user_stack *stack = &entry->cpu->user_stack;
	struct trail_registers registers;
	unsigned int code_changes;
	struct copy copy = {
		.flags = entry->call == TRAIL_CALL_NONE ? 0 : PAGETRAIL_STACK_IN_SYSCALL,
	};

	choose_range(entry, &copy);
	update_shadow(entry, &copy);
	trail_registers_read(&registers, task_pt_regs(current));
	code_changes = READ_ONCE(entry->process->code.changes);
	if (is_repeat(entry, &copy, &registers, code_changes))
		return true;

	stack->registers = registers;
	if (!write_record(entry, &copy)) {
		trail_user_stack_forget(stack);
		return false;
	}
	stack->base = copy.base;
	stack->end = copy.end;
	stack->owner = entry->thread;
	entry->thread->stack_cpu = entry->cpu;
	entry->thread->stack_code_changes = code_changes;
	return true;
}

void trail_user_stack_forget(struct trail_user_stack *stack)
{
	stack->base = 0;
	stack->end = 0;
	stack->owner = NULL;
}
