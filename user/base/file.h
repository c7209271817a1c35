/* SPDX-License-Identifier: GPL-2.0 */
/* Files, as root must treat them in directories that others can write. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/stat.h>

#include "base/buffer.h"

/* These three print nothing: they return -1 and set errno. */

/* Opens for reading, and never blocks.  EINVAL: it is not a regular file. */
int open_regular(const char *path, struct stat *status);
/* Reads to the end, also in /proc.  A NUL follows the data. */
int read_rest(int fd, struct buffer *contents);
int write_all(int fd, const void *data, size_t size);

u64 file_mtime_ns(const struct stat *status);

/* What to do about @error from writing a file. */
const char *write_error_remedy(int error);

/*
 * A file that takes its name only when it is whole, so that a failure leaves an
 * earlier one as it was.  A symlink of that name is replaced, not followed.
 */
struct new_file {
	char *path;
	char *temporary;
	int fd;
};

/* Fails if a directory, a device or the like has that name. */
int new_file_check(const char *path);
int new_file_open(struct new_file *file, const char *path, mode_t mode);
int new_file_commit(struct new_file *file);
/* Removes it unless it was committed.  Call it in either case. */
void new_file_close(struct new_file *file);

#endif
