// SPDX-License-Identifier: GPL-2.0
/* Steps that take memory and keep it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "leaks.h"
#include "workload.h"

#define NS_PER_S 1000000000LL

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void sleep_until(long long time_ns)
{
	struct timespec time = { time_ns / NS_PER_S, time_ns % NS_PER_S };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static inline __attribute__((always_inline)) void fill(volatile char *block, long size)
{
	for (long offset = 0; offset < size; offset += page_size)
		block[offset] = 1;
}

char **step_hold(char **args)
{
	int flags = MAP_ANONYMOUS | (strcmp(args[0], "shared") ? MAP_PRIVATE : MAP_SHARED);
	long size = strtol(args[1], NULL, 0) << 10;
	char *map = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);

	check(map != MAP_FAILED, "mmap");
	fill(map, size);
	return args + 2;
}

/* It never asks whether malloc() failed. */
static FRAME void leak_block(long size, long touched)
{
	fill(malloc(size), touched);
}

static FRAME void borrow_block(long size, long touched)
{
	char *block = malloc(size);

	if (block)
		fill(block, touched);
	free(block);
}

/* Large blocks are mappings of their own, which free() gives back. */
FRAME char **step_leak_large(char **args)
{
	long long start_ns = now_ns();

	/* Each block would get a huge page, and a small board would run out of RAM first. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (int round = 1; round <= (4LL << 30) / LARGE_BLOCK; round++) {
		borrow_block(LARGE_BLOCK / 16, 2 * LARGE_TOUCHED);
		leak_block(LARGE_BLOCK, LARGE_TOUCHED);
		puts(LARGE_LINE);
		fflush(stdout);
		sleep_until(start_ns + round * (NS_PER_S / 64));
	}
	return args;
}

/* The scratch buffer is the first to touch nearly every page that the leak then keeps. */
FRAME char **step_leak_small(char **args)
{
	const int rounds = 256, blocks = SMALL_TOTAL / SMALL_BLOCK / rounds;
	long long start_ns = now_ns();

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (int round = 1; round <= rounds; round++) {
		borrow_block(64 << 10, 64 << 10);
		for (int i = 0; i < blocks; i++)
			leak_block(SMALL_BLOCK, SMALL_BLOCK);
		sleep_until(start_ns + round * (3 * NS_PER_S / rounds));
	}
	printf("%lld\n", SMALL_TOTAL * NS_PER_S / (now_ns() - start_ns));
	return args;
}

static char *map_private(void *address, long size, int protection, int flags)
{
	char *map = mmap(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	check(map != MAP_FAILED, "mmap");
	return map;
}

/* Like Scudo, this allocator reserves a range and maps pieces of it again.  It reuses a freed piece. */
#define PIECE (64L << 10)
static char *unmapped_rest, *freed_piece;

static char *take_piece(void)
{
	char *piece = freed_piece;

	freed_piece = NULL;
	if (piece)
		return piece;
	unmapped_rest += PIECE;
	return map_private(unmapped_rest - PIECE, PIECE, PROT_READ | PROT_WRITE, MAP_FIXED);
}

static FRAME void borrow_piece(void)
{
	char *piece = take_piece();

	fill(piece, PIECE);
	freed_piece = piece;
}

static FRAME void leak_piece(void)
{
	fill(take_piece(), PIECE);
}

FRAME char **step_leak_in_own_heap(char **args)
{
	const long rounds = OWN_HEAP_TOTAL / PIECE;
	long long start_ns = now_ns();

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	unmapped_rest = map_private(NULL, 4 * OWN_HEAP_TOTAL, PROT_NONE, MAP_NORESERVE);
	for (long round = 1; round <= rounds; round++) {
		borrow_piece();
		leak_piece();
		sleep_until(start_ns + round * (NS_PER_S / rounds));
	}
	return args;
}

static FRAME void return_mapping(void)
{
	char *map = map_private(NULL, FAST_RETURNED, PROT_READ | PROT_WRITE, 0);

	fill(map, FAST_RETURNED);
	munmap(map, FAST_RETURNED);
}

static FRAME void leak_mapping(void)
{
	fill(map_private(NULL, FAST_LEAKED, PROT_READ | PROT_WRITE, 0), FAST_LEAKED);
}

FRAME char **step_leak_fast(char **args)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	for (int round = 0; round < FAST_ROUNDS; round++) {
		return_mapping();
		leak_mapping();
	}
	raise(SIGKILL);
	return args;
}
