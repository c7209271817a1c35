// SPDX-License-Identifier: GPL-2.0
/* The table that gives each file a row, from pools that grow up to a limit. */
#include <linux/exportfs.h>
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/log2.h>
#include <linux/vmalloc.h>

#include "core/files.h"
#include "core/path.h"

#define MIN_NODES		1024U
#define LONGEST_PATH_NODES	DIV_ROUND_UP(PAGETRAIL_PATH_SIZE, TRAIL_PATH_PIECE)
#define CODE_SHARE		16	/* one part in this many */

/* Roughly, in bytes. */
u64 trail_files_footprint(unsigned int max_files)
{
	return (u64)max_files *
	       (sizeof(struct trail_file) + sizeof(struct trail_history) + 2 * TRAIL_NODE_SIZE);
}

static u32 nodes_for_pages(const struct trail_files *table)
{
	return max(table->max_data_files - 1, MIN_NODES);
}

/* Context: Under the table's lock, once probes can run. */
static bool has_memory(struct trail_files *table, enum trail_file_use use)
{
	struct trail_chunk **chunk = &table->chunks[table->nr_files / TRAIL_CHUNK_ROWS];
	size_t histories_size = table->has_histories ? TRAIL_CHUNK_ROWS * sizeof(struct trail_history) : 0;

	if (table->free || *chunk)
		return true;
	*chunk = trail_reserve_take(table->nodes.reserve, sizeof(**chunk) + histories_size, use == TRAIL_FOR_CODE);
	return *chunk;
}

int trail_files_init(struct trail_files *table, unsigned int max_files, bool with_histories,
		     const struct trail_owners *owners, struct trail_reserve *reserve)
{
	unsigned int number;
	int error;

	BUILD_BUG_ON(sizeof(struct trail_initial) > TRAIL_NODE_SIZE);
	table->owners = owners;
	table->max_data_files = 1 + max_files;
	table->max_files = table->max_data_files + max(max_files / CODE_SHARE, 64U);
	table->bucket_bits = ilog2(table->max_files);
	raw_spin_lock_init(&table->lock);

	table->has_histories = with_histories || table->reuses_rows;
	table->chunks = vzalloc(DIV_ROUND_UP(table->max_files, TRAIL_CHUNK_ROWS) * sizeof(*table->chunks));
	table->buckets = vzalloc(sizeof(*table->buckets) << table->bucket_bits);
	if (!table->chunks || !table->buckets)
		return -ENOMEM;

	/* PAGETRAIL_FILE_OTHER has no identity, and the empty path. */
	for (number = 0; number < TRAIL_NR_NUMBERS; number++) {
		raw_spin_lock_init(&table->others[number].lock);
		table->others[number].state = TRAIL_ROW_LIVE;
	}
	table->nr_files = 1;
	table->nr_taken = 1;
	error = trail_nodes_init(&table->nodes,
				 nodes_for_pages(table) / 2 + table->max_files + 4 * LONGEST_PATH_NODES, reserve);
	trail_files_set_limits(table);
	return error ?: has_memory(table, TRAIL_FOR_CODE) ? 0 : -ENOMEM;
}

/* Also after a failed init. */
void trail_files_destroy(struct trail_files *table)
{
	trail_nodes_destroy(&table->nodes);
	vfree(table->buckets);
	vfree(table->chunks);
}

/*
 * Most files need no node for their pages, and one for their path.  Each use may take some
 * of the other's share.  However many owners are dropped, half is left for the chosen one.
 */
void trail_files_set_limits(struct trail_files *table)
{
	unsigned int divisor = trail_owners_are_undecided(table->owners) ? 2 : 1;
	struct trail_nodes *nodes = &table->nodes;
	u32 for_pages = nodes_for_pages(table);

	WRITE_ONCE(nodes->limits[TRAIL_NODE_PAGES], for_pages / divisor);
	WRITE_ONCE(nodes->limits[TRAIL_NODE_PATH], (nodes->size - for_pages / 8) / divisor);
}

