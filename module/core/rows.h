/* SPDX-License-Identifier: GPL-2.0 */
/* The table of files, and one file's row in it. */
#ifndef TRAIL_ROWS_H
#define TRAIL_ROWS_H

#include <linux/fs.h>
#include <linux/spinlock.h>

#include "compat/compat.h"
#include "core/owners.h"
#include "core/pageset.h"
#include "uapi/pagetrail.h"

/* Set in a variant that is not a btrfs subvolume. */
#define TRAIL_IMAGE_VARIANT BIT_ULL(63)

/* Outlasts the inode, which may be evicted and read in again at another address. */
struct trail_identity {
	u64 inode;
	u64 variant;			/* tells apart the files that share the rest */
	unsigned long superblock;	/* device numbers are reused; never dereferenced */
	dev_t device;
	u32 generation;
};

/* core/reuse.c explains them.  In a table that reuses no rows, all are LIVE. */
enum trail_row_state {
	TRAIL_ROW_FREE,
	TRAIL_ROW_LIVE,
	TRAIL_ROW_IDLE,
	TRAIL_ROW_RETIRED,
};

/* A lost use that reaches this page may reach all that follow. */
#define TRAIL_LAST_LOST_PAGE U32_MAX

struct trail_file {
	/* Constant while the row is in its hash chain. */
	struct trail_identity identity;
	u32 id;
	u32 path;		/* a node */
	u16 path_length;
	u8 number;		/* the owner's, as each has a row of its own */
	u8 kind;

	u32 next;		/* in its hash chain or among the free rows, under the table's lock */
	u8 state;		/* enum trail_row_state */

	/* The lock guards the rest.  It is held while an event is written, to keep them in order. */
	bool is_code;
	u16 flags;
	raw_spinlock_t lock;
	u32 owner;		/* whose counters these are */
	u32 initial;		/* a node with a struct trail_initial, or 0 */
	u64 size;
	s64 mtime_ns;
	struct trail_pageset loaded;
	u64 loaded_pages;
	u64 evicted_pages;
	u64 past_end_pages;
	u64 major_faults;
	u64 minor_faults;
	u64 fault_wait_ns;
	u64 read_wait_ns;

	/* These change with no lock.  The range only grows, and means nothing with no lost use. */
	u32 cached_pages;
	atomic_t nr_lost_uses;
	u32 lost_index;
	u32 lost_end;
};

/* The pages that a file had in the cache when the target was attached to. */
struct trail_initial {
	struct trail_pageset resident;
	struct trail_pageset evicted;	/* and not loaded again */
	u32 pages;
	u32 evicted_pages;
	u32 reloaded_pages;
};

/* What only some sessions keep of a row, under its lock. */
struct trail_history {
	u64 since_ns;		/* when the row became this file's */
	pid_t loader_pid;
	char loader_comm[PAGETRAIL_COMM_SIZE];
};

#define TRAIL_CHUNK_ROWS 16

struct trail_chunk {
	struct trail_file rows[TRAIL_CHUNK_ROWS];
	struct trail_history histories[];	/* as many, if the table has them */
};

/* Looking a file up takes no lock. */
struct trail_files {
	const struct trail_owners *owners;
	struct trail_chunk **chunks;	/* each is there before its first row is published */
	u32 *buckets;
	unsigned int max_files;
	unsigned int max_data_files;
	unsigned int bucket_bits;
	bool reuses_rows;
	bool has_histories;
	struct trail_nodes nodes;
	struct trail_file others[TRAIL_NR_NUMBERS];	/* PAGETRAIL_FILE_OTHER, for each number */

	raw_spinlock_t lock;	/* for changes to the chains, and to the rest */
	unsigned int nr_files;	/* the rows above have never been taken */
	unsigned int nr_taken;
	u32 free;
};

static inline loff_t trail_inode_size(const struct inode *inode)
{
	/*
	 * On 32-bit SMP, i_size_read() waits for a writer who can be waiting, in an
	 * interrupt, for the xarray lock.  Under that lock or ours, a torn value is
	 * better: nothing that is counted depends on it.
	 */
	return data_race(inode->i_size);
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

static inline struct trail_file *trail_files_at(const struct trail_files *table, u32 id)
{
	return &table->chunks[id / TRAIL_CHUNK_ROWS]->rows[id % TRAIL_CHUNK_ROWS];
}

static inline struct trail_history *trail_file_history(const struct trail_files *table,
						       const struct trail_file *file)
{
	return &table->chunks[file->id / TRAIL_CHUNK_ROWS]->histories[file->id % TRAIL_CHUNK_ROWS];
}

/* The row of file @id, for the owner with that @number. */
static inline struct trail_file *trail_files_row(struct trail_files *table, u32 id, u32 number)
{
	return id == PAGETRAIL_FILE_OTHER ? &table->others[number] : trail_files_at(table, id);
}

static inline bool trail_is_image(const struct super_block *sb)
{
	return sb->s_magic == SQUASHFS_MAGIC || sb->s_magic == EROFS_SUPER_MAGIC_V1;
}

/* Needs file->lock.  Returns NULL if it has no such pages. */
static inline struct trail_initial *trail_file_initial(const struct trail_files *table,
						       const struct trail_file *file)
{
	return file->initial ? trail_node(&table->nodes, file->initial) : NULL;
}

static inline void trail_file_set_cached(struct trail_file *file, unsigned long pages)
{
	WRITE_ONCE(file->cached_pages, min_t(unsigned long, pages, U32_MAX));
}

#endif
