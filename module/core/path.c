// SPDX-License-Identifier: GPL-2.0
/*
 * Names an inode without taking a reference.  A probe could not drop one, and
 * one that was kept would break umount and keep deleted files cached.
 */
#include "compat/compat.h"
#include "core/path.h"
#include "uapi/pagetrail.h"

static struct dentry *best_alias(struct inode *inode)
{
	struct dentry *alias, *best = NULL;

	hlist_for_each_entry(alias, &inode->i_dentry, TRAIL_ALIAS_LINK) {
		if (!d_unhashed(alias))
			return alias;
		best = alias;
	}
	return best;
}

/* Puts "/name" before *@start, and returns the parent; NULL if there is no room. */
static struct dentry *prepend_name(struct dentry *dentry, const char *buffer, char **start)
{
	struct dentry *parent = NULL;

	spin_lock(&dentry->d_lock);
	if (dentry->d_name.len < *start - buffer) {
		*start -= dentry->d_name.len;
		memcpy(*start, dentry->d_name.name, dentry->d_name.len);
		*--*start = '/';
		parent = dentry->d_parent;
	}
	spin_unlock(&dentry->d_lock);
	return parent;
}

/* Every step uses up some of the buffer, so renames cannot keep the walk going. */
static bool prepend_path(struct dentry *dentry, const char *buffer, char **start)
{
	while (dentry != dentry->d_sb->s_root) {
		struct dentry *parent = prepend_name(dentry, buffer, start);

		if (!parent || parent == dentry)
			return false;
		dentry = parent;
	}
	if (!**start)
		*--*start = '/';
	return true;
}

/**
 * trail_path_of() - the path from the root of the inode's filesystem
 * @inode: which the caller keeps alive
 * @buffer: PAGETRAIL_PATH_SIZE bytes
 * @flags: gains the PAGETRAIL_FILE_* that describe the name
 *
 * Context: Takes i_lock, so not in the delete probe, nor under a lock of ours.
 * Return: a string that ends where @buffer does; empty if the inode has no name.
 */
const char *trail_path_of(struct inode *inode, char *buffer, u32 *flags)
{
	char *start = buffer + PAGETRAIL_PATH_SIZE - 1;
	struct dentry *alias;

	*start = '\0';
	/* i_lock keeps the alias, and RCU its ancestors. */
	rcu_read_lock();
	spin_lock(&inode->i_lock);
	alias = best_alias(inode);
	if (alias && d_unlinked(alias))
		*flags |= PAGETRAIL_FILE_UNLINKED_NAME;
	if (alias && !prepend_path(alias, buffer, &start))
		*flags |= PAGETRAIL_FILE_PATH_CUT;
	spin_unlock(&inode->i_lock);
	rcu_read_unlock();
	return start;
}

struct piece {
	u32 next;
	char bytes[TRAIL_PATH_PIECE];
};

bool trail_path_keep(struct trail_nodes *nodes, const char *path, size_t length, u32 *first)
{
	u32 *link = first;
	size_t done;

	*first = 0;
	for (done = 0; done < length; done += TRAIL_PATH_PIECE) {
		struct piece *piece;

		*link = trail_node_take(nodes, TRAIL_NODE_PATH);
		if (!*link) {
			trail_path_free(nodes, *first);
			return false;
		}
		piece = trail_node(nodes, *link);
		memcpy(piece->bytes, path + done, min(length - done, TRAIL_PATH_PIECE));
		link = &piece->next;
	}
	return true;
}

void trail_path_copy(const struct trail_nodes *nodes, u32 first, size_t length, char *to)
{
	size_t done;

	for (done = 0; done < length; done += TRAIL_PATH_PIECE) {
		const struct piece *piece = trail_node(nodes, first);

		memcpy(to + done, piece->bytes, min(length - done, TRAIL_PATH_PIECE));
		first = piece->next;
	}
	to[length] = '\0';
}

void trail_path_free(struct trail_nodes *nodes, u32 first)
{
	while (first) {
		const struct piece *piece = trail_node(nodes, first);
		u32 next = piece->next;

		trail_node_give(nodes, TRAIL_NODE_PATH, first);
		first = next;
	}
}