/*
 * Snapshots share inode numbers and generations.  Only the file handle tells
 * them apart: 64 bits of inode, 64 of subvolume, 32 of generation.
 */
static noinline u64 btrfs_subvolume(struct inode *inode)
{
	const struct export_operations *operations = inode->i_sb->s_export_op;
	u32 handle[5] = {};
	int words = ARRAY_SIZE(handle);

	if (operations && operations->encode_fh)
		operations->encode_fh(inode, handle, &words, NULL);
	return (u64)handle[3] << 32 | handle[2];
}

/*
 * An image that is mounted after another can get the same device and superblock, and has
 * the same inode numbers and no generations.  But its files never change.
 */
static u64 image_variant(struct inode *inode)
{
	return TRAIL_IMAGE_VARIANT | (hash_64(trail_inode_size(inode), 32) ^ inode_get_mtime(inode).tv_sec);
}

static __always_inline void identify(struct inode *inode, struct trail_identity *identity)
{
	struct super_block *sb = inode->i_sb;

	identity->inode = inode->i_ino;
	identity->variant = 0;
	if (sb->s_magic == BTRFS_SUPER_MAGIC)
		identity->variant = btrfs_subvolume(inode);
	else if (trail_is_image(sb))
		identity->variant = image_variant(inode);
	identity->superblock = (unsigned long)sb;
	identity->device = S_ISBLK(inode->i_mode) ? inode->i_rdev : sb->s_dev;
	identity->generation = inode->i_generation;
}

/* The rows that an inode has for different owners share a bucket. */
static u32 *bucket_of(struct trail_files *table, const struct trail_identity *identity)
{
	u32 key = identity->inode ^ identity->generation ^ identity->device << 12;

	return &table->buckets[hash_32(key, table->bucket_bits)];
}

/* The first row of that inode, whoever's it is, after @previous or from the start. */
static __always_inline struct trail_file *next_row(struct trail_files *table,
						   const struct trail_identity *wanted,
						   const struct trail_file *previous)
{
	const u32 *link = previous ? &previous->next : bucket_of(table, wanted);
	/* Pairs with publish() and trail_files_retire(). */
	u32 id = smp_load_acquire(link);

	while (id) {
		struct trail_file *file = trail_files_at(table, id);
		const struct trail_identity *known = &file->identity;

		if (known->inode == wanted->inode && known->generation == wanted->generation &&
		    known->device == wanted->device && known->variant == wanted->variant &&
		    known->superblock == wanted->superblock)
			return file;
		/* Pairs with the same. */
		id = smp_load_acquire(&file->next);
	}
	return NULL;
}

/* Returns false if it is too late for that. */
static noinline bool revive(struct trail_file *file)
{
	u8 state = cmpxchg(&file->state, TRAIL_ROW_IDLE, TRAIL_ROW_LIVE);

	/* Pairs with publish(), as a cmpxchg() that fails orders nothing. */
	smp_rmb();
	return state == TRAIL_ROW_IDLE || state == TRAIL_ROW_LIVE;
}

static __always_inline struct trail_file *lookup(struct trail_files *table,
						 const struct trail_identity *wanted, u32 owner)
{
	struct trail_file *file = NULL;

	do
		file = next_row(table, wanted, file);
	while (file && file->number != trail_owner_number(owner));
	return !file || likely(READ_ONCE(file->state) == TRAIL_ROW_LIVE) || revive(file) ? file : NULL;
}

bool __trail_files_keep(struct trail_files *table, struct trail_file *file, u64 found_ns)
{
	/* Pairs with publish(). */
	return (smp_load_acquire(&file->state) == TRAIL_ROW_LIVE || revive(file)) &&
	       trail_file_history(table, file)->since_ns <= found_ns;
}

