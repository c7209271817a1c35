/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_COMPAT_FS_H
#define TRAIL_COMPAT_FS_H

#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/pipe_fs_i.h>
#include <linux/poll.h>
#include <linux/uio.h>

#ifndef HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifdef HAVE_PLAIN_D_ALIAS
#define TRAIL_ALIAS_LINK d_alias
#else
#define TRAIL_ALIAS_LINK d_u.d_alias
#endif

#ifndef SB_NOUSER
#define SB_NOUSER MS_NOUSER
#define SB_RDONLY MS_RDONLY
#endif

/* Each of these is, or once was, private to its filesystem. */
#ifndef EXFAT_SUPER_MAGIC
#define EXFAT_SUPER_MAGIC 0x2011bab0
#endif
#ifndef IOCB_NOWAIT
#define IOCB_NOWAIT 0
#endif
#ifndef EROFS_SUPER_MAGIC_V1
#define EROFS_SUPER_MAGIC_V1 0xe0f5e1e2
#endif
#ifndef INCFS_MAGIC_NUMBER
#define INCFS_MAGIC_NUMBER (0x5346434e49ULL & ULONG_MAX)
#endif
#ifndef UBIFS_SUPER_MAGIC
#define UBIFS_SUPER_MAGIC 0x24051905
#endif
#ifndef XFS_SUPER_MAGIC
#define XFS_SUPER_MAGIC 0x58465342
#endif

/* generic_perform_write() once took a file, an iterator and a position. */
#ifdef HAVE_WRITE_WITH_KIOCB
#define TRAIL_WRITE_TAKES_KIOCB true
#else
#define TRAIL_WRITE_TAKES_KIOCB false
#endif

#ifndef HAVE_IOV_ITER_IS_KVEC
#define iov_iter_is_kvec(iterator) ((iterator)->type & ITER_KVEC)
#define iov_iter_is_pipe(iterator) ((iterator)->type & ITER_PIPE)
#endif

/* The pipe that a read fills, or NULL. */
static inline struct pipe_inode_info *trail_pipe_of(const struct iov_iter *iterator)
{
#ifdef HAVE_PIPE_ITERATOR
	if (iov_iter_is_pipe(iterator))
		return iterator->pipe;
#endif
	return NULL;
}

/* How many pages a pipe can hold. */
static inline unsigned int trail_pipe_pages(const struct pipe_inode_info *pipe)
{
#ifdef HAVE_PIPE_MAX_USAGE
	return pipe->max_usage;
#else
	return pipe->buffers;
#endif
}

#ifndef HAVE_POLL_T
#define __poll_t unsigned int
#endif

#ifndef EPOLLIN
#define EPOLLIN		POLLIN
#define EPOLLPRI	POLLPRI
#define EPOLLERR	POLLERR
#define EPOLLHUP	POLLHUP
#endif

#endif
