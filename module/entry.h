/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ENTRY_H
#define TRAIL_ENTRY_H

#include "session.h"
#include "syscalls.h"

/* The most mappings that one probe visits, since interrupts may be off. */
#define TRAIL_MAX_VMAS 4096

/* A thread of the target, inside one of our probes, with preemption off. */
struct trail_entry {
	struct trail_session *session;
	struct trail_cpu *cpu;
	struct trail_process *process;
	struct trail_thread *thread;
	unsigned int epoch;
	enum trail_call call;
	bool has_user_stack;
	bool under_irq_lock;	/* of the kernel's, inside which i_lock may not nest */
	struct trail_entry_key key;
};

bool trail_entry_begin(struct trail_entry *entry, struct trail_session *session);
bool trail_entry_is_in_fault(const struct trail_entry *entry);
bool trail_entry_describe(struct trail_entry *entry, struct pagetrail_event *event,
			  bool with_kernel_stack);
void trail_entry_put(struct trail_entry *entry, struct pagetrail_event *event, u64 stamp);
void trail_entry_put_unresolved(struct trail_entry *entry);

static inline struct trail_file *trail_entry_file(struct trail_entry *entry, struct inode *inode,
						  enum trail_file_use use)
{
	return trail_files_get(&entry->session->files, inode, use, entry->cpu->scratch);
}

bool trail_entry_write(struct trail_entry *entry, struct pagetrail_record *record, size_t size,
		       const struct trail_tail *tail);

#endif
