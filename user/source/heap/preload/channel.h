/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The process's side of its ring.  Nothing here takes a lock or calls malloc(), and
 * a wait ends when the recorder has not moved for a second.  All may change errno.
 */
#ifndef SOURCE_HEAP_PRELOAD_CHANNEL_H
#define SOURCE_HEAP_PRELOAD_CHANNEL_H

#include "source/heap/preload/shared.h"

/* Returns the session whose file is in @folder, or NULL.  The text must last. */
const struct heap_session *channel_join(const char *folder, u32 ring_flags);
/* The child of a fork gets a ring of its own, when it needs one. */
void channel_after_fork(void);
/* Returns whether the process has a ring, which it makes if need be. */
bool channel_open(void);

/* Returns NULL if there is no ring, or no room in it.  The latter counts as a loss. */
struct heap_message *channel_reserve(enum heap_message_type type, u32 size);
void channel_commit(struct heap_message *message);
void channel_lose_allocation(void);
/* Waits until the recorder has dealt with all samples, while their code is still mapped. */
void channel_sync(void);

#endif
