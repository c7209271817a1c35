// SPDX-License-Identifier: GPL-2.0
/* Steps whose call stacks are known. */
#include <alloca.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "pause.h"
#include "workload.h"

#ifndef MADV_PAGEOUT
#define MADV_PAGEOUT 21
#endif

#define MAX_PAGE_SIZE (64 << 10)

/* Makes the compiler keep an array that nothing reads. */
#define keep(array) __asm__ volatile("" : : "r"(array) : "memory")

static FRAME void inner(int fd)
{
	for (long i = count_pages(fd); i--;)
		touch_page(fd, i);
}

static FRAME void middle(int fd)
{
	char locals[200];

	keep(locals);
	inner(fd);
}

static FRAME void outer(int fd)
{
	middle(fd);
}

FRAME char **step_nest(char **args)
{
	int fd = open_file(*args);

	outer(fd);
	close(fd);
	return args + 1;
}

static void branch(int fd, long page, long bit);

static FRAME void zero(int fd, long page, long bit)
{
	branch(fd, page, bit);
}

static FRAME void one(int fd, long page, long bit)
{
	branch(fd, page, bit);
}

/* The calls spell the page's index in binary. */
static FRAME void branch(int fd, long page, long bit)
{
	if (!bit)
		touch_page(fd, page);
	else if (page & bit)
		one(fd, page, bit / 2);
	else
		zero(fd, page, bit / 2);
}

FRAME char **step_paths(char **args)
{
	int fd = open_file(*args);

	for (long page = 0; page < NR_CALL_PATHS; page++)
		branch(fd, page, NR_CALL_PATHS / 2);
	close(fd);
	return args + 1;
}

/*
 * The file's position is the only state, so every read() enters the kernel
 * with the same registers.  Just one return address on the stack differs.
 */
static FRAME bool read_next_page(int fd)
{
	static char page[MAX_PAGE_SIZE];

	return read(fd, page, page_size) > 0;
}

static FRAME bool first_twin(int fd)
{
	return read_next_page(fd);
}

static FRAME bool second_twin(int fd)
{
	return read_next_page(fd);
}

FRAME char **step_twins(char **args)
{
	int fd = open_file(*args);

	check(!posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM), "fadvise");
	/* No read at the end, for which old kernels load one page more. */
	for (long page = 0, pages = count_pages(fd); page < pages; page++)
		check(page % 2 ? second_twin(fd) : first_twin(fd), *args);
	close(fd);
	return args + 1;
}

#define RELAY_PAGES	16
#define RELAY_ROOM	(12 << 10)

/* Both runners enter the kernel with one pc and sp, however the room is shared out. */
static FRAME bool run_leg(int fd, size_t room)
{
	keep(alloca(room));
	return read_next_page(fd);
}

static FRAME bool first_runner(int fd, size_t room)
{
	return run_leg(fd, room);
}

static FRAME bool second_runner(int fd, size_t room)
{
	return run_leg(fd, room);
}

static FRAME bool pass_baton(int fd, long leg)
{
	size_t room = leg / 2 % 2 ? 1 << 10 : 3 << 10;

	keep(alloca(room));
	return (leg % 2 ? second_runner : first_runner)(fd, RELAY_ROOM - room);
}

static FRAME void clear_track(void)
{
	char track[2 * RELAY_ROOM] = {};

	keep(track);
}

/*
 * One handover changes a return address far up the stack.  The next leaves all the
 * old ones standing in unused room, and changes only frame pointers.
 */
FRAME char **step_relay(char **args)
{
	int fd = open_file(*args);

	check(!posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM), "fadvise");
	clear_track();
	for (long page = 0, pages = count_pages(fd); page < pages; page++)
		if (!pass_baton(fd, page / RELAY_PAGES))
			check(false, *args);
	close(fd);
	return args + 1;
}

static FRAME char **recurse(long kib, char **args)
{
	char locals[1024] = {};

	keep(locals);
	return kib > 1 ? recurse(kib - 1, args) : run_step(args);
}

FRAME char **step_recurse(char **args)
{
	return recurse(strtol(*args, NULL, 0), args + 1);
}

FRAME char **step_hollow(char **args)
{
	char untouched[64 << 10];

	keep(untouched);
	return run_step(args);
}

static bool is_present(const char *address)
{
	int fd = open_file("/proc/self/pagemap");
	uint64_t entry = 0;
	off_t offset = (off_t)((uintptr_t)address / page_size * sizeof(entry));

	check(pread(fd, &entry, sizeof(entry), offset) == sizeof(entry), "pagemap");
	close(fd);
	return entry >> 63;
}

static FRAME char **page_out(char *address, char **args)
{
	char *page = address - (uintptr_t)address % page_size;

	/* A new page may wait in the batch of any CPU, and only that CPU can take it out. */
	for (int tries = 0; is_present(page); tries++) {
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(tries % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
		check(tries < 1000 && !madvise(page, page_size, MADV_PAGEOUT), "MADV_PAGEOUT");
	}
	return run_step(args);
}

/* Keeps the next step's frames off the page that goes. */
static FRAME char **below_gap(char *address, char **args)
{
	char gap[MAX_PAGE_SIZE];

	keep(gap);
	return page_out(address, args);
}

FRAME char **step_page_out(char **args)
{
	return below_gap((char *)&args, args);
}

static char **handler_args;

static FRAME void handler(int number)
{
	(void)number;
	handler_args = run_step(handler_args);
}

FRAME char **step_signal(char **args)
{
	struct sigaction action = { .sa_handler = handler };

	handler_args = args;
	check(!sigaction(SIGUSR1, &action, NULL) && !kill(getpid(), SIGUSR1), "SIGUSR1");
	return handler_args;
}

/* The vDSO serves a coarse clock whatever the clock source, and stores the time itself. */
FRAME char **step_vdso(char **args)
{
	int fd = open_file(*args);

	check(!clock_gettime(CLOCK_MONOTONIC_COARSE, map_page(fd, 0)), "clock_gettime");
	close(fd);
	return args + 1;
}
