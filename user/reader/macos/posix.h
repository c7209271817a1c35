/* SPDX-License-Identifier: GPL-2.0 */
/* Comes before every file of the macOS build: what Linux has and macOS lacks. */
#ifndef READER_MACOS_POSIX_H
#define READER_MACOS_POSIX_H

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <unistd.h>

#include "reader/sort.h"

#define OWN_PROGRAM own_program()
#define posix_fadvise(fd, offset, size, advice) ((void)(fd))

extern char **environ;
/* From <mach-o/dyld.h>, which brings names that clash with ours. */
int _NSGetExecutablePath(char *path, uint32_t *size);

static inline const char *own_program(void)
{
	static char path[PATH_MAX];

	return _NSGetExecutablePath(path, &(uint32_t){ sizeof(path) }) ? "pagetrail" : path;
}

/* The reader has one thread, so no child can start between these calls. */
static inline int pipe2(int ends[2], int flags __attribute__((unused)))
{
	return pipe(ends) ?: fcntl(ends[0], F_SETFD, FD_CLOEXEC) ?: fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

#endif
