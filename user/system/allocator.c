// SPDX-License-Identifier: GPL-2.0
/*
 * Once a large block has been freed, glibc takes the next ones from its heap, where a
 * growing table leaves its old copies behind.  With a fixed limit, it never does.
 */
#include <malloc.h>

#ifdef M_MMAP_THRESHOLD
static __attribute__((constructor)) void map_large_blocks(void)
{
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
}
#endif
