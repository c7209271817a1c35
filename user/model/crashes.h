/* SPDX-License-Identifier: GPL-2.0 */
/* Tells from a process's signals and its exit how it died, and where. */
#ifndef MODEL_CRASHES_H
#define MODEL_CRASHES_H

#include "model/tables.h"

struct signalled_process {
	struct model_memory memory;	/* for its next signal */
	struct model_crash handled;	/* its latest fault that went to a handler */
	u32 death;			/* its place in model.crashes plus one, while it is dying */
	bool death_in_fault;		/* an OOM kill has the stack of a thread that needed memory */
	u64 dying_until_ns;
};

struct crashes {
	struct tables *tables;
	struct index pids;
	VECTOR(struct signalled_process) processes;
	VECTOR(struct model_crash) handled;	/* the same for each of the model's threads */
};

void crashes_put_memory(struct crashes *crashes, u32 pid, struct model_memory memory);
/* These take translated events. */
void crashes_put_signal(struct crashes *crashes, const struct record *signal);
void crashes_put_exit(struct crashes *crashes, const struct record *exit);
void crashes_deinit(struct crashes *crashes);

#endif
