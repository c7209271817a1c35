// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"

#define READ_SIZE 16384

static int check_regular(const struct stat *status)
{
	if (S_ISREG(status->st_mode))
		return 0;
	errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
	return -1;
}

int open_regular(const char *path, struct stat *status)
{
	int fd;

	/* Look first, as merely opening a device can do harm. */
	if (stat(path, status) || check_regular(status))
		return -1;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd >= 0 && (fstat(fd, status) || check_regular(status))) {
		close(fd);
		return -1;
	}
	return fd;
}

int read_rest(int fd, struct buffer *contents)
{
	for (;;) {
		u8 *end = buffer_reserve(contents, READ_SIZE);
		ssize_t got = read(fd, end, READ_SIZE);

		if (got > 0) {
			contents->size += got;
		} else if (!got || errno != EINTR) {
			*end = '\0';
			return got ? -1 : 0;
		}
	}
}

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const u8 *)data + done, size - done);

		if (wrote >= 0)
			done += wrote;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
}

u64 file_mtime_ns(const struct stat *status)
{
#ifdef __linux__
	return status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec;
#else
	return status->st_mtime * NSEC_PER_SEC;
#endif
}

const char *write_error_remedy(int error)
{
	if (error == ENOSPC || error == EDQUOT)
		return "free some space, or choose another disk with -o";
	return "choose another place with -o";
}

static int cannot_write(const char *path)
{
	return fail("cannot write %s: %s: %s", path, strerror(errno), write_error_remedy(errno));
}

int new_file_check(const char *path)
{
	struct stat status;

	if (!lstat(path, &status) && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return fail("cannot write %s: it is not a regular file: name one with -o", path);
	return 0;
}

int new_file_open(struct new_file *file, const char *path, mode_t mode)
{
	AUTO_FREE char *temporary = xasprintf("%s.XXXXXX", path);
	mode_t mask = umask(0);

	umask(mask);
	*file = (struct new_file){ .fd = -1 };
	if (new_file_check(path))
		return -1;
	file->fd = mkostemp(temporary, O_CLOEXEC);
	if (file->fd < 0)
		return cannot_write(path);
	/* FAT has no modes, and may refuse. */
	fchmod(file->fd, mode & ~mask);
	file->path = xstrdup(path);
	file->temporary = xstrdup(temporary);
	return 0;
}

int new_file_commit(struct new_file *file)
{
	if (fsync(file->fd) || rename(file->temporary, file->path))
		return cannot_write(file->path);
	free(file->temporary);
	file->temporary = NULL;
	return 0;
}

void new_file_close(struct new_file *file)
{
	if (!file->path)
		return;
	close(file->fd);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->path);
	*file = (struct new_file){ .fd = -1 };
}
