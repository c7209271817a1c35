/* SPDX-License-Identifier: GPL-2.0 */
/* The gist of a stack, short enough to read: a few user functions, the innermost first. */
#ifndef REPORT_CALL_PATH_H
#define REPORT_CALL_PATH_H

#include "model/model.h"

#define MAX_PATH_STEPS 9

/* A function, or a run of frames with no symbol, which nobody could tell apart. */
struct path_step {
	u32 function;		/* NO_ID for such a run */
	u32 library;
	u32 is_before_gap;	/* some of its callers are left out */
};

/* It has no padding, so that it can be the key of an index. */
struct call_path {
	u32 nr_steps;
	struct path_step steps[MAX_PATH_STEPS];
};

struct call_path call_path_find(const struct model *model, u32 stack);

#endif
