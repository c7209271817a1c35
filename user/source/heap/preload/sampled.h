/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses of the sampled blocks that are live.  Nothing here takes a lock. */
#ifndef SOURCE_HEAP_PRELOAD_SAMPLED_H
#define SOURCE_HEAP_PRELOAD_SAMPLED_H

#include "base/types.h"

/* These two return false if there is no memory. */
bool sampled_init(u32 interval);
bool sampled_add(uintptr_t address);
/* Returns whether it was there.  @address is not 0. */
bool sampled_remove(uintptr_t address);
/* Only while there is one thread. */
void sampled_deinit(void);

#endif
