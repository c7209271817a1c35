/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a ring that another process writes, and may damage at any moment.  Each
 * message is copied, and only the copy is checked and used.
 */
#ifndef SOURCE_HEAP_RING_H
#define SOURCE_HEAP_RING_H

#include "source/heap/preload/shared.h"

/* Set the first two, and zero the rest. */
struct ring_reader {
	struct heap_ring *shared;
	u32 size;		/* of its data: a power of two */

	u32 tail;
	u32 head;		/* where this round of reading ends */
	bool damaged;		/* for good */
};

/* Allocates the empty file, and maps it.  Prints nothing: it sets errno. */
int ring_map(struct ring_reader *ring, int fd, u32 size);
void ring_unmap(struct ring_reader *ring);

/* Starts a round of what has been reserved so far.  Returns whether there is any. */
bool ring_begin(struct ring_reader *ring);
/*
 * Returns the round's next message, for the caller to free, or NULL.  Only the next
 * call tells the writer that it was dealt with.  With @skip_unfinished, it does not
 * stop at a message that is still being written.
 */
struct heap_message *ring_next(struct ring_reader *ring, bool skip_unfinished);
/* A copy of the fields before the data. */
struct heap_ring ring_header(struct ring_reader *ring);

#endif
