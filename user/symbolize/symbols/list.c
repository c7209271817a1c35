// SPDX-License-Identifier: GPL-2.0
#include "symbolize/symbols/list.h"

#include <string.h>

#include "base/bisect.h"

/* How far below an address to look for functions that overlap, which bounds the work. */
#define MAX_OVERLAPPING 1024

void symbol_list_add(struct symbol_list *list, u64 start, u64 size, u64 address, const char *name)
{
	if (!size || !*name)
		return;
	*vector_push(&list->symbols) = (struct listed_symbol){
		.start = start,
		.size = min(size, UINT64_MAX - start),
		.address = address,
		.name = list->names.size,
	};
	buffer_append(&list->names, name, strlen(name) + 1);
	list->sorted = false;
}

static int by_start(const void *left, const void *right)
{
	const struct listed_symbol *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(a->name, b->name);
}

static void sort(struct symbol_list *list)
{
	u64 reach = 0;

	vector_sort(&list->symbols, by_start);
	vector_for_each(symbol, &list->symbols) {
		reach = max(reach, symbol->start + symbol->size);
		symbol->reach = reach;
	}
	list->sorted = true;
}

const struct listed_symbol *symbol_list_find(struct symbol_list *list, u64 place)
{
	const struct listed_symbol *best = NULL;
	size_t count;

	if (!list->sorted)
		sort(list);
	count = vector_bisect(symbol, &list->symbols, symbol->start <= place);
	for (size_t back = 1; back <= min(count, MAX_OVERLAPPING); back++) {
		const struct listed_symbol *symbol = &list->symbols.items[count - back];

		if (symbol->reach <= place)
			break;
		if (place - symbol->start < symbol->size && (!best || symbol->name > best->name))
			best = symbol;
	}
	return best;
}

const char *symbol_list_name(const struct symbol_list *list, const struct listed_symbol *symbol)
{
	return (const char *)list->names.data + symbol->name;
}

void symbol_list_free(struct symbol_list *list)
{
	vector_free(&list->symbols);
	buffer_free(&list->names);
}
