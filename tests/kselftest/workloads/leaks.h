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

/* Where "crash" writes. */
#define BAD_ADDRESS	0x128

#endif
