// SPDX-License-Identifier: GPL-2.0
/* Accessors replaced i_mtime in 6.7. */
#include <linux/fs.h>

long long probe(struct inode *inode);
long long probe(struct inode *inode)
{
	return inode_get_mtime(inode).tv_sec;
}