/* Goes through the inode's rows, starting with NULL.  Their owners may be gone.  Context: Any. */
struct trail_file *trail_files_next(struct trail_files *table, struct inode *inode,
				    const struct trail_file *previous)
{
	struct trail_identity identity;

	if (previous)
		return next_row(table, &previous->identity, previous);
	identify(inode, &identity);
	return next_row(table, &identity, NULL);
}

static enum pagetrail_file_kind kind_of(const struct inode *inode, const char *path)
{
	if (S_ISBLK(inode->i_mode))
		return PAGETRAIL_KIND_BLOCK_DEVICE;
	if (!*path)
		return PAGETRAIL_KIND_INTERNAL;
	if (S_ISDIR(inode->i_mode))
		return PAGETRAIL_KIND_DIRECTORY;
	return S_ISLNK(inode->i_mode) ? PAGETRAIL_KIND_SYMLINK : PAGETRAIL_KIND_REGULAR;
}

static bool has_room(const struct trail_files *table, enum trail_file_use use)
{
	u32 for_paths = READ_ONCE(table->nodes.limits[TRAIL_NODE_PATH]);
	u32 nodes_left = trail_nodes_left(&table->nodes, TRAIL_NODE_PATH);
	unsigned int taken = READ_ONCE(table->nr_taken);

	if (trail_owners_are_undecided(table->owners))
		return taken < table->max_files / 2 && nodes_left;
	if (use == TRAIL_FOR_INITIAL)
		return taken < table->max_files / 2 && nodes_left > for_paths / 3;
	if (use == TRAIL_FOR_CODE)
		return taken < table->max_files && nodes_left;
	return taken < table->max_data_files && nodes_left > for_paths / CODE_SHARE;
}

/* A free row has no counters, and a reader may hold its lock. */
static struct trail_file *take_row(struct trail_files *table)
{
	struct trail_file *file = trail_files_at(table, table->free ?: table->nr_files);

	WRITE_ONCE(table->nr_taken, table->nr_taken + 1);
	if (table->free) {
		table->free = file->next;
	} else {
		raw_spin_lock_init(&file->lock);
		file->id = table->nr_files;
	}
	return file;
}

static void publish(struct trail_files *table, struct trail_file *file)
{
	u32 *bucket = bucket_of(table, &file->identity);

	if (table->has_histories)
		*trail_file_history(table, file) = (struct trail_history){ .since_ns = ktime_get_ns() };
	WRITE_ONCE(file->next, *bucket);
	/* Pairs with revive(), __trail_files_keep(), trail_file_is(), is_free() and is_repeated(). */
	smp_store_release(&file->state, TRAIL_ROW_LIVE);
	/* Pairs with trail_files_count(); before the next, so that no event names an invalid id. */
	smp_store_release(&table->nr_files, max(table->nr_files, file->id + 1));
	/* Pairs with next_row(). */
	smp_store_release(bucket, file->id);
}

/* The PAGETRAIL_FILE_* that follow from the filesystem. */
static u32 filesystem_flags(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case MSDOS_SUPER_MAGIC:
	case EXFAT_SUPER_MAGIC:
		return PAGETRAIL_FILE_UNSTABLE_INODE;
	case EXT4_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
	case INCFS_MAGIC_NUMBER:
	case JFFS2_SUPER_MAGIC:
	case RAMFS_MAGIC:
	case TMPFS_MAGIC:	/* has rows only to name code */
	case UBIFS_SUPER_MAGIC:
	case XFS_SUPER_MAGIC:
		return 0;
	default:
		/* Others, such as btrfs and FUSE, write by code of their own. */
		return sb->s_flags & SB_RDONLY ? 0 : PAGETRAIL_FILE_UNSEEN_IO;
	}
}

