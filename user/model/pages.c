// SPDX-License-Identifier: GPL-2.0
/*
 * A packed block is two masks, of the pages that have a flag and of those among them
 * that differ from the one before, and then a number or two for each that differs.
 * All are LEB128, so that a small file's block needs no memory of its own.
 */
#include "model/pages.h"

#include <string.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/memory.h"

#define BLOCK_PAGES	64
#define CACHED_BLOCKS	2048
/* Two terabytes of distinct 4 KiB pages. */
#define MAX_BLOCKS	(1U << 23)
#define ORDER_BITS	4
#define MAX_PACKED_SIZE	(2ULL * (1 + BLOCK_PAGES) * ULEB128_MAX_SIZE)

struct cached_block {
	bool taken;
	u32 number;
	struct page pages[BLOCK_PAGES];
};

static void free_packed(struct page_block *block)
{
	if (block->is_large)
		free(block->large);
	block->is_large = false;
	memset(block->small, 0, sizeof(block->small));
}

static void pack(struct page_block *block, const struct page pages[BLOCK_PAGES])
{
	u8 packed[MAX_PACKED_SIZE], numbers[MAX_PACKED_SIZE], *out = numbers, *end;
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
	end = store_uleb128(store_uleb128(packed, masks[0]), masks[1]);
	memcpy(end, numbers, out - numbers);
	end += out - numbers;
	block->is_large = end > packed + sizeof(block->small);
	if (block->is_large)
		block->large = xreallocarray(NULL, end - packed, 1);
	memcpy(block->is_large ? block->large : block->small, packed, end - packed);
}

static void unpack(const struct page_block *block, struct page pages[BLOCK_PAGES])
{
	struct cursor in = cursor_over(block->is_large ? block->large : block->small, MAX_PACKED_SIZE);
	struct page last = {};
	u64 masks[2];

	memset(pages, 0, BLOCK_PAGES * sizeof(*pages));
	masks[0] = cursor_uleb128(&in);
	masks[1] = cursor_uleb128(&in);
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
			pack(&map->blocks.items[cached->number], cached->pages);
		unpack(block, cached->pages);
		free_packed(block);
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
					offsetof(struct page_block, file) + sizeof(file));

		map->latest = fetch(map, number);
		if (number >= MAX_BLOCKS)
			return NULL;
	}
	return &map->latest->pages[index % BLOCK_PAGES];
}

void page_map_mark_unresolved(struct page_map *map)
{
	map->nr_unresolved = (map->nr_unresolved + 1) & INT32_MAX;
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
			unpack(&block, pages);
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
		free_packed(block);
	vector_free(&map->blocks);
	lookup_free(&map->lookup);
	free(map->cache);
	*map = (struct page_map){};
}
