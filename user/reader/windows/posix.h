/* SPDX-License-Identifier: GPL-2.0 */
/* Comes before every file of the Windows build: the POSIX that mingw lacks, or has otherwise. */
#ifndef READER_WINDOWS_POSIX_H
#define READER_WINDOWS_POSIX_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#undef min
#undef max

#define EDQUOT			ENOSPC
#define CLOCK_MONOTONIC		1
#define O_CLOEXEC		0	/* no file is inherited */
#define O_NOCTTY		0
#define O_NONBLOCK		0
#define S_ISLNK(mode)		0
#define F_DUPFD_CLOEXEC		0
#define fcntl(fd, command, lowest) dup(fd)
#define lstat			stat
#define fchmod(fd, mode)	((void)(fd), (void)(mode))
#define flock(fd, operation)	(-1)	/* only a spool is locked */
#define posix_fadvise(fd, offset, size, advice) ((void)(fd))

/* With these, a file can be renamed and removed while it is open. */
#define open			windows_open
#define rename			windows_rename
#define rmdir			windows_rmdir

int windows_open(const char *path, int flags);
int windows_rename(const char *from, const char *to);
int windows_rmdir(const char *path);

int mkostemp(char *template, int flags);
char *mkdtemp(char *template);
int fsync(int fd);
int clock_gettime(int clock, struct timespec *now);
/* This one moves the file's position. */
ssize_t pread(int fd, void *data, size_t size, off_t offset);

/* From musl, whose source comes with zig. */
char *strsep(char **text, const char *separators);
void *memmem(const void *data, size_t size, const void *part, size_t part_size);

#include "reader/sort.h"

#endif
