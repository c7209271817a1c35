/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_PATH_H
#define TRAIL_PATH_H

#include <linux/fs.h>

#include "core/nodes.h"

/* A path is kept in a list of nodes, each with this many of its bytes. */
#define TRAIL_PATH_PIECE (TRAIL_NODE_SIZE - sizeof(u32))

const char *trail_path_of(struct inode *inode, char *buffer, u32 *flags);

/* Sets *@first to the list, which for an empty path is 0.  Returns false if there is no room. */
bool trail_path_keep(struct trail_nodes *nodes, const char *path, size_t length, u32 *first);
/* Writes @length bytes, and a NUL. */
void trail_path_copy(const struct trail_nodes *nodes, u32 first, size_t length, char *to);
void trail_path_free(struct trail_nodes *nodes, u32 first);

#endif
