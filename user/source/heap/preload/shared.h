/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the preloaded library and the recorder share.  The layouts are the same
 * for 32 and 64 bits.  Both are built together, so nothing here has a version.
 *
 * The library finds the session file in its own folder.  At its first sample, a
 * process creates an empty file there, and the recorder makes a ring of it.  A
 * process locks each file that it maps: flock() lasts as long as the mapping, so
 * the recorder learns of an exit or an exec, and the process keeps no descriptor.
 */
#ifndef SOURCE_HEAP_PRELOAD_SHARED_H
#define SOURCE_HEAP_PRELOAD_SHARED_H

#include "base/types.h"

#define HEAP_SESSION_NAME	"session"
#define HEAP_RING_PREFIX	"ring-"		/* then the pid in hexadecimal, "-", anything */
#define HEAP_LIBRARY_PREFIX	"heap"		/* then "32.so" or "64.so" */
/* A ring's file gets this mode once it is locked. */
#define HEAP_RING_MODE		0700

#define HEAP_MAX_INTERVAL	(64U << 20)
#define HEAP_MAX_REGISTERS	33
#define HEAP_STACK_ALIGNMENT	256

/* Only the recorder writes it. */
struct heap_session {
	u32 ended;		/* also a futex, on which the recorder waits to be woken */
	u32 only_pid;		/* or 0 */
	u32 interval;		/* the mean number of bytes between samples; 1 takes all */
	u32 ring_size;		/* of the data: a power of two */
	u32 stack_size;		/* the most to copy */
};

/* The program has a malloc() of its own, or it only takes the address of the library's. */
#define HEAP_RING_OTHER_MALLOC	(1U << 0)
/* An allocator such as jemalloc serves C++'s new, and does not call malloc() for that. */
#define HEAP_RING_OTHER_NEW	(1U << 1)

/*
 * Threads reserve room by moving @head, and the recorder zeroes what it has read
 * before it moves @tail.  Both count bytes, and wrap around.
 */
struct heap_ring {
	u32 head;
	u32 abi;		/* enum abi */
	u32 flags;
	u32 lost_allocations;
	u32 lost_frees;
	u32 padding1[11];
	u32 tail;
	u32 padding2[15];
	u8 data[];
};

enum heap_message_type {
	MESSAGE_SKIP,		/* only @size and @type mean anything */
	MESSAGE_FREE,		/* of a sampled block */
	MESSAGE_UNMAP,		/* of any range */
	MESSAGE_SYNC,		/* code is about to be unmapped, or has been; the sender waits */
	/* Each of these is a struct heap_sample. */
	MESSAGE_ALLOCATE,
	MESSAGE_MAP,		/* every one is sent */
	MESSAGE_FAIL,
	NR_MESSAGE_TYPES
};

#define MESSAGE_BUSY	1U

/* Its size is a multiple of this structure's, and it never wraps around the ring's end. */
struct heap_message {
	u32 size;		/* 0 or with MESSAGE_BUSY until the rest is written */
	u32 type;
	u64 time_ns;
	u64 address;
	u64 bytes;
};

/* The thread as it will be when the call returns. */
struct heap_sample {
	struct heap_message message;
	u32 tid;
	u32 clipped;
	u32 stack_size;
	u32 padding[5];
	char name[16];
	u64 stack_base;
	u64 registers[HEAP_MAX_REGISTERS];	/* as enum abi orders them; only the preserved */
	u8 stack[];
};

_Static_assert(sizeof(struct heap_sample) % sizeof(struct heap_message) == 0, "see heap_message");

#endif
