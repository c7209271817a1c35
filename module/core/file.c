// SPDX-License-Identifier: GPL-2.0
#include "core/file.h"
#include "core/path.h"

/* What lets the tool tell whether the file that it finds later is still this one. */
void trail_file_note_version(struct trail_file *file, struct inode *inode)
{
	file->size = trail_inode_size(inode);
	/* A file that is being written has no version to be sure of. */
	file->mtime_ns = data_race((u64)inode_get_mtime(inode).tv_sec * NSEC_PER_SEC +
				   inode_get_mtime(inode).tv_nsec);
}

/* Returns true the first time.  The target may have written the program that it now runs. */
bool trail_file_mark_code(struct trail_file *file, struct inode *inode)
{
	unsigned long flags;

	if (READ_ONCE(file->is_code) || file->id == PAGETRAIL_FILE_OTHER)
		return false;
	raw_spin_lock_irqsave(&file->lock, flags);
	trail_file_note_version(file, inode);
	WRITE_ONCE(file->is_code, true);
	raw_spin_unlock_irqrestore(&file->lock, flags);
	return true;
}

void trail_file_set_flags(struct trail_file *file, u32 flags)
{
	unsigned long irq_flags;

	if ((READ_ONCE(file->flags) & flags) == flags || file->id == PAGETRAIL_FILE_OTHER)
		return;
	raw_spin_lock_irqsave(&file->lock, irq_flags);
	WRITE_ONCE(file->flags, file->flags | flags);
	raw_spin_unlock_irqrestore(&file->lock, irq_flags);
}

/* A use of some of these pages is missing from the rings.  It may be called under the lock. */
void trail_file_lose_use(struct trail_file *file, u64 index, u64 end)
{
	u32 old;

	index = min_t(u64, index, TRAIL_LAST_LOST_PAGE - 1);
	end = min_t(u64, end, TRAIL_LAST_LOST_PAGE);
	do
		old = READ_ONCE(file->lost_index);
	while (index < old && cmpxchg(&file->lost_index, old, index) != old);
	do
		old = READ_ONCE(file->lost_end);
	while (end > old && cmpxchg(&file->lost_end, old, end) != old);
	/* Fully ordered, unless the count is far from zero; pairs with describe_counters(). */
	atomic_add_unless(&file->nr_lost_uses, 1, INT_MAX);
}

void trail_file_note_reload(struct trail_files *table, struct trail_file *file, pgoff_t index,
			    pgoff_t end)
{
	struct trail_initial *initial = trail_file_initial(table, file);
	unsigned int run;

	for (; (run = trail_pageset_take_run(&table->nodes, &initial->evicted, &index, end)); index += run)
		initial->reloaded_pages += run;
}

void trail_file_reset(struct trail_files *table, struct trail_file *file)
{
	struct trail_initial *initial = trail_file_initial(table, file);

	if (initial) {
		trail_pageset_clear(&table->nodes, &initial->resident);
		trail_pageset_clear(&table->nodes, &initial->evicted);
		trail_node_give(&table->nodes, TRAIL_NODE_PAGES, file->initial);
		file->initial = 0;
	}
	trail_pageset_clear(&table->nodes, &file->loaded);
	WRITE_ONCE(file->loaded_pages, 0);
	file->evicted_pages = 0;
	file->past_end_pages = 0;
	file->major_faults = 0;
	file->minor_faults = 0;
	file->fault_wait_ns = 0;
	file->read_wait_ns = 0;
	trail_file_set_cached(file, 0);
	atomic_set(&file->nr_lost_uses, 0);
	WRITE_ONCE(file->lost_index, TRAIL_LAST_LOST_PAGE);
	WRITE_ONCE(file->lost_end, 0);
	WRITE_ONCE(file->is_code, false);
}

/* Unless it is, all of a row may be read under its lock. */
static bool is_free(const struct trail_file *file)
{
	/* Pairs with publish() in files.c. */
	return smp_load_acquire(&file->state) == TRAIL_ROW_FREE;
}

size_t trail_files_path(struct trail_files *table, unsigned int id, char *buffer)
{
	struct trail_file *file = trail_files_row(table, id, 0);
	unsigned long flags;
	size_t length;

	raw_spin_lock_irqsave(&file->lock, flags);
	length = is_free(file) ? 0 : file->path_length;
	if (buffer)
		trail_path_copy(&table->nodes, length ? file->path : 0, length, buffer);
	raw_spin_unlock_irqrestore(&file->lock, flags);
	return length;
}

static void describe_counters(struct trail_files *table, const struct trail_file *file,
			      struct pagetrail_file_details *out)
{
	const struct trail_initial *initial = trail_file_initial(table, file);

	out->file.loaded_pages = file->loaded_pages;
	out->file.evicted_pages = file->evicted_pages;
	out->file.cached_pages = READ_ONCE(file->cached_pages);
	out->file.major_faults = file->major_faults;
	out->file.minor_faults = file->minor_faults;
	out->file.fault_wait_ns = file->fault_wait_ns;
	out->past_end_pages = file->past_end_pages;
	out->read_wait_ns = file->read_wait_ns;
	if (initial) {
		out->initial_pages = initial->pages;
		out->initial_evicted_pages = initial->evicted_pages;
		out->initial_reloaded_pages = initial->reloaded_pages;
	}
	/* Pairs with trail_file_lose_use(). */
	out->lost_uses = atomic_read_acquire(&file->nr_lost_uses);
	if (out->lost_uses) {
		u32 end = READ_ONCE(file->lost_end);

		out->lost_use_index = READ_ONCE(file->lost_index);
		out->lost_use_pages = (end == TRAIL_LAST_LOST_PAGE ? S64_MAX : end) - out->lost_use_index;
	}
}

static void describe_row(struct trail_files *table, const struct trail_file *file,
			 struct pagetrail_file_details *out)
{
	const struct trail_identity *identity = &file->identity;

	out->file.kind = file->kind;
	out->file.flags = file->flags;
	if (READ_ONCE(file->state) == TRAIL_ROW_RETIRED)
		out->file.flags |= PAGETRAIL_FILE_RETIRED;
	out->file.major = MAJOR(identity->device);
	out->file.minor = MINOR(identity->device);
	out->file.inode = identity->inode;
	out->file.generation = identity->generation;
	out->file.subvolume = identity->variant & TRAIL_IMAGE_VARIANT ? 0 : identity->variant;
	out->file.size = file->size;
	out->file.mtime_ns = file->mtime_ns;
	if (table->has_histories && file->id != PAGETRAIL_FILE_OTHER) {
		const struct trail_history *history = trail_file_history(table, file);

		out->since_ns = history->since_ns;
		out->loader_pid = history->loader_pid;
		memcpy(out->loader_comm, history->loader_comm,
		       strnlen(history->loader_comm, sizeof(out->loader_comm) - 1));
	}
}

/* The counters are zero unless they are the chosen owner's. */
void trail_files_describe(struct trail_files *table, unsigned int id,
			  struct pagetrail_file_details *out)
{
	u32 chosen = trail_owners_chosen(table->owners);
	struct trail_file *file = trail_files_row(table, id, trail_owner_number(chosen));
	unsigned long flags;

	memset(out, 0, sizeof(*out));
	raw_spin_lock_irqsave(&file->lock, flags);
	if (is_free(file)) {
		out->file.flags = PAGETRAIL_FILE_FREE;
	} else {
		describe_row(table, file, out);
		if (file->owner == chosen)
			describe_counters(table, file, out);
	}
	raw_spin_unlock_irqrestore(&file->lock, flags);
}
