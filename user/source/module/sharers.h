/* SPDX-License-Identifier: GPL-2.0 */
/* The other processes that map the target's files, and so may have loaded them first. */
#ifndef SOURCE_MODULE_SHARERS_H
#define SOURCE_MODULE_SHARERS_H

#include "source/module/counters.h"

struct sharers {
	VECTOR(u8) excluded;	/* a bit for each of the target's pids */
	u32 latest;		/* that was excluded */
};

void sharers_exclude(struct sharers *sharers, u32 pid);
/* Reads the maps of every process, so only for when capture is over. */
int sharers_record(const struct sharers *sharers, const struct counters *counters);
void sharers_deinit(struct sharers *sharers);

#endif
