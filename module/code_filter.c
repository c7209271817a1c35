// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "code_filter.h"

/* @end counts too: it is the return address of a call that comes last. */
void trail_code_filter_add(struct trail_code_filter *filter, unsigned long start, unsigned long end)
{
	unsigned long piece = start >> TRAIL_CODE_SHIFT;
	unsigned long left = min((end >> TRAIL_CODE_SHIFT) - piece + 1, TRAIL_CODE_PIECES);
	bool grown = false;

	while (left) {
		atomic_long_t *word = &filter->words[BIT_WORD(piece % TRAIL_CODE_PIECES)];
		unsigned long first = piece % BITS_PER_LONG, count = min(left, BITS_PER_LONG - first);
		unsigned long mask = GENMASK(first + count - 1, first);

		if (mask & ~atomic_long_read(word)) {
			atomic_long_or(mask, word);
			grown = true;
		}
		piece += count;
		left -= count;
	}
	/* Fully ordered; pairs with the acquire in trail_links_hold(). */
	if (grown)
		atomic_inc_return(&filter->generation);
}
