/* SPDX-License-Identifier: GPL-2.0 */
/* From a name that the user gave to a model, finishing the recording if need be. */
#ifndef COMMANDS_INPUT_H
#define COMMANDS_INPUT_H

#include "model/model.h"
#include "symbolize/finish.h"

struct input_options {
	struct finish_options finishing;
	struct frame_options frames;
	const char *inode_file;		/* or NULL */
	const char *event;		/* likewise */
};

/* Also takes a capture of perf's or simpleperf's. */
int input_load(struct model *model, const char *path, const struct input_options *options,
	       const struct model_options *needs);

#endif
