// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel stacks, written to a ring once and then known by their slot.
 *
 * A walk by ORC or EXIDX tables costs as much as adding the page, so it is
 * avoided where its result is certain.  Kernel frames have a fixed size: a
 * return address decides where the next one lies.  So if each word that held one
 * of a stack's addresses still does, counting from our own frame, a walk would
 * find that stack again.  Which of several equal words was the real one does not
 * matter, because all are checked.
 *
 * The exception is the system call entry, whose frame varies to randomise the
 * stack.  Its return address lies at a fixed distance from the other end.
 */
#include <linux/module.h>

#include "entry.h"

#define WALK_IS_COSTLY (IS_ENABLED(CONFIG_UNWINDER_ORC) || IS_ENABLED(CONFIG_ARM_UNWIND))
#define WITNESS_GROUP 4

/* The part of the task's stack from our frame up. */
struct window {
	const unsigned long *words;
	unsigned int size;
	unsigned long entry_word;	/* what x86's entry code pushed below the registers */
};

static void open_window(struct window *window)
{
	const unsigned long *top = (const unsigned long *)task_pt_regs(current);

	if (IS_ENABLED(CONFIG_X86))
		window->entry_word = READ_ONCE_NOCHECK(*--top);
	window->size = top - window->words;
}

static __always_inline unsigned long mismatch(const struct trail_kernel_stack *stack,
					      const struct window *window, size_t witness)
{
	return READ_ONCE_NOCHECK(window->words[stack->offsets[witness]]) ^ stack->values[witness];
}

static __always_inline bool witnesses_agree(const struct trail_kernel_stack *stack,
					    const struct window *window)
{
	size_t count = stack->nr_witnesses, i;

	if (!count || stack->offsets[count - 1] >= window->size ||
	    stack->entry_word != window->entry_word)
		return false;
	for (i = 0; i < count; i += WITNESS_GROUP)
		if (mismatch(stack, window, i) | mismatch(stack, window, i + 1) |
		    mismatch(stack, window, i + 2) | mismatch(stack, window, i + 3))
			return false;
	return true;
}

/* Returns a bit for each frame that has this return address. */
static u64 frames_at(const struct trail_kernel_stack *stack, unsigned long address)
{
	unsigned int frame;
	u64 frames = 0;

	for (frame = 0; frame < stack->nr_frames; frame++)
		if (stack->frames[frame] == address)
			frames |= BIT_ULL(frame);
	return frames;
}

/* Adopts the first @count witnesses, unless a frame has none: a tracer may have replaced it. */
static bool swear_in(struct trail_kernel_stack *stack, const struct window *window,
		     unsigned int count)
{
	unsigned int outermost = stack->nr_frames - 1, i;
	u64 unseen = GENMASK_ULL(outermost, 0);

	if (stack->frames[outermost] == window->entry_word)
		unseen &= ~BIT_ULL(outermost);
	for (i = 0; i < count; i++)
		unseen &= ~frames_at(stack, stack->values[i]);
	if (unseen || !count)
		return false;

	for (; count % WITNESS_GROUP; count++) {
		stack->offsets[count] = stack->offsets[count - 1];
		stack->values[count] = stack->values[count - 1];
	}
	stack->nr_witnesses = count;
	stack->entry_word = window->entry_word;
	return true;
}

/* The stack is the same, so a witness that now disagrees was left by an earlier call. */
static unsigned int drop_false_witnesses(struct trail_kernel_stack *stack,
					 const struct window *window)
{
	unsigned int count = 0, i;

	for (i = 0; i < stack->nr_witnesses && stack->offsets[i] < window->size; i++) {
		if (mismatch(stack, window, i))
			continue;
		stack->offsets[count] = stack->offsets[i];
		stack->values[count++] = stack->values[i];
	}
	stack->nr_witnesses = 0;
	return count;
}

static unsigned int find_witnesses(struct trail_kernel_stack *stack, const struct window *window)
{
	unsigned long lowest = ULONG_MAX, highest = 0;
	unsigned int count = 0, offset, frame;

	for (frame = 0; frame < stack->nr_frames; frame++) {
		lowest = min(lowest, stack->frames[frame]);
		highest = max(highest, stack->frames[frame]);
	}
	for (offset = 0; offset < window->size; offset++) {
		unsigned long word = READ_ONCE_NOCHECK(window->words[offset]);

		if (word < lowest || word > highest || !frames_at(stack, word))
			continue;
		if (count == TRAIL_MAX_WITNESSES)
			return 0;
		stack->offsets[count] = offset;
		stack->values[count++] = word;
	}
	return count;
}

static void learn(struct trail_kernel_stack *stack, const struct window *window)
{
	if (!swear_in(stack, window, drop_false_witnesses(stack, window)))
		swear_in(stack, window, find_witnesses(stack, window));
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
	unsigned int used = min_t(unsigned int, stacks->victim, PAGETRAIL_KERNEL_SLOTS), slot;

	for (slot = 0; window->size && slot < used; slot++)
		if (slot != stacks->latest && witnesses_agree(&stacks->slots[slot], window))
			return slot;
	return -ENOENT;
}

/* For a stack that is not the latest.  It starts at the return address @caller. */
static noinline int record_another(struct trail_entry *entry, const struct window *window,
				   unsigned long caller)
{
	struct trail_kernel_stacks *stacks = &entry->cpu->kernel_stacks;
	int slot = recognise(stacks, window);
	unsigned int nr_frames, first = 0;

	if (slot < 0) {
		nr_frames = stack_trace_save(stacks->walk, ARRAY_SIZE(stacks->walk), 0);
		/* ARM's old unwinder goes on to where user space was. */
		if (nr_frames && stacks->walk[nr_frames - 1] < TASK_SIZE)
			nr_frames--;
		/* The address may differ by the Thumb bit. */
		while (first < nr_frames && (stacks->walk[first] ^ caller) > 1)
			first++;
		if (first == nr_frames)
			return 0;
		slot = slot_for(entry, stacks->walk + first, nr_frames - first,
				nr_frames == ARRAY_SIZE(stacks->walk));
		if (slot < 0)
			return slot;
		if (window->size)
			learn(&stacks->slots[slot], window);
	}
	stacks->latest = slot;
	return slot + 1;
}

/* Returns what an event's kernel_stack is to be, or -ENOSPC if the ring is full. */
noinline int trail_kernel_stack_record(struct trail_entry *entry)
{
	const struct trail_kernel_stacks *stacks = &entry->cpu->kernel_stacks;
	struct window window = { (const unsigned long *)&window };

	if (WALK_IS_COSTLY && object_is_on_stack(&window)) {
		open_window(&window);
		if (witnesses_agree(&stacks->slots[stacks->latest], &window))
			return stacks->latest + 1;
	}
	return record_another(entry, &window, _RET_IP_);
}

void trail_kernel_stacks_forget(struct trail_kernel_stacks *stacks)
{
	unsigned int slot;

	for (slot = 0; slot < PAGETRAIL_KERNEL_SLOTS; slot++) {
		stacks->slots[slot].nr_frames = 0;
		stacks->slots[slot].nr_witnesses = 0;
	}
}
