// SPDX-License-Identifier: GPL-2.0
/* flicker TIMES FILE...: that many faults on the first page of each file, in turn. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAX_FILES 8

int main(int argc, char **argv)
{
	int fds[MAX_FILES], count = argc - 2;

	if (count < 1 || count > MAX_FILES)
		errx(2, "usage: flicker TIMES FILE...");
	for (int i = 0; i < count; i++)
		fds[i] = open(argv[i + 2], O_RDONLY);
	for (long left = strtol(argv[1], NULL, 0); left > 0; left--) {
		for (int i = 0; i < count; i++) {
			char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fds[i], 0);

			if (page == MAP_FAILED)
				err(1, "%s", argv[i + 2]);
			(void)*(volatile char *)page;
			munmap(page, 1);
		}
	}
	return 0;
}
