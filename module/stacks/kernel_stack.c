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
 *
 * Where frames are linked, following the links and comparing the return addresses
 * takes a tenth of what the kernel's walk does.
 */
#include <linux/module.h>

#include "stacks/kernel_stack.h"

#define WALKS_BY_TABLES (IS_ENABLED(CONFIG_UNWINDER_ORC) || IS_ENABLED(CONFIG_ARM_UNWIND))
#define HAS_FRAME_RECORDS (IS_ENABLED(CONFIG_ARM64) || \
			   (IS_ENABLED(CONFIG_X86) && IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)))
#define WORD_GROUP 4	/* this many are compared at a time */

/* Pointer authentication signs a return address in the bits that are all set in the kernel's. */
static __always_inline unsigned long without_signature(unsigned long address)
{
#ifdef CONFIG_ARM64_PTR_AUTH
	return address | ULONG_MAX << min(CONFIG_ARM64_VA_BITS, 48);
#else
	return address;
#endif
}

/* The part of the task's stack from our frame up. */
struct window {
	const unsigned long *words;
	unsigned int size;
	unsigned long entry_word;	/* what x86's entry code pushed below the registers */
};

static __always_inline struct window window_from(const unsigned long *frame)
{
	const unsigned long *top = (const unsigned long *)task_pt_regs(current);
	struct window window = { frame };

	if (IS_ENABLED(CONFIG_X86))
		window.entry_word = READ_ONCE_NOCHECK(*--top);
	/* A probe may run on another stack. */
	if ((unsigned long)top - (unsigned long)frame < THREAD_SIZE)
		window.size = top - frame;
	return window;
}

static __always_inline bool word_matches(const struct trail_return_word *word, const struct window *window)
{
	const unsigned long *live = &window->words[word->offset];

	/* It may lie in the padding that KASAN puts around variables. */
	return (IS_ENABLED(CONFIG_KASAN) ? READ_ONCE_NOCHECK(*live) : *live) == word->value;
}

static __always_inline bool words_match(const struct trail_kernel_stack *stack,
					const struct window *window)
{
	const struct trail_return_word *word = stack->words, *end = word + stack->nr_words;

	if (stack->last_offset >= window->size || stack->entry_word != window->entry_word)
		return false;
	do {
		if (!word_matches(word, window) || !word_matches(word + 1, window) ||
		    !word_matches(word + 2, window) || !word_matches(word + 3, window))
			return false;
		word += WORD_GROUP;
	} while (word != end);
	return true;
}

/* A frame record is the caller's frame pointer, and then the return address. */
static __always_inline bool records_match(const struct trail_kernel_stack *stack,
					  const struct window *window)
{
	const unsigned long *frame = stack->frames, *end = frame + stack->nr_frames;
	const unsigned long *record = window->words;

	if (frame == end || window->size < 2)
		return false;
	while (without_signature(READ_ONCE_NOCHECK(record[1])) == *frame) {
		if (++frame == end)
			return true;
		record = (const unsigned long *)READ_ONCE_NOCHECK(record[0]);
		if ((unsigned long)record - (unsigned long)window->words > (window->size - 2) * sizeof(long))
			break;
	}
	return false;
}

static __always_inline bool is_same_stack(const struct trail_kernel_stack *stack, const struct window *window)
{
	return WALKS_BY_TABLES ? words_match(stack, window) : HAS_FRAME_RECORDS && records_match(stack, window);
}

static void set_nr_words(struct trail_kernel_stack *stack, unsigned int count)
{
	stack->nr_words = count;
	stack->last_offset = count ? stack->words[count - 1].offset : UINT_MAX;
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

/* Keeps the first @count words, unless a frame has none: a tracer may have replaced it. */
static bool keep_words(struct trail_kernel_stack *stack, const struct window *window,
		       unsigned int count)
{
	unsigned int outermost = stack->nr_frames - 1, i;
	u64 unseen = GENMASK_ULL(outermost, 0);

	if (stack->frames[outermost] == window->entry_word)
		unseen &= ~BIT_ULL(outermost);
	for (i = 0; i < count; i++)
		unseen &= ~frames_at(stack, stack->words[i].value);
	if (unseen || !count)
		return false;

	for (; count % WORD_GROUP; count++)
		stack->words[count] = stack->words[count - 1];
	set_nr_words(stack, count);
	stack->entry_word = window->entry_word;
	return true;
}

/* The stack is the same, so a word that now differs was left by an earlier call. */
static unsigned int drop_stale_words(struct trail_kernel_stack *stack, const struct window *window)
{
	unsigned int count = 0, i;

	for (i = 0; i < stack->nr_words && stack->words[i].offset < window->size; i++)
		if (word_matches(&stack->words[i], window))
			stack->words[count++] = stack->words[i];
	set_nr_words(stack, 0);
	return count;
}

static unsigned int find_words(struct trail_kernel_stack *stack, const struct window *window)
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
		if (count == TRAIL_MAX_RETURN_WORDS)
			return 0;
		stack->words[count++] = (struct trail_return_word){ offset, word };
	}
	return count;
}

