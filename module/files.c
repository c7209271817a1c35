// SPDX-License-Identifier: GPL-2.0
/* Each file's identity, name and counters, in pools of a fixed size. */
#include <linux/exportfs.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/vmalloc.h>

#include "files.h"
#include "path.h"

#define PATH_BYTES_PER_FILE	64
#define MIN_NODES		1024U
#define CODE_SHARE		16	/* one part in this many */

/* Roughly, in bytes. */
u64 trail_files_footprint(unsigned int max_files)
{
	return (u64)max_files * (sizeof(struct trail_file) + PATH_BYTES_PER_FILE + TRAIL_NODE_SIZE);
}

int trail_files_init(struct trail_files *table, unsigned int max_files, u32 shown)
{
	unsigned int number;
	int error;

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
	error = trail_node_pool_init(&table->nodes, max(max_files, MIN_NODES));
	trail_files_show(table, shown);
	return error;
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

static __always_inline void identify(struct inode *inode, u32 ticket,
				     struct trail_identity *identity)
{
	struct super_block *sb = inode->i_sb;

	identity->inode = inode->i_ino;
	identity->subvolume = sb->s_magic == BTRFS_SUPER_MAGIC ? btrfs_subvolume(inode) : 0;
	identity->superblock = (unsigned long)sb;
	identity->device = S_ISBLK(inode->i_mode) ? inode->i_rdev : sb->s_dev;
	identity->generation = inode->i_generation;
	identity->number = trail_ticket_number(ticket);
}

static u32 *bucket_of(struct trail_files *table, const struct trail_identity *identity)
{
	u32 key = identity->inode ^ identity->generation ^ identity->device << 12;

	return &table->buckets[hash_32(key, table->bucket_bits)];
}

static __always_inline struct trail_file *lookup(struct trail_files *table,
						 const struct trail_identity *wanted)
{
	/* Pairs with publish(). */
	u32 id = smp_load_acquire(bucket_of(table, wanted));

	for (; id; id = table->files[id].next) {
		const struct trail_identity *known = &table->files[id].identity;

		if (known->inode == wanted->inode && known->generation == wanted->generation &&
		    known->device == wanted->device && known->subvolume == wanted->subvolume &&
		    known->superblock == wanted->superblock && known->number == wanted->number)
			return &table->files[id];
	}
	return NULL;
}

/* The row may be that of an earlier holder of @ticket's number.  Context: Any. */
struct trail_file *trail_files_find(struct trail_files *table, struct inode *inode, u32 ticket)
{
	struct trail_identity identity;

	identify(inode, ticket, &identity);
	return lookup(table, &identity);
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

	/* However many candidates lose, half of each pool is left for the target. */
	if (READ_ONCE(table->shown) == TRAIL_NO_TICKET)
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
	/* Pairs with lookup(). */
	smp_store_release(bucket, file->id);
}

/* What lets the tool tell whether the file that it finds later is still this one. */
static void note_version(struct trail_file *file, struct inode *inode)
{
	file->size = trail_inode_size(inode);
	file->mtime_ns = (u64)inode_get_mtime(inode).tv_sec * NSEC_PER_SEC +
			 inode_get_mtime(inode).tv_nsec;
}

/* The target may have written the program that it now runs. */
static void note_first_run(struct trail_file *file, struct inode *inode)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&file->lock, flags);
	note_version(file, inode);
	WRITE_ONCE(file->is_code, true);
	raw_spin_unlock_irqrestore(&file->lock, flags);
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
					  u32 ticket, enum trail_file_use use, char *scratch)
{
	u32 flags = filesystem_flags(inode->i_sb);
	const char *path = trail_path_of(inode, scratch, &flags);
	struct trail_identity identity;
	struct trail_file *file;
	unsigned long irq_flags;

	identify(inode, ticket, &identity);
	raw_spin_lock_irqsave(&table->lock, irq_flags);
	file = lookup(table, &identity);
	if (!file && has_room(table, use)) {
		file = &table->files[table->nr_files];
		file->identity = identity;
		file->kind = kind_of(inode, path);
		file->ticket = ticket;
		file->flags = flags;
		note_version(file, inode);
		raw_spin_lock_init(&file->lock);
		publish(table, file, path);
	}
	raw_spin_unlock_irqrestore(&table->lock, irq_flags);
	return file;
}

/* The row's last holder has lost, and what it counted goes with it. */
static noinline void take_over(struct trail_files *table, struct trail_file *file,
			       struct inode *inode, u32 ticket)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&file->lock, flags);
	if (file->ticket != ticket) {
		trail_pageset_clear(&table->nodes, &file->loaded);
		file->loaded_pages = 0;
		file->evicted_pages = 0;
		file->major_faults = 0;
		file->minor_faults = 0;
		file->fault_wait_ns = 0;
		file->cached_pages = 0;
		if (file->id != PAGETRAIL_FILE_OTHER) {
			file->flags &= ~PAGETRAIL_FILE_UNSEEN_IO;
			file->flags |= filesystem_flags(inode->i_sb);
			note_version(file, inode);
		}
		WRITE_ONCE(file->is_code, false);
		WRITE_ONCE(file->ticket, ticket);
	}
	raw_spin_unlock_irqrestore(&file->lock, flags);
}

/**
 * trail_files_get() - find a file, or else name and add it
 * @table: the session's files
 * @inode: which the caller keeps alive
 * @ticket: the process's
 * @use: which share of the pools it may take from
 * @scratch: PAGETRAIL_PATH_SIZE bytes
 *
 * Context: As trail_path_of().
 * Return: the file; when the pools are full, the one for all other files.
 */
struct trail_file *trail_files_get(struct trail_files *table, struct inode *inode, u32 ticket,
				   enum trail_file_use use, char *scratch)
{
	struct trail_identity identity;
	struct trail_file *file;

	identify(inode, ticket, &identity);
	file = lookup(table, &identity);
	if (!file && has_room(table, use))
		file = insert(table, inode, ticket, use, scratch);
	if (!file)
		file = &table->others[identity.number];
	if (unlikely(READ_ONCE(file->ticket) != ticket))
		take_over(table, file, inode, ticket);
	if (use == TRAIL_FOR_CODE && !READ_ONCE(file->is_code) && file->id != PAGETRAIL_FILE_OTHER)
		note_first_run(file, inode);
	return file;
}

void trail_files_show(struct trail_files *table, u32 ticket)
{
	WRITE_ONCE(table->shown, ticket);
	WRITE_ONCE(table->nodes.limit, table->nodes.size / (ticket == TRAIL_NO_TICKET ? 2 : 1));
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

void trail_files_describe(struct trail_files *table, unsigned int id, struct pagetrail_file *out)
{
	u32 shown = READ_ONCE(table->shown);
	struct trail_file *file = trail_files_row(table, id, trail_ticket_number(shown));

	*out = (struct pagetrail_file){
		.kind = file->kind,
		.major = MAJOR(file->identity.device),
		.minor = MINOR(file->identity.device),
		.inode = file->identity.inode,
		.generation = file->identity.generation,
		.subvolume = file->identity.subvolume,
	};
	raw_spin_lock_irq(&file->lock);
	out->flags = file->flags;
	out->size = file->size;
	out->mtime_ns = file->mtime_ns;
	if (file->ticket == shown) {
		out->loaded_pages = file->loaded_pages;
		out->evicted_pages = file->evicted_pages;
		out->cached_pages = file->cached_pages;
		out->major_faults = file->major_faults;
		out->minor_faults = file->minor_faults;
		out->fault_wait_ns = file->fault_wait_ns;
	}
	raw_spin_unlock_irq(&file->lock);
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
