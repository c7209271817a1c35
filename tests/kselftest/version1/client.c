// SPDX-License-Identifier: GPL-2.0
/*
 * A recorder that knows only version 1 of the interface.  Never change it.
 *
 * "client PID" prints "ready", and once PID has exited a line for each file: its
 * loaded pages and faults by the counters, the same by the events, and its path.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "pagetrail.h"

#define MAX_FILES 256

static unsigned long long added[MAX_FILES], faulted[MAX_FILES];

static void call(int fd, unsigned long command, void *argument)
{
	if (ioctl(fd, command, argument))
		err(EXIT_FAILURE, "ioctl %#lx", command);
}

static void read_ring(int fd, const struct pagetrail_info *info, unsigned int number)
{
	size_t size = info->page_size + info->ring_size;
	const struct pagetrail_ring *ring = mmap(NULL, size, PROT_READ, MAP_SHARED, fd,
						 (off_t)(number * size));

	if (ring == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (__u32 tail = ring->tail; tail != ring->head;) {
		const struct pagetrail_event *event =
			(const void *)((const char *)ring + info->page_size + tail % info->ring_size);

		if (event->header.type == PAGETRAIL_RECORD_ADD)
			added[event->file % MAX_FILES] += event->pages;
		if (event->header.type == PAGETRAIL_RECORD_FAULT)
			faulted[event->file % MAX_FILES]++;
		tail += event->header.size;
	}
}

static void print_file(int fd, unsigned int id)
{
	char path[PAGETRAIL_PATH_SIZE] = "";
	struct pagetrail_file file = {};

	call(fd, PAGETRAIL_IOC_FILES, &(struct pagetrail_files){
		.files = (unsigned long)&file, .file_size = sizeof(file), .first = id, .count = 1,
	});
	call(fd, PAGETRAIL_IOC_PATH, &(struct pagetrail_path){
		.buffer = (unsigned long)path, .size = sizeof(path), .file = id,
	});
	printf("%llu %llu %llu %llu %s\n", file.loaded_pages, file.major_faults + file.minor_faults,
	       added[id % MAX_FILES], faulted[id % MAX_FILES], path);
}

int main(int argc, char **argv)
{
	struct pagetrail_start start = { .pid = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0 };
	int fd = open("/dev/pagetrail", O_RDWR);
	struct pagetrail_status status = {};
	struct pagetrail_info info = {};

	call(fd, PAGETRAIL_IOC_START, &start);
	call(fd, PAGETRAIL_IOC_INFO, &info);
	if (info.version != PAGETRAIL_INTERFACE_VERSION)
		errx(EXIT_FAILURE, "the module has version %u", info.version);
	puts("ready");
	fflush(stdout);

	poll(&(struct pollfd){ .fd = fd }, 1, -1);
	call(fd, PAGETRAIL_IOC_STOP, NULL);
	call(fd, PAGETRAIL_IOC_STATUS, &status);
	for (unsigned int ring = 0; ring < info.nr_rings; ring++)
		read_ring(fd, &info, ring);
	for (unsigned int id = 1; id < status.nr_files; id++)
		print_file(fd, id);
	return EXIT_SUCCESS;
}
