// SPDX-License-Identifier: GPL-2.0
/* Steps that load pages without using them, or use them without a fault. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "workload.h"

#define STRIDE (1L << 20)

static char *map_file(const char *path, int flags, long *size)
{
	int fd = open_file(path);
	char *map;

	*size = count_pages(fd) * page_size;
	map = mmap(NULL, *size, PROT_READ, MAP_SHARED | flags, fd, 0);
	check(map != MAP_FAILED, path);
	close(fd);
	return map;
}

static FRAME void touch_every(const char *map, long size, long stride)
{
	for (long offset = 0; offset < size; offset += stride)
		(void)*(const volatile char *)&map[offset];
}

static long count_faults(void)
{
	struct rusage usage;

	check(!getrusage(RUSAGE_SELF, &usage), "getrusage");
	return usage.ru_majflt + usage.ru_minflt;
}

/* Prints how many of the touches faulted. */
FRAME char **step_stride(char **args)
{
	long size, before;
	char *map = map_file(args[1], 0, &size);

	if (!strcmp(args[0], "random"))
		check(!madvise(map, size, MADV_RANDOM), "madvise");
	/* Or khugepaged may load the pages in between. */
	madvise(map, size, MADV_NOHUGEPAGE);
	/* The code takes its own faults first. */
	touch_every(map, 0, STRIDE);
	count_faults();
	before = count_faults();
	touch_every(map, size, STRIDE);
	printf("%ld\n", count_faults() - before);
	return args + 2;
}

/* The same pages each time, and none twice.  Prints their indexes. */
FRAME char **step_sample(char **args)
{
	int fd = open_file(args[2]);
	long size, pages = count_pages(fd);
	char *map = map_file(args[2], 0, &size), byte;
	bool *taken = calloc(pages, sizeof(*taken));
	unsigned int seed = 1;

	check(taken, "calloc");
	for (long left = strtol(args[1], NULL, 0); left;) {
		long index = rand_r(&seed) % pages;

		if (taken[index])
			continue;
		taken[index] = true;
		left--;
		if (!strcmp(args[0], "read"))
			check(pread(fd, &byte, 1, (off_t)index * page_size) == 1, "pread");
		else
			touch_every(map + index * page_size, 1, 1);
		printf("%ld\n", index);
	}
	fflush(stdout);
	free(taken);
	close(fd);
	return args + 3;
}

FRAME char **step_sweep(char **args)
{
	long size;
	char *map = map_file(args[1], 0, &size);

	/* Or khugepaged would load and evict pages too, whenever it chose. */
	madvise(map, size, MADV_NOHUGEPAGE);
	for (long left = strtol(args[0], NULL, 0); left; left--)
		touch_every(map, size, page_size);
	return args + 2;
}

/* A page at a time, as the kernel caps each request at the device's readahead. */
FRAME char **step_prefetch(char **args)
{
	int fd = open_file(args[1]);
	long size;
	char *map = map_file(args[1], 0, &size);

	for (long offset = 0; offset < size; offset += page_size) {
		if (!strcmp(args[0], "madvise"))
			check(!madvise(map + offset, page_size, MADV_WILLNEED), "madvise");
		else if (!strcmp(args[0], "readahead"))
			check(!readahead(fd, offset, page_size), "readahead");
		else
			check(!posix_fadvise(fd, offset, page_size, POSIX_FADV_WILLNEED), "fadvise");
	}
	munmap(map, size);
	close(fd);
	return args + 2;
}

FRAME char **step_populate(char **args)
{
	long size;
	char *map = map_file(args[1], strcmp(args[0], "mmap") ? 0 : MAP_POPULATE, &size);

	if (!strcmp(args[0], "mlock"))
		check(!mlock(map, size), "mlock");
	else if (!strcmp(args[0], "madvise"))
		check(!madvise(map, size, MADV_POPULATE_READ), "madvise");
	return args + 2;
}

static char *map_ring(int ring, size_t size, off_t part)
{
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);

	check(map != MAP_FAILED, "mmap of a ring");
	return map;
}

