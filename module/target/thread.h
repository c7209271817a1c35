/* SPDX-License-Identifier: GPL-2.0 */
/* What is remembered of one of the target's threads from one probe to the next. */
#ifndef TRAIL_THREAD_H
#define TRAIL_THREAD_H

#include "stacks/user_stack.h"

/* The same values mean the same stay in the kernel, if it is one that bumps @count. */
struct trail_call_key {
	unsigned long pc;
	unsigned long sp;
	unsigned long count;
};

enum trail_fault_kind {
	TRAIL_FAULT_UNRESOLVED,
	TRAIL_FAULT_OTHER,
	TRAIL_FAULT_ANON,	/* an other fault that may be sampled */
	TRAIL_FAULT_FILE,
};

/* From the start of a fault to its end.  One that fails has no end, and stays. */
struct trail_fault {
	struct trail_call_key key;
	unsigned long address;
	u64 start_ns;
	struct trail_file *file;
	pgoff_t index;
	unsigned long cached_pages;
	unsigned long anon_rss;
	u16 around_before;
	u16 around_after;
	u8 kind;		/* enum trail_fault_kind */
	bool pending;
	bool from_user;
	bool for_gup;		/* get_user_pages() takes it, and no counter reports it */
	bool populates;		/* it does so because the program asked for the pages */
	bool in_heap;
};

/* The pages that the latest read or write asked for. */
struct trail_access {
	/*
	 * Guards the writes.  The thread holds it only to begin an access, so that
	 * another task cannot report the end of one as the end of the next.
	 */
	raw_spinlock_t lock;
	bool open;		/* its end has not been reported */
	u8 cause;
	unsigned int nr_ends;
	struct trail_call_key key;	/* with trail_io_calls() as its count */
	struct trail_file *file;
	pgoff_t index;
	pgoff_t end;
};

/* A sleep until storage has answered. */
struct trail_wait {
	u64 start_ns;		/* or 0; the waker takes it, and with it the next four */
	struct trail_file *file;
	u32 nr_sleeps;		/* the task's before this one */
	u8 flags;		/* PAGETRAIL_EVENT_* */
	bool described;

	/* The file of an add that is no read's or fault's, until the thread next sleeps. */
	struct trail_file *loading;
	u32 loading_pc;		/* the low bits */
	u32 loading_nr_sleeps;
};

/* Only the thread itself changes this, but for its access and its wait. */
struct trail_thread {
	/* These four change under the tasks' lock. */
	u64 start_time;
	u32 owner;
	pid_t pid;		/* as the session's namespace has them */
	pid_t tid;

	unsigned int nr_probes;	/* that may have changed the rest */
	unsigned int epoch;	/* in which the rings got its name */
	bool first;		/* they never did */
	bool is_spare;		/* it is blank at each probe, and is shared with other threads */
	bool stack_key_valid;
	struct trail_process *process;	/* once it is certain to count; else NULL */
	char comm[TASK_COMM_LEN];
	struct trail_call_key stack_key;	/* when its latest user stack was recorded */
	struct trail_thread_stack stack;
	struct trail_fault fault;
	struct trail_access access;
	struct trail_wait wait;
};

#endif
