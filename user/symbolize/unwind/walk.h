/* SPDX-License-Identifier: GPL-2.0 */
/* From a copy of a stack to the list of its frames. */
#ifndef SYMBOLIZE_UNWIND_WALK_H
#define SYMBOLIZE_UNWIND_WALK_H

#include "symbolize/unwind/space.h"

/* Why a walk ended at its last frame. */
enum walk_end {
	WALK_COMPLETE,		/* that is the thread's entry point */
	WALK_CLIPPED,		/* the rest of the stack was not copied */
	WALK_PAGED_OUT,
	WALK_OTHER_STACK,	/* the caller is on another stack */
	WALK_GO_SWITCH,		/* the same, or it was interrupted, in Go's runtime */
	WALK_NO_TABLES,
	WALK_NO_BINARY,
	WALK_GENERATED_CODE,
	WALK_UNLISTED_JAVA,	/* JIT code that we did not see in ART's list */
	WALK_UNMAPPED,		/* the next address is in no known mapping */
	WALK_BAD_TABLES,	/* what they yield is no frame */
	WALK_SHORT_CHAIN,	/* whoever walked the stack stopped there */
};

struct walk_frame {
	struct object *object;
	u32 site;
};

/* A zeroed one is ready, and one can serve many walks. */
struct walk {
	VECTOR(struct walk_frame) frames;	/* innermost first; maybe none */
	enum walk_end end;
	u64 consulted;		/* a bit for each register that could have changed the result */
};

void walk_stack(struct walk *walk, const struct stack_copy *stack, const struct space *space);
void walk_deinit(struct walk *walk);

#endif
