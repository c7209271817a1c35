/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_SESSION_H
#define TRAIL_SESSION_H

#include <linux/kref.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "accesses.h"
#include "arming.h"
#include "code_filter.h"
#include "compat/compat.h"
#include "events.h"
#include "faults.h"
#include "files.h"
#include "kernel_stack.h"
#include "syscalls.h"
#include "tasks.h"
#include "user_stack.h"

/* Holds a path, or a piece of a user stack that lies within one page. */
#define TRAIL_SCRATCH_SIZE 4096UL

/* A thread of the target, inside one of our probes, with preemption off. */
struct trail_entry {
	struct trail_session *session;
	struct trail_cpu *cpu;
	struct trail_process *process;
	struct trail_thread *thread;
	u32 ticket;
	unsigned int epoch;
	enum trail_call call;
	bool has_user_stack;
	bool under_irq_lock;	/* of the kernel's, inside which i_lock may not nest */
	struct trail_entry_key key;
};

/* A CPU's latest add.  A readahead makes many more, which differ only in their pages. */
struct trail_run {
	bool open;		/* its stacks are in the ring, and @entry may last */
	pid_t pid;		/* the task's global one */
	const struct inode *inode;	/* never dereferenced */
	struct trail_file *file;
	struct trail_entry entry;
	struct pagetrail_event event;
};

struct trail_cpu {
	struct trail_events events;

	/* Only for probes in task context on this CPU, with preemption off. */
	unsigned int epoch;
	void *scratch;
	struct trail_run run;
	struct trail_thread spare_thread;
	struct trail_user_stack user_stack;
	struct trail_kernel_stacks kernel_stacks;
} ____cacheline_aligned;

/*
 * Locks nest in this order: the kernel's own (the mmap lock, i_lock, the xarray
 * lock), then the candidates', a file's, and a CPU's.  The locks of the two
 * tables are leaves.
 */
struct trail_session {
	struct trail_cpu *cpus;
	u32 stack_size;
	u32 ring_size;
	u32 fault_around_pages;
	u32 anon_interval;
	/* In a session that waits, these two change once, under the candidates' lock. */
	pid_t target_pid;
	u64 start_ns;
	bool from_parameters;
	bool counting;		/* hooks come and go one by one, and this all at once */
	bool stopped;
	/* Bumped when a reader leaves, since the next one knows nothing that it was told. */
	unsigned int epoch;

	struct trail_files files;
	struct trail_bell bell;
	struct kref references;
	struct delayed_work tick;
	u64 next_memory_ns;
	struct trail_faults faults;
	struct trail_accesses accesses;

	/* Guarded by the lock in session.c. */
	const struct file *reader;
	pid_t reader_pid;
	char reader_comm[PAGETRAIL_COMM_SIZE];

	struct trail_arming arming;
	struct trail_tasks tasks;
	struct trail_code_filter code_filter;
};

static inline bool trail_session_is_waiting(const struct trail_session *session)
{
	/* Pairs with trail_candidates_crown(): all else is in place once there is a winner. */
	return smp_load_acquire(&session->arming.candidates.winner) == TRAIL_NO_TICKET;
}

/* All that most other processes pay. */
static inline bool trail_session_ignores_current(const struct trail_session *session)
{
	return !trail_candidates_are_open(&session->arming.candidates) &&
	       trail_tasks_exclude_current(&session->tasks);
}

/* Readers wait here, as they can outlive a session. */
extern wait_queue_head_t trail_readers;

/* @reader is the device's open file, or NULL for the module parameters. */
int trail_session_start(const struct pagetrail_start *start, const struct file *reader);
int trail_session_claim(const struct file *reader);
int trail_session_stop(const struct file *reader);
int trail_session_end(const struct file *reader);
void trail_session_leave(const struct file *reader);

/* Returns a reference to the session, or NULL.  It never sleeps. */
struct trail_session *trail_session_get(void);
void trail_session_put(struct trail_session *session);

void trail_session_describe(struct trail_session *session, struct pagetrail_info *info);
void trail_session_flush(struct trail_session *session, struct pagetrail_status *status);

#endif
