// SPDX-License-Identifier: GPL-2.0
/* Steps that bring pages into memory. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static char buffer[64 << 10];

int open_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	check(fd >= 0, path);
	return fd;
}

long count_pages(int fd)
{
	struct stat status;

	check(!fstat(fd, &status), "fstat");
	return (long)(status.st_size / page_size);
}

static void *map_pages(int fd, long first, long count)
{
	void *map = mmap(NULL, count * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd,
			 (off_t)first * page_size);

	check(map != MAP_FAILED, "mmap");
	check(!madvise(map, count * page_size, MADV_RANDOM) || errno == ENOSYS, "madvise");
	/* Or khugepaged may load the rest of a huge page, and it is not the target. */
	madvise(map, count * page_size, MADV_NOHUGEPAGE);
	return map;
}

/* Alone in its mapping, so that fault-around cannot spare the page its fault. */
void *map_page(int fd, long index)
{
	return map_pages(fd, index, 1);
}

FRAME void touch_page(int fd, long index)
{
	void *page = map_page(fd, index);

	(void)*(volatile char *)page;
	munmap(page, page_size);
}

/* It stops short of asking at the end, for which Linux 5.10 loads one page more. */
FRAME char **step_read(char **args)
{
	int fd = open_file(*args);
	off_t left = lseek(fd, 0, SEEK_END);

	check(left >= 0 && !lseek(fd, 0, SEEK_SET), *args);
	while (left) {
		ssize_t size = read(fd, buffer, left < (off_t)sizeof(buffer) ? (size_t)left :
									       sizeof(buffer));

		check(size > 0, *args);
		left -= size;
	}
	close(fd);
	return args + 1;
}

FRAME char **step_read_once(char **args)
{
	int fd = open_file(*args);
	long size = count_pages(fd) * page_size;
	void *room = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	check(room != MAP_FAILED && read(fd, room, size) == size, *args);
	munmap(room, size);
	close(fd);
	return args + 1;
}

FRAME char **step_touch(char **args)
{
	int fd = open_file(*args);
	long pages = count_pages(fd);

	for (long i = 0; i < pages; i++)
		touch_page(fd, i);
	close(fd);
	return args + 1;
}

char **step_touch_page(char **args)
{
	int fd = open_file(args[1]);

	touch_page(fd, strtol(args[0], NULL, 0));
	close(fd);
	return args + 2;
}

/* The file's size is a power of two, so that an odd stride reaches every page once. */
FRAME char **step_scatter(char **args)
{
	int fd = open_file(*args);
	long pages = count_pages(fd);
	char *map = map_pages(fd, 0, pages);

	for (long i = 0, index = 0; i < pages; i++, index = (index + 40503) % pages)
		(void)*(volatile char *)&map[index * page_size];
	munmap(map, pages * page_size);
	close(fd);
	return args + 1;
}

FRAME char **step_append(char **args)
{
	int fd = open(args[1], O_WRONLY | O_CREAT | O_APPEND, 0644);

	check(fd >= 0, args[1]);
	for (long left = strtol(args[0], NULL, 0); left; left--)
		check(write(fd, buffer, page_size) == page_size, args[1]);
	close(fd);
	return args + 2;
}

char **step_remove(char **args)
{
	check(!unlink(*args), *args);
	return args + 1;
}

char **step_list(char **args)
{
	DIR *folder = fdopendir(open_file(*args));
	struct stat status;

	if (!folder)
		abort();
	for (struct dirent *entry; (entry = readdir(folder));)
		check(!fstatat(dirfd(folder), entry->d_name, &status, 0), entry->d_name);
	closedir(folder);
	return args + 1;
}

char **step_anonymous(char **args)
{
	for (long left = strtol(*args, NULL, 0); left; left--) {
		void *page = mmap(NULL, page_size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		check(page != MAP_FAILED, "mmap");
		*(volatile char *)page = 1;
		munmap(page, page_size);
	}
	return args + 1;
}

/* Keeps every hook busy: adds, deletes, faults, forks and exits. */
char **step_stress(char **args)
{
	int fd = open_file(*args);

	/* An emulated guest has few cycles, and the test needs its share. */
	setpriority(PRIO_PROCESS, 0, 19);
	for (;;) {
		pid_t child = fork();

		check(child >= 0, "fork");
		if (!child) {
			step_touch(args);
			_exit(0);
		}
		waitpid(child, NULL, 0);
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		step_read(args);
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	}
}
