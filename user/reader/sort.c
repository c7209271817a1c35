// SPDX-License-Identifier: GPL-2.0
#include "reader/sort.h"

#include <string.h>

#include "base/memory.h"

#undef qsort

static int (*item_order)(const void *, const void *);

static int by_item_then_place(const void *first, const void *second)
{
	const u8 *a = *(const u8 *const *)first, *b = *(const u8 *const *)second;

	return item_order(a, b) ?: compare(a, b);
}

void stable_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *))
{
	AUTO_FREE u8 *copy = memcpy(xcalloc(count, size), items, count * size);
	AUTO_FREE u8 **places = xcalloc(count, sizeof(*places));

	for (size_t i = 0; i < count; i++)
		places[i] = copy + i * size;
	item_order = order;
	qsort(places, count, sizeof(*places), by_item_then_place);
	for (size_t i = 0; i < count; i++)
		memcpy((u8 *)items + i * size, places[i], size);
}
