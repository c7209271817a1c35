// SPDX-License-Identifier: GPL-2.0
#include "stacks/code_filter.h"

/* Returns whether a bit was new.  Looking first keeps the word's cache line shared. */
static bool add_bits(atomic_long_t *word, unsigned long bits)
{
	if (!(bits & ~atomic_long_read(word)))
		return false;
	atomic_long_or(bits, word);
	return true;
}

static unsigned long regions_of(unsigned long start, unsigned long end)
{
	u32 first = upper_32_bits(start), last = upper_32_bits(end);

	if (last - first > 1)
		return ULONG_MAX;
	return BIT(first % TRAIL_CODE_REGIONS) | BIT(last % TRAIL_CODE_REGIONS);
}

/* @end counts too: it is the return address of a call that comes last. */
void trail_code_filter_add(struct trail_code_filter *filter, unsigned long start, unsigned long end)
{
	unsigned long piece = start >> TRAIL_CODE_SHIFT;
	unsigned long left = min((end >> TRAIL_CODE_SHIFT) - piece + 1, TRAIL_CODE_PIECES);
	bool grown = add_bits(&filter->regions, regions_of(start, end));

	while (left) {
		atomic_long_t *word = &filter->words[BIT_WORD(piece % TRAIL_CODE_PIECES)];
		unsigned long first = piece % BITS_PER_LONG, count = min(left, BITS_PER_LONG - first);

		grown |= add_bits(word, GENMASK(first + count - 1, first));
		piece += count;
		left -= count;
	}
	/* Fully ordered; pairs with the acquire in trail_links_hold(). */
	if (grown)
		atomic_inc_return(&filter->generation);
}