static noinline struct trail_file *insert(struct trail_files *table, struct inode *inode,
					  u32 owner, enum trail_file_use use, char *scratch)
{
	u32 flags = filesystem_flags(inode->i_sb), first;
	const char *path = trail_path_of(inode, scratch, &flags);
	size_t length = strlen(path);
	struct trail_identity identity;
	struct trail_file *file;
	unsigned long irq_flags;

	identify(inode, &identity);
	raw_spin_lock_irqsave(&table->lock, irq_flags);
	file = lookup(table, &identity, owner);
	if (!file && has_room(table, use) && has_memory(table, use) &&
	    trail_path_keep(&table->nodes, path, length, &first)) {
		file = take_row(table);
		file->identity = identity;
		file->path = first;
		file->path_length = length;
		file->number = trail_owner_number(owner);
		file->kind = kind_of(inode, path);
		WRITE_ONCE(file->owner, owner);
		file->flags = flags;
		file->lost_index = TRAIL_LAST_LOST_PAGE;
		trail_file_note_version(file, inode);
		publish(table, file);
	}
	raw_spin_unlock_irqrestore(&table->lock, irq_flags);
	return file;
}

/* Resets a row's counters for the next owner of its number. */
static noinline void take_over(struct trail_files *table, struct trail_file *file,
			       struct inode *inode, u32 owner)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&file->lock, flags);
	if (file->owner != owner) {
		trail_file_reset(table, file);
		if (file->id != PAGETRAIL_FILE_OTHER) {
			u16 kept = file->flags & ~(PAGETRAIL_FILE_UNSEEN_IO | PAGETRAIL_FILE_UNSEEN_TOUCHES);

			WRITE_ONCE(file->flags, kept | filesystem_flags(inode->i_sb));
			trail_file_note_version(file, inode);
		}
		WRITE_ONCE(file->owner, owner);
	}
	raw_spin_unlock_irqrestore(&file->lock, flags);
}

/**
 * trail_files_get() - find a file, or else name and add it
 * @table: the session's files
 * @inode: which the caller keeps alive
 * @owner: the process's
 * @use: which share of the pools it may take from
 * @scratch: PAGETRAIL_PATH_SIZE bytes
 *
 * Context: As trail_path_of().
 * Return: the file; when the pools are full, the one for all other files.
 */
struct trail_file *trail_files_get(struct trail_files *table, struct inode *inode, u32 owner,
				   enum trail_file_use use, char *scratch)
{
	struct trail_identity identity;
	struct trail_file *file;

	identify(inode, &identity);
	file = lookup(table, &identity, owner);
	if (!file && has_room(table, use))
		file = insert(table, inode, owner, use, scratch);
	if (!file)
		file = &table->others[trail_owner_number(owner)];
	if (unlikely(READ_ONCE(file->owner) != owner))
		take_over(table, file, inode, owner);
	return file;
}

/* Takes an idle row out of its chain, unless a probe has just found it. */
bool trail_files_retire(struct trail_files *table, struct trail_file *file)
{
	u32 *link = bucket_of(table, &file->identity);
	bool retired;

	raw_spin_lock_irq(&table->lock);
	retired = cmpxchg(&file->state, TRAIL_ROW_IDLE, TRAIL_ROW_RETIRED) == TRAIL_ROW_IDLE;
	if (retired) {
		while (*link != file->id)
			link = &trail_files_at(table, *link)->next;
		/* Pairs with next_row(). */
		smp_store_release(link, file->next);
	}
	raw_spin_unlock_irq(&table->lock);
	return retired;
}

/* For a retired row that no probe has any more. */
void trail_files_free(struct trail_files *table, struct trail_file *file)
{
	raw_spin_lock_irq(&file->lock);
	trail_file_reset(table, file);
	trail_path_free(&table->nodes, file->path);
	WRITE_ONCE(file->state, TRAIL_ROW_FREE);
	raw_spin_unlock_irq(&file->lock);

	raw_spin_lock_irq(&table->lock);
	file->next = table->free;
	table->free = file->id;
	WRITE_ONCE(table->nr_taken, table->nr_taken - 1);
	raw_spin_unlock_irq(&table->lock);
}

unsigned int trail_files_count(struct trail_files *table)
{
	/* Pairs with publish(). */
	return smp_load_acquire(&table->nr_files);
}
