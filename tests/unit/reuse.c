// SPDX-License-Identifier: GPL-2.0
#include "reuse.h"

#include <limits.h>
#include <linux/types.h>
#include <stdlib.h>
#include <string.h>

/* In place of module/compat/compat.h: what the two files below use of the kernel. */
#define TRAIL_COMPAT_H

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef int atomic_t;
typedef unsigned long atomic_long_t;
struct mm_struct;
struct pt_regs;

#define SZ_4K			4096UL
#define BITS_PER_LONG		64UL
#define IS_ENABLED(option)	0
#define IS_ALIGNED(value, size)	(!((value) % (size)))
#define BIT(number)		(1UL << (number))
#define BIT_ULL(number)		(1ULL << (number))
#define BIT_MASK(number)	BIT((number) % BITS_PER_LONG)
#define BIT_WORD(number)	((number) / BITS_PER_LONG)
#define GENMASK(high, low)	(~0UL >> (BITS_PER_LONG - 1 - (high)) & ~0UL << (low))
#define GENMASK_ULL		GENMASK
#define __ffs64			__builtin_ctzll
#define lower_32_bits(value)	((u32)(value))
#define upper_32_bits(value)	((u32)((value) >> 32))
#define round_down(value, size)	((value) / (size) * (size))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define max_t(type, a, b)	max((type)(a), (type)(b))

#define atomic_read_acquire(value)	(*(value))
#define atomic_inc_return(value)	(++*(value))
#define atomic_long_read(value)		(*(value))
#define atomic_long_or(bits, value)	(*(value) |= (bits))

#define trail_unrolled(times)
#define pagefault_disable()
#define pagefault_enable()
#define trail_user_reads_begin(from, length) ((from) == live->base && (length) == live->size)
#define trail_user_reads_end()

static const struct reuse_stack *live;

static bool trail_user_word_is(unsigned long address, unsigned long value)
{
	return !memcmp(live->memory + (address - live->base), &value, sizeof(value));
}

#include "stacks/code_filter.c"	/* NOLINT(bugprone-suspicious-include) */
#include "stacks/links.c"	/* NOLINT(bugprone-suspicious-include) */

#define COPY_SIZE	(256 << 10)	/* the most that a tracee copies */
#define MOST_TRIES	(COPY_SIZE / SEARCH_STEP)

static struct trail_code_filter code;

void reuse_forget_code(void)
{
	memset(&code, 0, sizeof(code));
}

void reuse_add_code(uint64_t start, uint64_t end)
{
	trail_code_filter_add(&code, start, end);
}

static u64 noise(void)
{
	static u64 state = 1;

	state = state * 48271 % 2147483647;
	return (1 + state % 255) << 6;
}

static size_t change_registers(struct reuse_stack *stack, struct trail_links *links,
			       const struct trail_stack_copy *copy)
{
	struct trail_registers registers = copy->registers;
	size_t changed = 0;

	for (size_t i = 0; i < stack->nr_registers; i++) {
		registers.values[i] ^= noise();
		if (trail_links_hold(links, copy, &registers, &code)) {
			stack->registers[i] = registers.values[i];
			changed++;
		}
		registers.values[i] = stack->registers[i];
	}
	return changed;
}

static size_t change_words(struct reuse_stack *stack, const struct trail_links *links)
{
	const struct trail_link *link = links->words;
	size_t changed = 0;

	for (size_t offset = stack->size; offset;) {
		u64 word;

		offset -= sizeof(word);
		if (link < links->words + links->count && link->address == stack->base + offset) {
			link++;
			continue;
		}
		memcpy(&word, stack->memory + offset, sizeof(word));
		word ^= noise() << 32 | noise();
		memcpy(stack->memory + offset, &word, sizeof(word));
		changed++;
	}
	return changed;
}

size_t reuse_change_all_allowed(struct reuse_stack *stack)
{
	static u8 bytes[COPY_SIZE] __attribute__((aligned(sizeof(long))));
	static struct trail_links links;
	struct trail_stack_copy copy = {
		.bytes = bytes,
		.size = COPY_SIZE,
		.base = stack->base,
		.end = stack->base + stack->size,
		.sp = stack->sp,
		.registers = { .abi = stack->abi, .count = stack->nr_registers },
	};
	size_t tries = 0, changed;

	live = stack;
	memcpy(copy.registers.values, stack->registers, stack->nr_registers * sizeof(u64));
	for (size_t offset = 0; offset < stack->size; offset += PAGETRAIL_STACK_BLOCK)
		memcpy(trail_copy_at(&copy, copy.base + offset), stack->memory + offset, PAGETRAIL_STACK_BLOCK);

	/* The module searches a little more of the stack at each event. */
	trail_links_reset(&links, copy.end);
	while (!trail_links_hold(&links, &copy, &copy.registers, &code))
		if (++tries == MOST_TRIES)
			return 0;
	changed = change_registers(stack, &links, &copy) + change_words(stack, &links);
	if (!trail_links_hold(&links, &copy, &copy.registers, &code))
		abort();
	return changed;
}
