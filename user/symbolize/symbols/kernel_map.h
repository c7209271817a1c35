/* SPDX-License-Identifier: GPL-2.0 */
/* Names kernel addresses from a vmlinux or a System.map. */
#ifndef SYMBOLIZE_SYMBOLS_KERNEL_MAP_H
#define SYMBOLIZE_SYMBOLS_KERNEL_MAP_H

#include "base/buffer.h"
#include "base/vector.h"

struct kernel_symbol {
	u64 address;
	u32 name;	/* where it is in the names; NO_ID where code ends */
};

/* A zeroed one names nothing. */
struct kernel_map {
	VECTOR(struct kernel_symbol) symbols;
	struct buffer names;
	u64 slide;	/* what KASLR added */
};

/* The running kernel had the function @anchor at @anchor_address, unless that is 0. */
int kernel_map_load(struct kernel_map *map, const char *path, const char *anchor,
		    u64 anchor_address);
void kernel_map_free(struct kernel_map *map);

/* The function that a return address of the running kernel leads to, or NULL. */
const char *kernel_map_name(const struct kernel_map *map, u64 return_address);

#endif
