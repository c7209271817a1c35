/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_SESSION_H
#define TRAIL_SESSION_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "core/reuse.h"
#include "probes/context.h"

/*
 * Locks nest in this order: the kernel's own (the mmap lock, i_lock, the xarray
 * lock, the scheduler's), then the candidates', the table of tasks' or the code's, a thread's access's,
 * a file's, and a CPU's.  The lock of the nodes nests in a file's, or in the table of files',
 * and the reserve's in any.
 */
struct trail_session {
	struct trail_probes probes;
	bool from_parameters;
	bool stopped;
	struct kref references;
	struct delayed_work tick;
	struct work_struct upkeep;	/* what the tick finds to do that takes long */
	struct work_struct worker;	/* what probes leave to a task */
	u64 next_memory_ns;

	struct mutex reuse_mutex;	/* also keeps a reader from coming while rows are released */
	struct trail_reuse reuse;

	/* Guarded by the lock in session.c. */
	const struct file *reader;
	pid_t reader_pid;
	char reader_comm[PAGETRAIL_COMM_SIZE];

	struct trail_store store;
	struct trail_stacks stacks;
	struct trail_target target;
};

/* Readers wait here, as they can outlive a session. */
extern wait_queue_head_t trail_readers;

/* @reader is the device's open file, or NULL for the module parameters. */
int trail_session_start(const struct pagetrail_start *start, const struct file *reader);
int trail_session_claim(const struct file *reader);
int trail_session_note_cached(const struct file *reader);
int trail_session_release(const struct file *reader);
int trail_session_stop(const struct file *reader);
int trail_session_end(const struct file *reader);
void trail_session_leave(const struct file *reader);

/* Returns a reference to the session, or NULL.  It never sleeps. */
struct trail_session *trail_session_get(void);
void trail_session_put(struct trail_session *session);

/* What INFO and STATUS answer, into zeroed structures.  For the first, @session may be NULL. */
void trail_session_describe(struct trail_session *session, struct pagetrail_info *info);
void trail_session_status(struct trail_session *session, struct pagetrail_status *status);

#endif
