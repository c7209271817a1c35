/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the session's processes have ever had code, in pieces of 64 KiB.  It goes by
 * the low 32 bits of an address and by the next few, which no tag or signature alters.
 * It errs only by saying yes.  A zeroed one is empty, and it needs no lock.
 */
#ifndef TRAIL_CODE_FILTER_H
#define TRAIL_CODE_FILTER_H

#include "compat/compat.h"

#define TRAIL_CODE_SHIFT	16
#define TRAIL_CODE_PIECES	(1UL << (32 - TRAIL_CODE_SHIFT))
#define TRAIL_CODE_REGIONS	(IS_ENABLED(CONFIG_ARM64_VA_BITS_36) ? 16 : BITS_PER_LONG)

struct trail_code_filter {
	atomic_t generation;	/* changes after the filter has grown */
	atomic_long_t regions;	/* of 4 GiB */
	atomic_long_t words[TRAIL_CODE_PIECES / BITS_PER_LONG];
};

void trail_code_filter_add(struct trail_code_filter *filter, unsigned long start, unsigned long end);

/* Small numbers and text are common.  No code is in the first page, or has a top byte in its address. */
static inline bool trail_code_filter_has(const struct trail_code_filter *filter, unsigned long address)
{
	unsigned int piece = (u32)address >> TRAIL_CODE_SHIFT;

	return (u64)address - SZ_4K < BIT_ULL(56) &&
	       atomic_long_read(&filter->regions) & BIT(upper_32_bits(address) % TRAIL_CODE_REGIONS) &&
	       atomic_long_read(&filter->words[BIT_WORD(piece)]) & BIT_MASK(piece);
}

#endif
