// SPDX-License-Identifier: GPL-2.0
#include "reader/windows/posix.h"

#include "base/memory.h"
#include "base/vector.h"
#include "reader/windows/system.h"

#undef rmdir

#define SHARE_ALL	(FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define RANDOM_PART	"XXXXXX"
#define MAX_TRIES	100

static VECTOR(char *) folders_left;

static int failed(void)
{
	errno = errno_of_windows();
	return -1;
}

static int open_shared(const char *path, DWORD access, DWORD creation)
{
	HANDLE file = CreateFileA(path, access, SHARE_ALL, NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);

	return file == INVALID_HANDLE_VALUE ? failed() : _open_osfhandle((intptr_t)file, O_NOINHERIT);
}

int windows_open(const char *path, int flags)
{
	return open_shared(path, flags & O_WRONLY ? GENERIC_WRITE : GENERIC_READ, OPEN_EXISTING);
}

int windows_rename(const char *from, const char *to)
{
	return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : failed();
}

static void remove_folders_left(void)
{
	vector_for_each(folder, &folders_left)
		rmdir(*folder);
}

/* A removed file can keep its name, and so its folder, until it is closed. */
int windows_rmdir(const char *path)
{
	if (!rmdir(path))
		return 0;
	if (!folders_left.count)
		atexit(remove_folders_left);
	*vector_push(&folders_left) = xstrdup(path);
	return -1;
}

static int create_unique(char *template, int (*create)(const char *path))
{
	char *part = template + strlen(template) - strlen(RANDOM_PART);
	unsigned int number;
	int result = -1;

	errno = EEXIST;
	for (int i = 0; result < 0 && errno == EEXIST && i < MAX_TRIES && !rand_s(&number); i++) {
		snprintf(part, sizeof(RANDOM_PART), "%06x", number >> 8);
		result = create(template);
	}
	return result;
}

static int create_file(const char *path)
{
	return open_shared(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
}

int mkostemp(char *template, int flags __attribute__((unused)))
{
	return create_unique(template, create_file);
}

char *mkdtemp(char *template)
{
	return create_unique(template, mkdir) ? NULL : template;
}

/* Windows flushes only through a handle that may write. */
int fsync(int fd)
{
	HANDLE file = ReOpenFile((HANDLE)_get_osfhandle(fd), GENERIC_WRITE, SHARE_ALL, 0);
	int result;

	if (file == INVALID_HANDLE_VALUE)
		return failed();
	result = FlushFileBuffers(file) ? 0 : failed();
	CloseHandle(file);
	return result;
}

ssize_t pread(int fd, void *data, size_t size, off_t offset)
{
	return lseek(fd, offset, SEEK_SET) < 0 ? -1 : read(fd, data, size);
}

int clock_gettime(int clock __attribute__((unused)), struct timespec *now)
{
	u64 ms = GetTickCount64();

	*now = (struct timespec){ .tv_sec = ms / 1000, .tv_nsec = ms % 1000 * NSEC_PER_MSEC };
	return 0;
}
