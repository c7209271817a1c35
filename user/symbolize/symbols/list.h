/* SPDX-License-Identifier: GPL-2.0 */
/* Functions that someone has listed for us: in a capture, or in a perf map. */
#ifndef SYMBOLIZE_SYMBOLS_LIST_H
#define SYMBOLIZE_SYMBOLS_LIST_H

#include "base/buffer.h"
#include "base/vector.h"

struct listed_symbol {
	u64 start;
	u64 size;
	u64 address;	/* to show for @start */
	u64 reach;	/* the furthest end of this one and those below it */
	size_t name;	/* where it is in the names, which also tells the later from the earlier */
};

/* A zeroed one is empty. */
struct symbol_list {
	VECTOR(struct listed_symbol) symbols;
	struct buffer names;
	bool sorted;
};

void symbol_list_add(struct symbol_list *list, u64 start, u64 size, u64 address, const char *name);
/* Of those that cover @place, the one that was added last; or NULL. */
const struct listed_symbol *symbol_list_find(struct symbol_list *list, u64 place);
const char *symbol_list_name(const struct symbol_list *list, const struct listed_symbol *symbol);
void symbol_list_free(struct symbol_list *list);

#endif
