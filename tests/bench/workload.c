// SPDX-License-Identifier: GPL-2.0
/* Loads a file from 16 calls deep, which is about 5 KiB of stack. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEPTH		16
#define FRAME_BYTES	288
#define PAGE_BYTES	4096UL
#define FILE_PAGES	16384
#define TOUCHED_PAGES	8192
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
	long rounds;
	int fd;

	if (argc != 4 || (strcmp(argv[1], "sequential") && strcmp(argv[1], "random")))
		errx(2, "usage: workload sequential|random FILE ROUNDS");
	rounds = strtol(argv[3], NULL, 10);
	fd = open(argv[2], O_RDONLY);
	if (fd < 0)
		err(EXIT_FAILURE, "%s", argv[2]);

	for (long round = 0; round < rounds; round++) {
		if (round)
			posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		descend(1, strcmp(argv[1], "random") ? read_in_pieces : touch_at_random, fd);
	}
	return EXIT_SUCCESS;
}