static long read_by_ring(int fd, void *buffer, size_t size, off_t offset, int flags)
{
	struct io_uring_params params = {};
	int ring = (int)syscall(SYS_io_uring_setup, 1, &params);
	char *submissions, *completions;
	struct io_uring_sqe *request;

	check(ring >= 0, "io_uring_setup");
	submissions = map_ring(ring, params.sq_off.array + sizeof(__u32), IORING_OFF_SQ_RING);
	completions = map_ring(ring, params.cq_off.cqes + sizeof(struct io_uring_cqe),
			       IORING_OFF_CQ_RING);
	request = (void *)map_ring(ring, sizeof(*request), IORING_OFF_SQES);
	*request = (struct io_uring_sqe){
		.opcode = IORING_OP_READ,
		.flags = flags,
		.fd = fd,
		.off = offset,
		.addr = (unsigned long)buffer,
		.len = size,
	};
	*(__u32 *)(submissions + params.sq_off.tail) = 1;
	check(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1,
	      "io_uring_enter");
	close(ring);
	return ((struct io_uring_cqe *)(completions + params.cq_off.cqes))->res;
}

static long send_away(int fd, size_t size, off_t offset)
{
	int sink = memfd_create("sink", 0);
	long sent = sendfile(sink, fd, &offset, size);

	close(sink);
	return sent;
}

/* As a debugger would.  The kernel pins the pages, and the CPU takes no fault on them. */
static long read_remotely(int fd, void *buffer, size_t size, off_t offset)
{
	struct iovec remote = { mmap(NULL, size, PROT_READ, MAP_SHARED, fd, offset), size };

	check(remote.iov_base != MAP_FAILED, "mmap");
	return process_vm_readv(getpid(), &(struct iovec){ buffer, size }, 1, &remote, 1, 0);
}

/* It gets what is cached, which may be nothing. */
static long try_to_read(int fd, void *buffer, long size, off_t offset)
{
	long got = preadv2(fd, &(struct iovec){ buffer, size }, 1, offset, RWF_NOWAIT);

	printf("%ld\n", got < 0 ? 0 : got);
	return size;
}

FRAME char **step_use(char **args)
{
	off_t offset = strtol(args[1], NULL, 0) * page_size;
	long size = strtol(args[2], NULL, 0) * page_size, done = -1;
	int fd = open(args[3], O_RDWR | O_CLOEXEC);
	void *buffer = calloc(1, size);

	check(fd >= 0 && buffer, args[3]);
	if (!strcmp(args[0], "read"))
		done = pread(fd, buffer, size, offset);
	else if (!strcmp(args[0], "write"))
		done = pwrite(fd, buffer, size, offset);
	else if (!strcmp(args[0], "sendfile"))
		done = send_away(fd, size, offset);
	else if (!strcmp(args[0], "process_vm_readv"))
		done = read_remotely(fd, buffer, size, offset);
	else if (!strcmp(args[0], "nowait"))
		done = try_to_read(fd, buffer, size, offset);
	else if (!strcmp(args[0], "io_uring"))
		done = read_by_ring(fd, buffer, size, offset, 0);
	else if (!strcmp(args[0], "io_uring-worker"))
		done = read_by_ring(fd, buffer, size, offset, IOSQE_ASYNC);
	check(done == size, args[0]);
	free(buffer);
	close(fd);
	return args + 4;
}

static struct {
	int fd;
	size_t size;
	void *buffer;
} stuck;

static FRAME void *read_for_ever(void *unused)
{
	check(read(stuck.fd, stuck.buffer, stuck.size) > 0, "read");
	return unused;
}

/* The read waits for the first page of its buffer, and nobody supplies that. */
char **step_stuck_read(char **args)
{
	struct uffdio_register region = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	int faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
	struct uffd_msg fault;
	pthread_t thread;

	stuck.fd = open_file(*args);
	stuck.size = count_pages(stuck.fd) * page_size;
	stuck.buffer = mmap(NULL, stuck.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	region.range = (struct uffdio_range){ (unsigned long)stuck.buffer, stuck.size };
	check(!ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }) &&
	      !ioctl(faults, UFFDIO_REGISTER, &region), "userfaultfd");
	check(!pthread_create(&thread, NULL, read_for_ever, NULL), "pthread_create");
	check(read(faults, &fault, sizeof(fault)) == sizeof(fault), "the read's fault");
	return args + 1;
}
