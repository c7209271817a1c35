// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/files.h"

static char buffer[256 << 10];

long long pages(long long count)
{
	return count * sysconf(_SC_PAGESIZE);
}

static int open_or_fail(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0755);

	if (fd < 0)
		fail("%s: %s", path, strerror(errno));
	return fd;
}

static long long smaller(long long a, long long b)
{
	return a < b ? a : b;
}

void create_file(const char *path, long long size)
{
	int fd = open_or_fail(path, O_WRONLY | O_CREAT | O_TRUNC);

	memset(buffer, 'x', smaller(size, sizeof(buffer)));
	while (size) {
		ssize_t written = write(fd, buffer, smaller(size, sizeof(buffer)));

		must(written > 0);
		size -= written;
	}
	close(fd);
	make_cold(path);
}

void create_sparse_file(const char *path, long long size)
{
	int fd = open_or_fail(path, O_WRONLY | O_CREAT | O_TRUNC);
	struct stat status;

	must(!ftruncate(fd, size) && !fstat(fd, &status));
	close(fd);
	/* FAT has no holes, and wrote zeros. */
	if (status.st_blocks * 512LL >= size)
		make_cold(path);
}

void copy_file(const char *from, const char *to)
{
	int in = open_or_fail(from, O_RDONLY);
	int out = open_or_fail(to, O_WRONLY | O_CREAT | O_TRUNC);
	ssize_t size;

	while ((size = read(in, buffer, sizeof(buffer))))
		must(size > 0 && write(out, buffer, size) == size);
	close(in);
	close(out);
}

void write_text(const char *path, const char *content)
{
	int fd = open_or_fail(path, O_WRONLY | O_CREAT | O_TRUNC);

	if (write(fd, content, strlen(content)) < 0)
		fail("%s: %s", path, strerror(errno));
	close(fd);
}

char *read_descriptor(int fd)
{
	char *content;
	size_t length;
	FILE *stream = open_memstream(&content, &length);
	ssize_t size;

	must(stream);
	for (off_t offset = 0; (size = pread(fd, buffer, sizeof(buffer), offset)); offset += size)
		must(size > 0 && fwrite(buffer, size, 1, stream));
	must(!fclose(stream));
	return content;
}

char *read_text(const char *path)
{
	int fd = open_or_fail(path, O_RDONLY);
	char *content = read_descriptor(fd);

	close(fd);
	return content;
}

long long file_size(const char *path)
{
	int fd = open_or_fail(path, O_RDONLY);
	long long size = lseek(fd, 0, SEEK_END);

	close(fd);
	return size;
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

const char *absolute(const char *path)
{
	return *path == '/' ? path : text("%s/%s", get_current_dir_name(), path);
}

static bool disks_are_idle(void)
{
	enum { IN_FLIGHT_COLUMN = 12 };
	char *lines = read_text("/proc/diskstats");

	for (char *line; (line = strsep(&lines, "\n"));) {
		char *word = strtok(line, " ");

		for (int column = 1; column < IN_FLIGHT_COLUMN && word; column++)
			word = strtok(NULL, " ");
		if (word && strcmp(word, "0") != 0)
			return false;
	}
	return true;
}

static long long count_cached(const char *path)
{
	const long long window = MiB(64), page = pages(1), size = file_size(path);
	int fd = open_or_fail(path, O_RDONLY);
	long long bytes = 0;

	for (long long offset = 0; offset < size; offset += window) {
		long long length = smaller(size - offset, window);
		void *map = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, offset);

		must(map != MAP_FAILED && !mincore(map, length, (unsigned char *)buffer));
		for (long long i = 0; i * page < length; i++)
			bytes += (buffer[i] & 1) * page;
		munmap(map, length);
	}
	close(fd);
	return bytes;
}

/* mincore() leaves out a page that readahead has added and not yet filled. */
static bool is_steady(const char *path, long long *bytes)
{
	*bytes = count_cached(path);
	return disks_are_idle() && count_cached(path) == *bytes;
}

long long cached_bytes(const char *path)
{
	long long bytes;

	await(is_steady(path, &bytes));
	return bytes;
}

void evict(const char *path, long long offset, long long size)
{
	int fd = open_or_fail(path, O_RDONLY);

	fdatasync(fd);
	if (posix_fadvise(fd, offset, size, POSIX_FADV_DONTNEED))
		drop_caches();
	close(fd);
}

static bool try_to_make_cold(const char *path)
{
	evict(path, 0, 0);
	return !count_cached(path);
}

void make_cold(const char *path)
{
	await(try_to_make_cold(path));
}

void make_warm(const char *path)
{
	copy_file(path, "/dev/null");
}

/* A new page waits in its CPU's batch, out of drop_caches' reach, until an munmap() there. */
static void drain_page_batches(void)
{
	cpu_set_t allowed, one;

	must(!sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed) && !sched_setaffinity(0, sizeof(one), &one))
			munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	}
	must(!sched_setaffinity(0, sizeof(allowed), &allowed));
}

void drop_caches(void)
{
	sync();
	drain_page_batches();
	write_text("/proc/sys/vm/drop_caches", "3");
}
