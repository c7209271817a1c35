// SPDX-License-Identifier: GPL-2.0
#include "model/pages.h"

#include <string.h>

#define BLOCK_PAGES	32
/* A terabyte of distinct 4 KiB pages. */
#define MAX_BLOCKS	(1U << 23)

struct page *page_map_get(struct page_map *map, u32 file, u64 index)
{
	const u64 key[] = { file, index / BLOCK_PAGES };

	if (!map->pages.count || key[0] != map->latest_key[0] || key[1] != map->latest_key[1]) {
		u32 block = index_add(&map->blocks, key, sizeof(key), NULL);

		if (block >= MAX_BLOCKS)
			return NULL;
		vector_grow(&map->pages, ((size_t)block + 1) * BLOCK_PAGES);
		memcpy(map->latest_key, key, sizeof(key));
		map->latest_block = block;
	}
	return &map->pages.items[(size_t)map->latest_block * BLOCK_PAGES + index % BLOCK_PAGES];
}

void page_map_free(struct page_map *map)
{
	index_free(&map->blocks);
	vector_free(&map->pages);
}