static void learn(struct trail_kernel_stack *stack, const struct window *window)
{
	if (!keep_words(stack, window, drop_stale_words(stack, window)))
		keep_words(stack, window, find_words(stack, window));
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

static bool write_stack(const struct trail_writer *writer, const struct trail_kernel_stack *stack,
			unsigned int slot, bool clipped)
{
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
	return trail_write(writer, &record.header, sizeof(record), &tail);
}

/* Stacks differ sooner at their outer end, and memcmp() may go byte by byte. */
static bool frames_equal(const unsigned long *a, const unsigned long *b, unsigned int count)
{
	while (count && a[count - 1] == b[count - 1])
		count--;
	return !count;
}

/* Returns the slot that has these frames, or -ENOSPC if the ring is full. */
static int slot_for(struct trail_kernel_stacks *stacks, const struct trail_writer *writer,
		    const unsigned long *frames, unsigned int nr_frames, bool clipped)
{
	size_t size = nr_frames * sizeof(*frames);
	struct trail_kernel_stack *stack;
	unsigned int slot;

	for (slot = 0; slot < PAGETRAIL_KERNEL_SLOTS; slot++) {
		stack = &stacks->slots[slot];
		if (stack->nr_frames == nr_frames && frames_equal(stack->frames, frames, nr_frames))
			return slot;
	}

	slot = stacks->nr_written++ % PAGETRAIL_KERNEL_SLOTS;
	stack = &stacks->slots[slot];
	memcpy(stack->frames, frames, size);
	stack->nr_frames = nr_frames;
	set_nr_words(stack, 0);
	if (write_stack(writer, stack, slot, clipped))
		return slot;
	stack->nr_frames = 0;
	return -ENOSPC;
}

static int recognise(struct trail_kernel_stacks *stacks, const struct window *window)
{
	unsigned int used = min_t(unsigned int, stacks->nr_written, PAGETRAIL_KERNEL_SLOTS), slot;

	for (slot = 0; window->size && slot < used; slot++)
		if (slot != stacks->latest_slot && is_same_stack(&stacks->slots[slot], window))
			return slot;
	return -ENOENT;
}

/* For a stack that is not the latest.  It starts at the return address @caller. */
static noinline int record_another(struct trail_kernel_stacks *stacks,
				   const struct trail_writer *writer, const unsigned long *frame,
				   unsigned long caller)
{
	const struct window window = window_from(frame);
	int slot = recognise(stacks, &window);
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
		slot = slot_for(stacks, writer, stacks->walk + first, nr_frames - first,
				nr_frames == ARRAY_SIZE(stacks->walk));
		if (slot < 0)
			return slot;
		if (WALKS_BY_TABLES && window.size)
			learn(&stacks->slots[slot], &window);
	}
	stacks->latest = &stacks->slots[slot];
	stacks->latest_slot = slot;
	return slot + 1;
}

/* Returns what an event's kernel_stack is to be, or -ENOSPC if the ring is full. */
noinline int trail_kernel_stack_record(struct trail_kernel_stacks *stacks,
				       const struct trail_writer *writer)
{
	const struct window window = window_from(__builtin_frame_address(0));
	int slot;

	if (is_same_stack(stacks->latest, &window))
		return stacks->latest_slot + 1;
	slot = record_another(stacks, writer, window.words, _RET_IP_);
	/* A tail call would reuse the frame. */
	barrier();
	return slot;
}

void trail_kernel_stacks_forget(struct trail_kernel_stacks *stacks)
{
	unsigned int slot;

	stacks->latest = &stacks->slots[stacks->latest_slot];
	for (slot = 0; slot < PAGETRAIL_KERNEL_SLOTS; slot++) {
		stacks->slots[slot].nr_frames = 0;
		set_nr_words(&stacks->slots[slot], 0);
	}
}
