/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_LINKS_H
#define TRAIL_LINKS_H

#include "stacks/code_filter.h"
#include "stacks/copy.h"

#define TRAIL_MAX_LINKS 512

/* The words of a stack's copy that may lead from one frame to the next. */
struct trail_links {
	unsigned long searched;		/* from the stack's end down to here */
	u64 registers;			/* a bit for each that is one, as sp is; or 0 */
	int generation;			/* of the code filter, at that time */
	unsigned int count;
	struct trail_link {
		unsigned long address;	/* falling */
		unsigned long value;
	} words[TRAIL_MAX_LINKS];
};

bool trail_links_hold(struct trail_links *links, const struct trail_stack_copy *copy,
		      const struct trail_registers *registers, const struct trail_code_filter *code);
void trail_links_forget_below(struct trail_links *links, unsigned long address);

static inline void trail_links_reset(struct trail_links *links, unsigned long end)
{
	links->searched = end;
	links->count = 0;
	links->registers = 0;
}

#endif
