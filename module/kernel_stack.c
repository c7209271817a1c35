// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel stacks, written to a ring once and then known by their slot.
 *
 * A walk by ORC or EXIDX tables costs as much as adding the page, so it is
 * avoided where its result is certain.  Kernel frames have a fixed size: a
 * return address decides where the next one lies.  So if each word that held one
 * of a stack's addresses still does, counting from our own frame, a walk would
 * find that stack again.  Which of several equal words was the real one does not
 * matter, because all are checked.  (The system call entry varies its frame to
 * randomise the stack, but it has only one caller.)
 */
#include <linux/module.h>

#include "entry.h"

#define WALK_IS_COSTLY (IS_ENABLED(CONFIG_UNWINDER_ORC) || IS_ENABLED(CONFIG_ARM_UNWIND))

/* The part of the task's stack from our frame up. */
struct window {
	const unsigned long *words;
	unsigned int size;
};

static bool witnesses_agree(const struct trail_kernel_stack *stack, const struct window *window)
{
	const struct trail_witness *witness = stack->witnesses;
	const struct trail_witness *end = witness + stack->nr_witnesses;

	if (witness == end || end[-1].offset >= window->size)
		return false;
	for (; witness < end; witness++)
		if (READ_ONCE_NOCHECK(window->words[witness->offset]) != stack->frames[witness->frame])
			return false;
	return true;
}

static void find_witnesses(struct trail_kernel_stack *stack, const struct window *window)
{
	unsigned long lowest = ULONG_MAX, highest = 0;
	unsigned int count = 0, offset, frame;
	u64 unseen = 0;

	stack->nr_witnesses = 0;
	for (frame = 0; frame < stack->nr_frames; frame++) {
		lowest = min(lowest, stack->frames[frame]);
		highest = max(highest, stack->frames[frame]);
		unseen |= BIT_ULL(frame);
	}

	for (offset = 0; offset < window->size; offset++) {
		unsigned long word = READ_ONCE_NOCHECK(window->words[offset]);
		int match = -1;

		if (word < lowest || word > highest)
			continue;
		for (frame = 0; frame < stack->nr_frames; frame++) {
			if (stack->frames[frame] == word) {
				unseen &= ~BIT_ULL(frame);
				match = frame;
			}
		}
		if (match < 0)
			continue;
		if (count == TRAIL_MAX_WITNESSES)
			return;
		stack->witnesses[count++] = (struct trail_witness){ offset, match };
	}
	/* A tracer may have replaced a return address on the stack. */
	if (!unseen)
		stack->nr_witnesses = count;
}

struct frames {
	const unsigned long *next;
	const unsigned long *end;
};

static void fill_frames(void *out, const void *data)
{
	struct frames frames = *(const struct frames *)data;
	u64 *frame = out;

	while (frames.next < frames.end)
		*frame++ = *frames.next++;
}

static bool announce(struct trail_entry *entry, unsigned int slot, bool clipped)
{
	const struct trail_kernel_stack *stack = &entry->cpu->kernel_stacks.slots[slot];
	struct frames frames = { stack->frames, stack->frames + stack->nr_frames };
	struct trail_tail tail = { .fill = fill_frames, .data = &frames };
	struct pagetrail_kernel_stack record = {
		.header.type = PAGETRAIL_RECORD_KERNEL_STACK,
		.header.flags = clipped ? PAGETRAIL_KERNEL_STACK_CLIPPED : 0,
		.slot = slot + 1,
	};

	while (frames.next < frames.end && within_module(*frames.next, THIS_MODULE))
		frames.next++;
	record.nr_frames = frames.end - frames.next;
	tail.size = record.nr_frames * sizeof(u64);
	return trail_entry_write(entry, &record.header, sizeof(record), &tail);
}

/* Returns the slot that has these frames, or -ENOSPC if the ring could not be told. */
static int slot_for(struct trail_entry *entry, const unsigned long *frames, unsigned int nr_frames,
		    bool clipped)
{
	struct trail_kernel_stacks *stacks = &entry->cpu->kernel_stacks;
	size_t size = nr_frames * sizeof(*frames);
	struct trail_kernel_stack *stack;
	unsigned int slot;

	for (slot = 0; slot < PAGETRAIL_KERNEL_SLOTS; slot++) {
		stack = &stacks->slots[slot];
		if (stack->nr_frames == nr_frames && !memcmp(stack->frames, frames, size))
			return slot;
	}

	slot = stacks->victim++ % PAGETRAIL_KERNEL_SLOTS;
	stack = &stacks->slots[slot];
	memcpy(stack->frames, frames, size);
	stack->nr_frames = nr_frames;
	stack->nr_witnesses = 0;
	if (announce(entry, slot, clipped))
		return slot;
	stack->nr_frames = 0;
	return -ENOSPC;
}

static int recognise(struct trail_kernel_stacks *stacks, const struct window *window)
{
	unsigned int i;

	for (i = 0; i < PAGETRAIL_KERNEL_SLOTS; i++) {
		unsigned int slot = (stacks->latest - i) % PAGETRAIL_KERNEL_SLOTS;

		if (witnesses_agree(&stacks->slots[slot], window))
			return slot;
	}
	return -ENOENT;
}

/* Returns what an event's kernel_stack is to be, or -ENOSPC if the ring is full. */
noinline int trail_kernel_stack_record(struct trail_entry *entry)
{
	struct trail_kernel_stacks *stacks = &entry->cpu->kernel_stacks;
	const unsigned long *top = task_stack_page(current) + THREAD_SIZE;
	struct window window = { (const unsigned long *)&window };
	unsigned int nr_frames, first = 0;
	int slot = -ENOENT;

	if (WALK_IS_COSTLY && object_is_on_stack(&window)) {
		window.size = top - window.words;
		slot = recognise(stacks, &window);
	}
	if (slot < 0) {
		nr_frames = stack_trace_save(stacks->walk, ARRAY_SIZE(stacks->walk), 0);
		/* Start at our caller, whose address may differ by the Thumb bit. */
		while (first < nr_frames && (stacks->walk[first] ^ _RET_IP_) > 1)
			first++;
		if (first == nr_frames)
			return 0;
		slot = slot_for(entry, stacks->walk + first, nr_frames - first,
				nr_frames == ARRAY_SIZE(stacks->walk));
		if (slot < 0)
			return slot;
		find_witnesses(&stacks->slots[slot], &window);
	}
	stacks->latest = slot;
	return slot + 1;
}

void trail_kernel_stacks_forget(struct trail_kernel_stacks *stacks)
{
	unsigned int slot;

	for (slot = 0; slot < PAGETRAIL_KERNEL_SLOTS; slot++) {
		stacks->slots[slot].nr_frames = 0;
		stacks->slots[slot].nr_witnesses = 0;
	}
}
