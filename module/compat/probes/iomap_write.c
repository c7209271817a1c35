// SPDX-License-Identifier: GPL-2.0
/* iomap_file_buffered_write() takes a kiocb and an iov_iter, and one to three pointers after them. */
#include <linux/fs.h>
#include <linux/iomap.h>

#define BEGINS_WITH_REQUEST(...) __builtin_types_compatible_p(typeof(iomap_file_buffered_write), \
							      ssize_t (struct kiocb *, struct iov_iter *, __VA_ARGS__))

struct iomap_write_ops;

_Static_assert(BEGINS_WITH_REQUEST(struct iomap_ops *) || BEGINS_WITH_REQUEST(const struct iomap_ops *) ||
	       BEGINS_WITH_REQUEST(const struct iomap_ops *, void *) ||
	       BEGINS_WITH_REQUEST(const struct iomap_ops *, const struct iomap_write_ops *, void *),
	       "its arguments are not those of any kernel that is known");
