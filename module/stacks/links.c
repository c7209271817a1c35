// SPDX-License-Identifier: GPL-2.0
/*
 * Proves that a user stack unwinds as the previous one did, without reading all of it.
 *
 * An unwinder gets from a frame to its caller by values of two kinds: addresses of
 * code, and addresses in the stack.  Call any register or word that could be one a
 * link.  If pc, sp and all links of the earlier stack are unchanged, each step of a
 * walk reads what it read then, and so the walk is the same.  The counters, pointers
 * and buffers that a loop changes between its faults or reads play no part.
 */
#include "stacks/links.h"

/*
 * Searching a stack for links costs more than comparing it, so it is done in aligned
 * pieces, a few at a time.  The copy never wraps around within one.
 */
#define SEARCH_STEP	SZ_4K
/* No ABI keeps anything further below sp than this. */
#define RED_ZONE	128

struct criteria {
	const struct trail_code_filter *code;
	unsigned long stack_start;
	unsigned long stack_size;
	bool has_halves;	/* a 32-bit task on a 64-bit kernel */
};

static __always_inline bool is_address(const struct criteria *criteria, unsigned long value)
{
	return trail_untagged(value) - criteria->stack_start <= criteria->stack_size ||
	       trail_code_filter_has(criteria->code, value);
}

static __always_inline bool is_link(const struct criteria *criteria, unsigned long word)
{
	if (criteria->has_halves)
		return is_address(criteria, lower_32_bits(word)) ||
		       is_address(criteria, upper_32_bits(word));
	return is_address(criteria, word);
}

/* Returns true once every link is known. */
static bool search_piece(struct trail_links *links, const struct trail_stack_copy *copy,
			 const struct criteria *criteria)
{
	unsigned long address = links->searched, goal = copy->base, lowest;
	const unsigned long *word;

	if (copy->sp % PAGETRAIL_STACK_BLOCK > RED_ZONE)
		goal += round_down(copy->sp % PAGETRAIL_STACK_BLOCK - RED_ZONE, sizeof(long));
	if (address <= goal)
		return true;

	lowest = max_t(unsigned long, round_down(address - 1, SEARCH_STEP), goal);
	word = trail_copy_at(copy, lowest) + (address - lowest);
	for (; address > lowest; address -= sizeof(long)) {
		if (!*--word || !is_link(criteria, *word))
			continue;
		if (links->count == TRAIL_MAX_LINKS)
			break;
		links->words[links->count++] = (struct trail_link){ address - sizeof(long), *word };
	}
	links->searched = address;
	return address == goal;
}

/* One piece would never catch up with inner frames that lie across two. */
static bool search(struct trail_links *links, const struct trail_stack_copy *copy,
		   const struct criteria *criteria)
{
	unsigned int left;

	for (left = 2; left; left--)
		if (search_piece(links, copy, criteria))
			return true;
	return false;
}

static u64 find_registers(const struct criteria *criteria, const struct trail_registers *registers)
{
	unsigned int i;
	u64 found = 0;

	for (i = 0; i < registers->count; i++)
		found |= (u64)is_address(criteria, registers->values[i]) << i;
	return found;
}

static bool registers_hold(struct trail_links *links, const struct criteria *criteria,
			   const struct trail_registers *old, const struct trail_registers *new)
{
	u64 changed = 0;
	unsigned int i;

	if (!links->registers)
		links->registers = find_registers(criteria, old);
	trail_unrolled(33)
	for (i = 0; i < TRAIL_MOST_REGISTERS; i++)
		if (old->values[i] != new->values[i])
			changed |= BIT_ULL(i);
	changed &= GENMASK_ULL(new->count - 1, 0);
	if (changed & links->registers)
		return false;
	for (; changed; changed &= changed - 1)
		if (is_address(criteria, new->values[__ffs64(changed)]))
			return false;
	return true;
}

static __always_inline bool link_holds(const struct trail_link *link)
{
	return trail_user_word_is(link->address, link->value);
}

static __always_inline bool four_hold(const struct trail_link *links)
{
	return link_holds(links + 3) && link_holds(links + 2) && link_holds(links + 1) && link_holds(links);
}

/* Inner frames change the soonest.  Context: Page faults are off. */
static bool words_hold(const struct trail_links *links, const struct trail_stack_copy *copy)
{
	const struct trail_link *first = links->words, *link = first + links->count;

	if (!trail_user_reads_begin(copy->base, copy->end - copy->base))
		return false;
	while (link >= first + 8 && four_hold(link - 4) && four_hold(link - 8))
		link -= 8;
	while (link != first && link_holds(link - 1))
		link--;
	trail_user_reads_end();
	return link == first;
}

/**
 * trail_links_hold() - whether a copy of the user stack will do for the present one
 * @links: those of @copy that have been found so far
 * @copy: has the present pc, sp and extent
 * @registers: the present ones
 * @code: has all the code of the process
 *
 * Return: false also when it is not known.
 */
bool trail_links_hold(struct trail_links *links, const struct trail_stack_copy *copy,
		      const struct trail_registers *registers, const struct trail_code_filter *code)
{
	/* Pairs with trail_code_filter_add(). */
	int generation = atomic_read_acquire(&code->generation);
	const struct criteria criteria = {
		.code = code,
		.stack_start = copy->end - copy->size,
		/* A frame pointer may lie a little above what it leads to. */
		.stack_size = copy->size + SZ_4K,
		.has_halves = BITS_PER_LONG == 64 && trail_abi_is_narrow(registers->abi),
	};
	bool hold;

	/* A link would lie across two words. */
	if (!IS_ALIGNED(copy->sp, trail_abi_is_narrow(registers->abi) ? sizeof(u32) : sizeof(u64)))
		return false;
	if (links->generation != generation) {
		trail_links_reset(links, copy->end);
		links->generation = generation;
	}
	if (!registers_hold(links, &criteria, &copy->registers, registers) || !search(links, copy, &criteria))
		return false;
	pagefault_disable();
	hold = words_hold(links, copy);
	pagefault_enable();
	return hold;
}

/* The registers and the stack below @address have changed, or it is gone. */
void trail_links_forget_below(struct trail_links *links, unsigned long address)
{
	while (links->count && links->words[links->count - 1].address < address)
		links->count--;
	links->searched = max(links->searched, address);
	links->registers = 0;
}
