// SPDX-License-Identifier: GPL-2.0
/*
 * A packed block is two masks, of the pages that have a flag and of those among them
 * that differ from the one before, and then a LEB128 number or two for each that differs.
 */
#include "model/pages.h"

#include <string.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/memory.h"

#define BLOCK_PAGES	64
#define CACHED_BLOCKS	4096
/* Two terabytes of distinct 4 KiB pages. */
#define MAX_BLOCKS	(1U << 23)
#define ORDER_BITS	4
#define MAX_PACKED_SIZE	(2 * sizeof(u64) + 2ULL * BLOCK_PAGES * ULEB128_MAX_SIZE)

struct cached_block {
	bool taken;
	u32 number;
	struct page pages[BLOCK_PAGES];
};

static u8 *pack(const struct page pages[BLOCK_PAGES])
{
	u8 packed[MAX_PACKED_SIZE], *out = packed + 2 * sizeof(u64);
	u64 masks[2] = {};
	struct page last = {};

	for (int i = 0; i < BLOCK_PAGES; i++) {
		bool other_load = pages[i].cell != last.cell || pages[i].order != last.order;

		if (!pages[i].flags)
			continue;
		masks[0] |= 1ULL << i;
		if (!other_load && pages[i].flags == last.flags)
			continue;
		masks[1] |= 1ULL << i;
		last = pages[i];
		out = store_uleb128(out, (u64)last.flags << 1 | other_load);
		if (other_load)
			out = store_uleb128(out, (u64)last.cell << ORDER_BITS | last.order);
	}
	if (!masks[0])
		return NULL;
	memcpy(packed, masks, sizeof(masks));
	return memcpy(xreallocarray(NULL, out - packed, 1), packed, out - packed);
}

static void unpack(const u8 *packed, struct page pages[BLOCK_PAGES])
{
	struct cursor in = cursor_over(packed, MAX_PACKED_SIZE);
	struct page last = {};
	u64 masks[2];

	memset(pages, 0, BLOCK_PAGES * sizeof(*pages));
	if (!packed)
		return;
	memcpy(masks, packed, sizeof(masks));
	cursor_seek(&in, sizeof(masks));
	for (int i = 0; i < BLOCK_PAGES; i++) {
		if (masks[1] >> i & 1) {
			u64 number = cursor_uleb128(&in);

			last.flags = number >> 1;
			if (number & 1) {
				number = cursor_uleb128(&in);
				last.cell = number >> ORDER_BITS;
				last.order = number & ((1U << ORDER_BITS) - 1);
			}
		}
		if (masks[0] >> i & 1)
			pages[i] = last;
	}
}

/* Marking waits until a block is next needed, so that an unresolved fault costs no sweep. */
static void catch_up(const struct page_map *map, struct page_block *block,
		     struct page pages[BLOCK_PAGES])
{
	if (block->nr_unresolved == map->nr_unresolved)
		return;
	block->nr_unresolved = map->nr_unresolved;
	for (int i = 0; i < BLOCK_PAGES; i++)
		if (pages[i].flags & PAGE_RESIDENT)
			pages[i].flags |= PAGE_UNRESOLVED;
}

static struct cached_block *fetch(struct page_map *map, u32 number)
{
	struct page_block *block = &map->blocks.items[number];
	struct cached_block *cached;

	if (!map->cache)
		map->cache = xcalloc(CACHED_BLOCKS, sizeof(*map->cache));
	cached = &map->cache[number % CACHED_BLOCKS];
	if (!cached->taken || cached->number != number) {
		if (cached->taken)
			map->blocks.items[cached->number].packed = pack(cached->pages);
		unpack(block->packed, cached->pages);
		free(block->packed);
		block->packed = NULL;
		cached->taken = true;
		cached->number = number;
	}
	catch_up(map, block, cached->pages);
	return cached;
}

struct page *page_map_get(struct page_map *map, u32 file, u64 index)
{
	const struct page_block wanted = { .index = index - index % BLOCK_PAGES, .file = file };
	const struct page_block *latest = map->latest ? &map->blocks.items[map->latest->number] : NULL;

	if (!latest || latest->index != wanted.index || latest->file != file) {
		u32 number = lookup_add(&map->lookup, &map->blocks, &wanted,
					offsetof(struct page_block, nr_unresolved));

		map->latest = fetch(map, number);
		if (number >= MAX_BLOCKS)
			return NULL;
	}
	return &map->latest->pages[index % BLOCK_PAGES];
}

void page_map_mark_unresolved(struct page_map *map)
{
	map->nr_unresolved++;
	map->latest = NULL;
}

void page_map_visit(struct page_map *map,
		    void (*visit)(void *context, u32 file, u64 index, const struct page *page),
		    void *context)
{
	for (u32 number = 0; number < map->blocks.count; number++) {
		struct cached_block *cached = &map->cache[number % CACHED_BLOCKS];
		struct page unpacked[BLOCK_PAGES], *pages = cached->pages;
		struct page_block block = map->blocks.items[number];

		if (cached->number != number) {
			pages = unpacked;
			unpack(block.packed, pages);
		}
		catch_up(map, &block, pages);
		for (int i = 0; i < BLOCK_PAGES; i++)
			if (pages[i].flags)
				visit(context, block.file, block.index + i, &pages[i]);
	}
}

void page_map_free(struct page_map *map)
{
	vector_for_each(block, &map->blocks)
		free(block->packed);
	vector_free(&map->blocks);
	lookup_free(&map->lookup);
	free(map->cache);
	*map = (struct page_map){};
}
