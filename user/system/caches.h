/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYSTEM_CACHES_H
#define SYSTEM_CACHES_H

#include "base/types.h"

/* Drops what is clean and not mapped, of the page cache and of inodes and dentries. */
int caches_drop(const char *way_out);
/* The bytes of files in the page cache, as the kernel counts them. */
u64 caches_size(void);
/* Clauses that each start with "; ", about who keeps those there.  The caller frees it. */
char *caches_describe_holders(void);

/* For reading a little of a file that the target is yet to load. */
struct peek {
	int fd;
	size_t size;
	u8 *cached;		/* as mincore() gave it before, or NULL */
};

struct peek peek_begin(int fd, size_t size);
/* Drops the pages that have come into the cache since. */
void peek_end(struct peek *peek);

#endif
