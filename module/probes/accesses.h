/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ACCESSES_H
#define TRAIL_ACCESSES_H

#include "probes/context.h"

#define TRAIL_HAS_KPROBES (IS_ENABLED(CONFIG_TRACEPOINTS) && IS_ENABLED(CONFIG_KPROBES))

void trail_access_read(struct trail_context *context, struct kiocb *request, struct iov_iter *to);
void trail_access_splice(struct trail_context *context, struct file *file, loff_t position,
			 struct pipe_inode_info *pipe, size_t size);
void trail_access_write(struct trail_context *context, struct file *file, loff_t position,
			size_t size);

#if TRAIL_HAS_KPROBES

/* Reports the reads and writes that have returned.  Context: A task, with interrupts on. */
void trail_accesses_poll(struct trail_probes *probes);
/* The same for the current thread, which is exiting. */
void trail_access_exit(struct trail_context *context);

#else

static inline void trail_accesses_poll(struct trail_probes *probes) {}
static inline void trail_access_exit(struct trail_context *context) {}

#endif
#endif
