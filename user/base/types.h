/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_TYPES_H
#define BASE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

/* Memory that someone else owns. */
struct bytes {
	const u8 *data;
	size_t size;
};

#define NO_ID			UINT32_MAX
#define NSEC_PER_SEC		1000000000ULL
#define NSEC_PER_MSEC		1000000ULL

#define ARRAY_SIZE(a)		(sizeof(a) / sizeof((a)[0]))

/* These evaluate each argument once, so that it may be a call that reads or allocates. */
#define DIV_ROUND_UP(n, d)	({ __typeof__((d) + 0) d_ = (d); ((n) + d_ - 1) / d_; })
#define WITH_BOTH(a, b, result)	({ __typeof__(1 ? (a) : (b)) a_ = (a), b_ = (b); result; })
#define min(a, b)		WITH_BOTH(a, b, a_ < b_ ? a_ : b_)
#define max(a, b)		WITH_BOTH(a, b, a_ > b_ ? a_ : b_)
/* -1, 0 or 1, for qsort(). */
#define compare(a, b)		WITH_BOTH(a, b, (a_ > b_) - (a_ < b_))

#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))

/* For the rare path of a function that runs for each event. */
#define NOINLINE __attribute__((noinline))
#define PRINTF_LIKE(string, first)	__attribute__((format(printf, string, first)))
#define CLEANUP(function)		__attribute__((cleanup(function)))

#endif
