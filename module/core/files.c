// SPDX-License-Identifier: GPL-2.0
/* Each file's identity, name and counters, in pools of a fixed size. */
#include <linux/exportfs.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/vmalloc.h>

#include "core/files.h"
#include "core/path.h"

#define PATH_BYTES_PER_FILE	64
#define MIN_NODES		1024U
#define CODE_SHARE		16	/* one part in this many */

/* Roughly, in bytes. */
u64 trail_files_footprint(unsigned int max_files)
{
	return (u64)max_files * (sizeof(struct trail_file) + PATH_BYTES_PER_FILE + TRAIL_NODE_SIZE);
}

int trail_files_init(struct trail_files *table, unsigned int max_files,
		     const struct trail_owners *owners)
{
	unsigned int number;

	table->owners = owners;
	table->max_files = 1 + max_files + max(max_files / CODE_SHARE, 64U);
	table->bucket_bits = ilog2(table->max_files);
	table->paths_size = table->max_files * PATH_BYTES_PER_FILE + 4 * PAGETRAIL_PATH_SIZE;
	raw_spin_lock_init(&table->lock);

	table->files = vzalloc(table->max_files * sizeof(*table->files));
	table->buckets = vzalloc(sizeof(*table->buckets) << table->bucket_bits);
	table->paths = vzalloc(table->paths_size);
	if (!table->files || !table->buckets || !table->paths)
		return -ENOMEM;

	/* PAGETRAIL_FILE_OTHER is all zeros, with the empty path. */
	for (number = 0; number < TRAIL_NR_NUMBERS; number++)
		raw_spin_lock_init(&table->others[number].lock);
	table->nr_files = 1;
	table->paths_used = 1;
	table->max_data_files = 1 + max_files;
	return trail_node_pool_init(&table->nodes, max(max_files, MIN_NODES));
}

