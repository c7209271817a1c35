// SPDX-License-Identifier: GPL-2.0
#include "system/setting.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static void close_keeping_errno(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
}

char *setting_read(const char *path)
{
	CLEANUP(buffer_free) struct buffer text = {};
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0)
		return NULL;
	result = read_rest(fd, &text);
	close_keeping_errno(fd);
	return result ? NULL : xstrdup((char *)text.data);
}

int setting_write(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC), result;

	if (fd < 0)
		return -1;
	result = write_all(fd, value, strlen(value));
	close_keeping_errno(fd);
	return result;
}
