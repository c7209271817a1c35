/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers libraries, frames and stacks, and writes the record of each new one. */
#ifndef SYMBOLIZE_TREE_H
#define SYMBOLIZE_TREE_H

#include "base/index.h"
#include "recording/writer.h"

/* Zeroed but for @writer, which keeps any error to itself, it is empty. */
struct tree {
	struct writer *writer;
	u64 time_ns;		/* for the records */

	struct index libraries;
	struct index frames;
	struct index stacks;
	struct buffer key;
};

u32 tree_library(struct tree *tree, const char *path, struct bytes build_id);
u32 tree_frame(struct tree *tree, const struct record_frame *frame);
u32 tree_stack(struct tree *tree, u32 parent, u32 frame);
/* The stack of one frame that is no code. */
u32 tree_root(struct tree *tree, enum frame_kind kind, const char *name, const char *reason);
void tree_deinit(struct tree *tree);

#endif
