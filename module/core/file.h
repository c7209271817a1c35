/* SPDX-License-Identifier: GPL-2.0 */
/* What is counted in one file's row, and how it is read. */
#ifndef TRAIL_FILE_H
#define TRAIL_FILE_H

#include "core/rows.h"

/* Context: Any, for all of these. */
bool trail_file_mark_code(struct trail_file *file, struct inode *inode);
void trail_file_set_flags(struct trail_file *file, u32 flags);
void trail_file_lose_use(struct trail_file *file, u64 index, u64 end);

void trail_files_describe(struct trail_files *table, unsigned int id,
			  struct pagetrail_file_details *out);
/* @buffer has PAGETRAIL_PATH_SIZE bytes, or is NULL.  Returns the path's length. */
size_t trail_files_path(struct trail_files *table, unsigned int id, char *buffer);

/* These need file->lock. */
void trail_file_note_version(struct trail_file *file, struct inode *inode);
void trail_file_reset(struct trail_files *table, struct trail_file *file);
void trail_file_note_reload(struct trail_files *table, struct trail_file *file, pgoff_t index,
			    pgoff_t end);

/* Counts pages as loaded.  Returns how many of them could not be remembered. */
static __always_inline unsigned int trail_file_load(struct trail_files *table, struct trail_file *file,
						    pgoff_t index, unsigned int pages)
{
	struct trail_added added;

	WRITE_ONCE(file->loaded_pages, file->loaded_pages + pages);
	if (file->id == PAGETRAIL_FILE_OTHER)
		return pages;
	if (unlikely(file->initial))
		trail_file_note_reload(table, file, index, index + pages);
	added = trail_pageset_add(&table->nodes, &file->loaded, index, index + pages);
	/* A page that is added twice must have left in between. */
	if (unlikely(added.present))
		file->evicted_pages += added.present;
	return added.missed;
}

#endif