/* Also after a failed init. */
void trail_files_destroy(struct trail_files *table)
{
	trail_node_pool_destroy(&table->nodes);
	vfree(table->paths);
	vfree(table->buckets);
	vfree(table->files);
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
static u32 image_hash(struct inode *inode)
{
	unsigned long magic = inode->i_sb->s_magic;

	if (magic != SQUASHFS_MAGIC && magic != EROFS_SUPER_MAGIC_V1)
		return 0;
	return hash_64(trail_inode_size(inode), 32) ^ inode_get_mtime(inode).tv_sec;
}

static __always_inline void identify(struct inode *inode, u32 owner, struct trail_identity *identity)
{
	struct super_block *sb = inode->i_sb;

	identity->inode = inode->i_ino;
	identity->subvolume = sb->s_magic == BTRFS_SUPER_MAGIC ? btrfs_subvolume(inode) : 0;
	identity->superblock = (unsigned long)sb;
	identity->device = S_ISBLK(inode->i_mode) ? inode->i_rdev : sb->s_dev;
	identity->generation = inode->i_generation;
	identity->image_hash = image_hash(inode);
	identity->number = trail_owner_number(owner);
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
	/* Pairs with publish(). */
	u32 id = previous ? previous->next : smp_load_acquire(bucket_of(table, wanted));

	for (; id; id = table->files[id].next) {
		const struct trail_identity *known = &table->files[id].identity;

		if (known->inode == wanted->inode && known->generation == wanted->generation &&
		    known->device == wanted->device && known->subvolume == wanted->subvolume &&
		    known->superblock == wanted->superblock && known->image_hash == wanted->image_hash)
			return &table->files[id];
	}
	return NULL;
}

static __always_inline struct trail_file *lookup(struct trail_files *table,
						 const struct trail_identity *wanted)
{
	struct trail_file *file = NULL;

	do
		file = next_row(table, wanted, file);
	while (file && file->identity.number != wanted->number);
	return file;
}

/* Goes through the inode's rows, starting with NULL.  Their owners may be gone.  Context: Any. */
struct trail_file *trail_files_next(struct trail_files *table, struct inode *inode,
				    const struct trail_file *previous)
{
	struct trail_identity identity;

	if (previous)
		return next_row(table, &previous->identity, previous);
	identify(inode, 0, &identity);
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
	size_t paths_needed = READ_ONCE(table->paths_used) + PAGETRAIL_PATH_SIZE;
	unsigned int nr_files = READ_ONCE(table->nr_files);

	/* However many owners are dropped, half of each pool is left for the chosen one. */
	if (trail_owners_are_undecided(table->owners))
		return nr_files < table->max_files / 2 && paths_needed <= table->paths_size / 2;
	if (use == TRAIL_FOR_CODE)
		return nr_files < table->max_files && paths_needed <= table->paths_size;
	return nr_files < table->max_data_files &&
	       paths_needed <= table->paths_size - table->paths_size / CODE_SHARE;
}

static void publish(struct trail_files *table, struct trail_file *file, const char *path)
{
	u32 *bucket = bucket_of(table, &file->identity);
	size_t path_size = strlen(path) + 1;

	file->path = table->paths_used;
	memcpy(table->paths + file->path, path, path_size);
	WRITE_ONCE(table->paths_used, file->path + path_size);

	file->id = table->nr_files;
	file->next = *bucket;
	/* Pairs with trail_files_count(); first, so that no event names an invalid id. */
	smp_store_release(&table->nr_files, file->id + 1);
	/* Pairs with next_row(). */
	smp_store_release(bucket, file->id);
}

/* What lets the tool tell whether the file that it finds later is still this one. */
static void note_version(struct trail_file *file, struct inode *inode)
{
	file->size = trail_inode_size(inode);
	file->mtime_ns = (u64)inode_get_mtime(inode).tv_sec * NSEC_PER_SEC +
			 inode_get_mtime(inode).tv_nsec;
}

/* Returns true the first time.  The target may have written the program that it now runs. */
bool trail_file_mark_code(struct trail_file *file, struct inode *inode)
{
	unsigned long flags;

	if (READ_ONCE(file->is_code) || file->id == PAGETRAIL_FILE_OTHER)
		return false;
	raw_spin_lock_irqsave(&file->lock, flags);
	note_version(file, inode);
	WRITE_ONCE(file->is_code, true);
	raw_spin_unlock_irqrestore(&file->lock, flags);
	return true;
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
	u32 flags = filesystem_flags(inode->i_sb);
	const char *path = trail_path_of(inode, scratch, &flags);
	struct trail_identity identity;
	struct trail_file *file;
	unsigned long irq_flags;

	identify(inode, owner, &identity);
	raw_spin_lock_irqsave(&table->lock, irq_flags);
	file = lookup(table, &identity);
	if (!file && has_room(table, use)) {
		file = &table->files[table->nr_files];
		file->identity = identity;
		file->kind = kind_of(inode, path);
		file->owner = owner;
		file->flags = flags;
		file->lost_index = ULONG_MAX;
		note_version(file, inode);
		raw_spin_lock_init(&file->lock);
		publish(table, file, path);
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
		trail_pageset_clear(&table->nodes, &file->loaded);
		file->loaded_pages = 0;
		file->evicted_pages = 0;
		file->past_end_pages = 0;
		file->major_faults = 0;
		file->minor_faults = 0;
		file->fault_wait_ns = 0;
		file->cached_pages = 0;
		atomic_long_set(&file->nr_lost_uses, 0);
		WRITE_ONCE(file->lost_index, ULONG_MAX);
		WRITE_ONCE(file->lost_end, 0);
		if (file->id != PAGETRAIL_FILE_OTHER) {
			file->flags &= ~PAGETRAIL_FILE_UNSEEN_IO;
			file->flags |= filesystem_flags(inode->i_sb);
			note_version(file, inode);
		}
		WRITE_ONCE(file->is_code, false);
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

	identify(inode, owner, &identity);
	file = lookup(table, &identity);
	if (!file && has_room(table, use))
		file = insert(table, inode, owner, use, scratch);
	if (!file)
		file = &table->others[identity.number];
	if (unlikely(READ_ONCE(file->owner) != owner))
		take_over(table, file, inode, owner);
	return file;
}

/* As has_room(), for the pool of page sets. */
void trail_files_set_limits(struct trail_files *table)
{
	WRITE_ONCE(table->nodes.limit,
		   table->nodes.size / (trail_owners_are_undecided(table->owners) ? 2 : 1));
}

unsigned int trail_files_count(struct trail_files *table)
{
	/* Pairs with publish(). */
	return smp_load_acquire(&table->nr_files);
}

const char *trail_files_path(struct trail_files *table, unsigned int id)
{
	return table->paths + table->files[id].path;
}

/* The counters are zero unless they are the chosen owner's. */
void trail_files_describe(struct trail_files *table, unsigned int id,
			  struct pagetrail_file_details *out)
{
	u32 chosen = trail_owners_chosen(table->owners);
	struct trail_file *file = trail_files_row(table, id, trail_owner_number(chosen));

	*out = (struct pagetrail_file_details){
		.file.kind = file->kind,
		.file.major = MAJOR(file->identity.device),
		.file.minor = MINOR(file->identity.device),
		.file.inode = file->identity.inode,
		.file.generation = file->identity.generation,
		.file.subvolume = file->identity.subvolume,
	};
	raw_spin_lock_irq(&file->lock);
	out->file.flags = file->flags;
	out->file.size = file->size;
	out->file.mtime_ns = file->mtime_ns;
	if (file->owner == chosen) {
		out->file.loaded_pages = file->loaded_pages;
		out->file.evicted_pages = file->evicted_pages;
		out->file.cached_pages = file->cached_pages;
		out->file.major_faults = file->major_faults;
		out->file.minor_faults = file->minor_faults;
		out->file.fault_wait_ns = file->fault_wait_ns;
		out->past_end_pages = file->past_end_pages;
		/* Pairs with trail_file_lose_use(). */
		out->lost_uses = atomic_long_read_acquire(&file->nr_lost_uses);
	}
	if (out->lost_uses) {
		out->lost_use_index = READ_ONCE(file->lost_index);
		out->lost_use_pages = READ_ONCE(file->lost_end) - out->lost_use_index;
	}
	raw_spin_unlock_irq(&file->lock);
}

void trail_file_set_flags(struct trail_file *file, u32 flags)
{
	unsigned long irq_flags;

	if ((READ_ONCE(file->flags) & flags) == flags || file->id == PAGETRAIL_FILE_OTHER)
		return;
	raw_spin_lock_irqsave(&file->lock, irq_flags);
	file->flags |= flags;
	raw_spin_unlock_irqrestore(&file->lock, irq_flags);
}

/* A use of some of these pages is missing from the rings.  Context: Any, even under its lock. */
void trail_file_lose_use(struct trail_file *file, pgoff_t index, pgoff_t end)
{
	pgoff_t old;

	do
		old = READ_ONCE(file->lost_index);
	while (index < old && cmpxchg(&file->lost_index, old, index) != old);
	do
		old = READ_ONCE(file->lost_end);
	while (end > old && cmpxchg(&file->lost_end, old, end) != old);
	/* Fully ordered; pairs with trail_files_describe(). */
	atomic_long_inc_return(&file->nr_lost_uses);
}

/* The bits, in @index's word, of the pages from there up to @end. */
static u64 word_mask(pgoff_t index, pgoff_t end)
{
	unsigned int bit = index % TRAIL_WORD_PAGES;

	return GENMASK_ULL(bit + min_t(pgoff_t, end - index, TRAIL_WORD_PAGES - bit) - 1, bit);
}

static pgoff_t next_word(pgoff_t index, pgoff_t end)
{
	return index + min_t(pgoff_t, end - index, TRAIL_WORD_PAGES - index % TRAIL_WORD_PAGES);
}

static __always_inline bool has_loaded_word(struct trail_files *table, struct trail_file *file,
					    pgoff_t index, u64 mask)
{
	u64 *word = trail_pageset_word(&table->nodes, &file->loaded, index, false);

	return word && !(mask & ~*word);
}

static noinline bool has_loaded_words(struct trail_files *table, struct trail_file *file,
				      pgoff_t index, pgoff_t end)
{
	for (; index != end; index = next_word(index, end))
		if (!has_loaded_word(table, file, index, word_mask(index, end)))
			return false;
	return true;
}

bool trail_file_has_loaded(struct trail_files *table, struct trail_file *file, pgoff_t index,
			   pgoff_t end)
{
	if (end - index == 1)
		return has_loaded_word(table, file, index, BIT_ULL(index % TRAIL_WORD_PAGES));
	return has_loaded_words(table, file, index, end);
}

/* The pages all lie in one word.  Returns how many could not be remembered. */
static __always_inline unsigned int load_word(struct trail_files *table, struct trail_file *file,
					      pgoff_t index, unsigned int pages)
{
	u64 *word = trail_pageset_word(&table->nodes, &file->loaded, index, true);
	u64 mask = U64_MAX >> (TRAIL_WORD_PAGES - pages) << index % TRAIL_WORD_PAGES;

	if (!word)
		return pages;
	/* A page that is added twice must have left in between. */
	if (unlikely(*word & mask))
		file->evicted_pages += hweight64(*word & mask);
	*word |= mask;
	return 0;
}

static noinline unsigned int load_words(struct trail_files *table, struct trail_file *file,
					pgoff_t index, pgoff_t end)
{
	unsigned int untracked = 0;

	for (; index != end; index = next_word(index, end))
		untracked += load_word(table, file, index, next_word(index, end) - index);
	return untracked;
}

/* Counts pages as loaded.  Returns how many of them could not be remembered. */
unsigned int trail_file_load(struct trail_files *table, struct trail_file *file, pgoff_t index,
			     unsigned int pages)
{
	file->loaded_pages += pages;
	if (file->id == PAGETRAIL_FILE_OTHER)
		return pages;
	if (pages == 1)
		return load_word(table, file, index, 1);
	return load_words(table, file, index, index + pages);
}

/*
 * Counts as evicted the next run of loaded pages from *@index up to @end, and
 * moves *@index to its start.  Returns its length, or 0 if there is none.
 */
unsigned int trail_file_evict(struct trail_files *table, struct trail_file *file, pgoff_t *index,
			      pgoff_t end)
{
	for (; *index != end; *index = next_word(*index, end)) {
		u64 *word = trail_pageset_word(&table->nodes, &file->loaded, *index, false);
		u64 loaded = word ? *word & word_mask(*index, end) : 0;
		unsigned int first, run = 0;

		if (!loaded)
			continue;
		first = __ffs64(loaded);
		for (loaded >>= first; loaded & 1; loaded >>= 1)
			run++;
		*word &= ~GENMASK_ULL(first + run - 1, first);
		*index = round_down(*index, TRAIL_WORD_PAGES) + first;
		file->evicted_pages += run;
		return run;
	}
	return 0;
}
