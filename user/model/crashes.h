/* SPDX-License-Identifier: GPL-2.0 */
/* Tells from the signals that a process took whether a fault killed it, and which. */
#ifndef MODEL_CRASHES_H
#define MODEL_CRASHES_H

#include "model/model.h"

struct builder;

struct signalled_process {
	struct model_memory memory;	/* for its next signal */
	struct model_crash handled;	/* its latest fault that went to a handler */
	u64 dying_until_ns;
};

struct crashes {
	struct index pids;
	VECTOR(struct signalled_process) processes;
	VECTOR(struct model_crash) handled;	/* the same for each of the model's threads */
};

void crashes_put_memory(struct builder *builder, const struct record *record);
/* Takes an event whose time and stack are the model's. */
void crashes_put_signal(struct builder *builder, const struct record *signal);
void crashes_deinit(struct crashes *crashes);

#endif
