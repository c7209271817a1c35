/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the code whose part of the heap keeps growing.  docs/heap.md has the rules. */
#ifndef MODEL_LEAKS_H
#define MODEL_LEAKS_H

#include "model/heap.h"

struct leak {
	u32 pid;
	u32 function;		/* the first caller beyond the allocator's wrappers */
	u32 stack;		/* the one through it that holds the most */
	double rate;		/* bytes a second */
	double growth;		/* in the second half of the program's life */
	double peak;
	double live;
	double live_blocks;
	double error;		/* the standard error of @live */
	double allocated;
};

struct leaks {
	VECTOR(struct leak) all;	/* the fastest first */
};

void leaks_find(struct leaks *leaks, const struct heap *heap);
/* Whether @function is of the standard library of C, C++ or Rust, which allocates for its caller. */
bool leaks_is_standard(const struct model *model, u32 function);
/* @stack without its innermost frames that are, by their names, wrappers of the allocator. */
u32 leaks_skip_wrappers(const struct model *model, u32 stack);

#endif
