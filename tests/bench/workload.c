// SPDX-License-Identifier: GPL-2.0
/* Loads a file from 16 calls deep, which is about 5 KiB of stack. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH		16
#define FRAME_BYTES	288
#define PAGE_BYTES	4096UL
#define FILE_PAGES	16384
#define TOUCHED_PAGES	8192
#define THREADS		3000
#define THREAD_PAGES	4
#define MAPPINGS	1500
#define FILES		10000
#define CANDIDATES	120
#define PIECE_BYTES	(64 << 10)

static __attribute__((noinline)) void read_in_pieces(int fd)
{
	static char piece[PIECE_BYTES];

	for (off_t offset = 0; offset < (off_t)(FILE_PAGES * PAGE_BYTES); offset += PIECE_BYTES)
		if (pread(fd, piece, PIECE_BYTES, offset) != PIECE_BYTES)
			errx(EXIT_FAILURE, "the file is shorter than 64 MiB");
}

/* A shuffle, since a fixed stride would flatter whatever compresses the recording. */
static __attribute__((noinline)) void touch_at_random(int fd)
{
	static unsigned short pages[FILE_PAGES];
	char *map = mmap(NULL, FILE_PAGES * PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);
	unsigned long long state = 1;

	if (map == MAP_FAILED || madvise(map, FILE_PAGES * PAGE_BYTES, MADV_RANDOM))
		err(EXIT_FAILURE, "cannot map the file");
	for (int i = 0; i < FILE_PAGES; i++)
		pages[i] = i;
	for (int left = FILE_PAGES; left > FILE_PAGES - TOUCHED_PAGES; left--) {
		unsigned short *pick;

		state = state * 48271 % 2147483647;
		pick = &pages[state % left];
		(void)*(volatile char *)&map[*pick * PAGE_BYTES];
		*pick = pages[left - 1];
	}
	munmap(map, FILE_PAGES * PAGE_BYTES);
}

static pthread_barrier_t barrier;
static int crowd_fd;

static void *read_own_pages(void *first)
{
	char byte;

	pthread_barrier_wait(&barrier);
	for (off_t page = *(off_t *)first; page < *(off_t *)first + THREAD_PAGES; page++)
		if (pread(crowd_fd, &byte, 1, page * (off_t)PAGE_BYTES) != 1)
			err(EXIT_FAILURE, "cannot read the file");
	pthread_barrier_wait(&barrier);
	return NULL;
}

/* All the threads can run at once, so a recorder has to compete with them. */
static __attribute__((noinline)) void read_in_a_crowd(int fd)
{
	static pthread_t threads[THREADS];
	static off_t firsts[THREADS];
	pthread_attr_t attributes;

	crowd_fd = fd;
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	pthread_barrier_init(&barrier, NULL, THREADS);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 128 << 10);
	for (int i = 0; i < THREADS; i++) {
		firsts[i] = (off_t)i * THREAD_PAGES;
		if (pthread_create(&threads[i], &attributes, read_own_pages, &firsts[i]))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

/* As dlopen() does.  The gaps in the file keep the mappings apart. */
static __attribute__((noinline)) void map_code(int fd)
{
	static off_t page;

	for (int i = 0; i < MAPPINGS; i++, page += 2) {
		char *map = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, page * (off_t)PAGE_BYTES);

		if (map == MAP_FAILED)
			err(EXIT_FAILURE, "cannot map the file");
		(void)*(volatile char *)map;
	}
}

static void read_page(int fd, off_t page)
{
	char byte;

	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	if (pread(fd, &byte, 1, page * (off_t)PAGE_BYTES) != 1)
		err(EXIT_FAILURE, "cannot read the file");
}

/* As a zygote's child: all its code is there at its first event. */
static __attribute__((noinline)) void inherit_code(int fd)
{
	for (int i = 0; i < 4; i++)
		map_code(fd);
	if (!fork()) {
		read_page(fd, FILE_PAGES - 1);
		_exit(EXIT_SUCCESS);
	}
	wait(NULL);
}

static __attribute__((noinline)) void write_files(int fd)
{
	for (int i = 0; i < FILES; i++) {
		char name[32];

		snprintf(name, sizeof(name), "/mnt/out/%d", i);
		fd = creat(name, 0600);
		if (write(fd, "", 1) != 1 || close(fd) || unlink(name))
			err(EXIT_FAILURE, "%s", name);
	}
}

/* Each child loads a page of the one file, and is there when that is evicted. */
static __attribute__((noinline)) void evict_among_candidates(int fd)
{
	int ends[2], loaded[2];
	char byte;

	if (pipe(ends) || pipe(loaded))
		err(EXIT_FAILURE, "pipe");
	for (int i = 0; i < CANDIDATES; i++) {
		if (!fork()) {
			close(ends[1]);
			read_page(fd, i);
			_exit(write(loaded[1], "", 1) != 1 || read(ends[0], &byte, 1));
		}
		if (read(loaded[0], &byte, 1) != 1)
			err(EXIT_FAILURE, "a child failed");
	}
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	close(ends[1]);
	while (wait(NULL) > 0)
		;
}

/* Reads from two places under a buffer that is new, then the same, then all changed. */
static __attribute__((noinline)) void read_under(int fd, size_t size)
{
	char buffer[size];

	for (int i = 0; i < 6; i++) {
		memset(buffer, 1 + i / 2, size);
		asm volatile("" : : "r"(buffer) : "memory");
		read_page(fd, 2L * i);
		if (pread(fd, buffer, 1, (2L * i + 1) * (off_t)PAGE_BYTES) != 1)
			err(EXIT_FAILURE, "cannot read the file");
	}
}

static void read_deep(int fd)
{
	read_under(fd, 56 << 10);
}

static void read_deepest(int fd)
{
	read_under(fd, 120 << 10);
}

static __attribute__((noinline)) void descend(int depth, void (*load)(int fd), int fd)
{
	char locals[FRAME_BYTES];

	memset(locals, depth, sizeof(locals));
	if (depth < DEPTH)
		descend(depth + 1, load, fd);
	else
		load(fd);
	/* Keeps the frame, and keeps the calls from becoming jumps. */
	asm volatile("" : : "r"(locals) : "memory");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*load)(int fd);
	} workloads[] = {
		{ "sequential", read_in_pieces }, { "random", touch_at_random },
		{ "crowd", read_in_a_crowd }, { "mappings", map_code }, { "inherited", inherit_code },
		{ "files", write_files }, { "candidates", evict_among_candidates },
		{ "deep", read_deep }, { "deepest", read_deepest },
	};
	void (*load)(int fd) = NULL;
	long rounds;
	int fd;

	for (size_t i = 0; argc == 4 && i < sizeof(workloads) / sizeof(*workloads); i++)
		if (!strcmp(argv[1], workloads[i].name))
			load = workloads[i].load;
	if (!load)
		errx(2, "usage: workload NAME FILE ROUNDS");
	rounds = strtol(argv[3], NULL, 10);
	fd = open(argv[2], O_RDONLY);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", argv[2]);

	for (long round = 0; round < rounds; round++) {
		if (round)
			posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		descend(1, load, fd);
	}
	return EXIT_SUCCESS;
}
