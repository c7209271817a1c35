/* SPDX-License-Identifier: GPL-2.0 */
/* Which allocations are sampled, and what a sample holds. */
#ifndef SOURCE_HEAP_PRELOAD_SAMPLE_H
#define SOURCE_HEAP_PRELOAD_SAMPLE_H

#include "source/heap/preload/shared.h"

void sample_seed(void);
/*
 * How many bytes later the next sample is: from 1 to less than 2^31.  Distances
 * are exponential, so a block's chance, 1 - exp(-size / interval), does not depend
 * on the blocks before it.
 */
u32 sample_distance(u32 interval);
/* Sends it with a copy of the stack.  Returns false if it was lost. */
bool sample_send(const struct heap_session *session, enum heap_message_type type, uintptr_t address,
		 u64 bytes, const uintptr_t *registers);

#endif
