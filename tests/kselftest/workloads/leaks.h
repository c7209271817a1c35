/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WORKLOADS_LEAKS_H
#define WORKLOADS_LEAKS_H

/* "leak-large" touches this much of each block, and prints this line for each. */
#define LARGE_LINE	"one more block"
#define LARGE_BLOCK	(16L << 20)
#define LARGE_TOUCHED	(96L << 10)

/* "leak-small" prints how many bytes it leaked each second. */
#define SMALL_BLOCK	2048
#define SMALL_TOTAL	(8L << 20)

/* "leak-in-own-heap" leaks this much. */
#define OWN_HEAP_TOTAL	(16L << 20)

/* In each round, "leak-fast" leaks one block and gives a larger one back. */
#define FAST_ROUNDS	24
#define FAST_LEAKED	(1L << 20)
#define FAST_RETURNED	(4L << 20)

/* Where "crash" writes. */
#define BAD_ADDRESS	0x128

#endif
