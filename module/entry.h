/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_ENTRY_H
#define TRAIL_ENTRY_H

#include "session.h"

/* The most mappings that one probe visits, since interrupts may be off. */
#define TRAIL_MAX_VMAS 4096

bool __trail_entry_begin(struct trail_entry *entry, struct trail_session *session);

/* Returns false, quickly, for a task that is not the target's. */
static inline bool trail_entry_begin(struct trail_entry *entry, struct trail_session *session)
{
	entry->process = NULL;
	return !trail_session_ignores_current(session) && __trail_entry_begin(entry, session);
}

bool trail_entry_lasts(const struct trail_entry *entry);
bool trail_entry_is_in_fault(const struct trail_entry *entry);
bool trail_entry_describe(struct trail_entry *entry, struct pagetrail_event *event,
			  bool with_kernel_stack);
void trail_entry_put(struct trail_entry *entry, struct pagetrail_event *event, u64 stamp);
void trail_entry_put_unresolved(struct trail_entry *entry);

static inline struct trail_file *trail_entry_file(struct trail_entry *entry, struct inode *inode,
						  enum trail_file_use use)
{
	return trail_files_get(&entry->session->files, inode, entry->ticket, use,
			       entry->cpu->scratch);
}

static inline void trail_entry_count(struct trail_entry *entry, enum trail_total total, u64 amount)
{
	trail_events_count(&entry->cpu->events, entry->ticket, total, amount);
}

/* Where the CPU's copy of the latest user stack has the byte from @address. */
static inline void *trail_shadow_of(const struct trail_entry *entry, unsigned long address)
{
	return entry->cpu->user_stack.shadow + (address & (entry->session->stack_size - 1));
}

bool trail_entry_write(struct trail_entry *entry, struct pagetrail_record *record, size_t size,
		       const struct trail_tail *tail);

#endif
