/* SPDX-License-Identifier: GPL-2.0 */
/* Finds an inode's row, or gives it one. */
#ifndef TRAIL_FILES_H
#define TRAIL_FILES_H

#include "core/file.h"

/* Which share of the pools a new row may come from. */
enum trail_file_use {
	TRAIL_FOR_DATA,
	TRAIL_FOR_CODE,		/* all, as no stack unwinds without its name */
	TRAIL_FOR_INITIAL,	/* half, to leave room for what is loaded */
};

/* Whether trail_files_get() would return @file.  It errs only by saying no.  Context: A probe. */
static inline bool trail_file_is(const struct trail_file *file, const struct inode *inode, u32 owner)
{
	const struct trail_identity *known = &file->identity;

	/* Pairs with publish(). */
	return smp_load_acquire(&file->state) == TRAIL_ROW_LIVE && known->inode == inode->i_ino &&
	       known->superblock == (unsigned long)inode->i_sb && known->device == inode->i_sb->s_dev &&
	       known->generation == inode->i_generation && !known->variant &&
	       !trail_is_image(inode->i_sb) && READ_ONCE(file->owner) == owner;
}

u64 trail_files_footprint(unsigned int max_files);
/* Set @reuses_rows first.  With that, a table always has histories. */
int trail_files_init(struct trail_files *table, unsigned int max_files, bool with_histories,
		     const struct trail_owners *owners, struct trail_reserve *reserve);
void trail_files_destroy(struct trail_files *table);
void trail_files_set_limits(struct trail_files *table);

struct trail_file *trail_files_next(struct trail_files *table, struct inode *inode,
				    const struct trail_file *previous);
struct trail_file *trail_files_get(struct trail_files *table, struct inode *inode, u32 owner,
				   enum trail_file_use use, char *scratch);
bool __trail_files_keep(struct trail_files *table, struct trail_file *file, u64 found_ns);

/*
 * For a row that an earlier probe found, at @found_ns or before.  Returns whether it is still
 * that file's; it then stays so until preemption is on.  Context: Any.
 */
static inline bool trail_files_keep(struct trail_files *table, struct trail_file *file, u64 found_ns)
{
	return likely(!table->reuses_rows) || __trail_files_keep(table, file, found_ns);
}

/* For core/reuse.c. */
bool trail_files_retire(struct trail_files *table, struct trail_file *file);
void trail_files_free(struct trail_files *table, struct trail_file *file);

unsigned int trail_files_count(struct trail_files *table);

#endif
