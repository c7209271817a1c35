/* SPDX-License-Identifier: GPL-2.0 */
/* The latest user stack in one CPU's ring, which the next is compared with. */
#ifndef TRAIL_COPY_H
#define TRAIL_COPY_H

#include "stacks/registers.h"

struct trail_stack_copy {
	u8 *bytes;		/* each lies at its address modulo @size */
	u32 size;		/* a power of two */
	u16 flags;		/* PAGETRAIL_STACK_* */
	unsigned long base;
	unsigned long end;
	unsigned long pc;
	unsigned long sp;
	struct trail_registers registers;
};

/* Where the copy has the byte from @address. */
static inline void *trail_copy_at(const struct trail_stack_copy *copy, unsigned long address)
{
	return copy->bytes + (address & (copy->size - 1));
}

#endif
