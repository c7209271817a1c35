// SPDX-License-Identifier: GPL-2.0
/* Since 5.5 a pipe's buffers are a ring. */
#include <linux/fs.h>
#include <linux/pipe_fs_i.h>

unsigned int probe(const struct pipe_inode_info *pipe);
unsigned int probe(const struct pipe_inode_info *pipe)
{
	return pipe->max_usage;
}
