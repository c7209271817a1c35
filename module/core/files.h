/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_FILES_H
#define TRAIL_FILES_H

#include <linux/fs.h>
#include <linux/spinlock.h>

#include "compat/compat.h"
#include "core/owners.h"
#include "core/pageset.h"
#include "uapi/pagetrail.h"

/* Outlasts the inode, which may be evicted and read in again at another address. */
struct trail_identity {
	u64 inode;
	u64 subvolume;
	unsigned long superblock;	/* device numbers are reused; never dereferenced */
	dev_t device;
	u32 generation;
	u32 image_hash;
	u32 number;			/* the owner's, as each has a row of its own */
};

struct trail_file {
	/* Constant once the file is published. */
	struct trail_identity identity;
	u32 id;
	u32 next;		/* in its hash chain */
	u32 path;		/* offset into the pool */
	u16 kind;

	/* Guards the rest.  It is held while an event is written, to keep them in order. */
	raw_spinlock_t lock;
	u32 owner;		/* whose counters these are */
	u32 flags;
	bool is_code;
	u64 size;
	s64 mtime_ns;
	struct trail_pageset loaded;
	u64 loaded_pages;
	u64 evicted_pages;
	u64 past_end_pages;
	u64 major_faults;
	u64 minor_faults;
	u64 fault_wait_ns;
	unsigned long cached_pages;

	/* These change with no lock.  The range only grows, and means nothing with no lost use. */
	atomic_long_t nr_lost_uses;
	pgoff_t lost_index;
	pgoff_t lost_end;
};

/* Files are only ever added, so looking one up takes no lock. */
struct trail_files {
	const struct trail_owners *owners;
	struct trail_file *files;
	u32 *buckets;
	char *paths;
	unsigned int max_files;
	unsigned int max_data_files;
	unsigned int bucket_bits;
	size_t paths_size;
	struct trail_node_pool nodes;
	struct trail_file others[TRAIL_NR_NUMBERS];	/* PAGETRAIL_FILE_OTHER, for each number */

	raw_spinlock_t lock;	/* serialises adding */
	unsigned int nr_files;
	size_t paths_used;
};

/* Part of each pool is kept for code, without whose names no stack unwinds. */
enum trail_file_use {
	TRAIL_FOR_DATA,
	TRAIL_FOR_CODE,
};

/*
 * On 32-bit SMP, i_size_read() waits for a writer who can be waiting, in an
 * interrupt, for the xarray lock.  Under that lock or ours, a torn value is
 * better: nothing that is counted depends on it.
 */
static inline loff_t trail_inode_size(const struct inode *inode)
{
	return inode->i_size;
}

/* Whether its pages cache storage, as opposed to being the memory itself. */
static inline bool trail_inode_is_cached(const struct inode *inode)
{
	const struct super_block *sb = inode->i_sb;

	if (S_ISBLK(inode->i_mode))
		return true;
	return !S_ISCHR(inode->i_mode) && !(sb->s_flags & SB_NOUSER) &&
	       sb->s_magic != TMPFS_MAGIC && sb->s_magic != HUGETLBFS_MAGIC;
}

/* The row of file @id, for the owner with that @number. */
static inline struct trail_file *trail_files_row(struct trail_files *table, u32 id, u32 number)
{
	return id == PAGETRAIL_FILE_OTHER ? &table->others[number] : &table->files[id];
}

u64 trail_files_footprint(unsigned int max_files);
int trail_files_init(struct trail_files *table, unsigned int max_files,
		     const struct trail_owners *owners);
void trail_files_destroy(struct trail_files *table);
void trail_files_set_limits(struct trail_files *table);

struct trail_file *trail_files_next(struct trail_files *table, struct inode *inode,
				    const struct trail_file *previous);
struct trail_file *trail_files_get(struct trail_files *table, struct inode *inode, u32 owner,
				   enum trail_file_use use, char *scratch);

unsigned int trail_files_count(struct trail_files *table);
const char *trail_files_path(struct trail_files *table, unsigned int id);
void trail_files_describe(struct trail_files *table, unsigned int id,
			  struct pagetrail_file_details *out);

bool trail_file_mark_code(struct trail_file *file, struct inode *inode);
void trail_file_set_flags(struct trail_file *file, u32 flags);
void trail_file_lose_use(struct trail_file *file, pgoff_t index, pgoff_t end);

/* These need file->lock. */
bool trail_file_has_loaded(struct trail_files *table, struct trail_file *file, pgoff_t index,
			   pgoff_t end);
unsigned int trail_file_load(struct trail_files *table, struct trail_file *file, pgoff_t index,
			     unsigned int pages);
unsigned int trail_file_evict(struct trail_files *table, struct trail_file *file, pgoff_t *index,
			      pgoff_t end);

#endif
