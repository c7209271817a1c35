/* SPDX-License-Identifier: GPL-2.0 */
/* The table that Go's runtime walks its own stacks by, since Go 1.18.  Stripping leaves it. */
#ifndef SYMBOLIZE_ELF_GO_H
#define SYMBOLIZE_ELF_GO_H

#include "symbolize/elf/table.h"
#include "symbolize/unwind/rule.h"

/* A zeroed one is empty. */
struct go_table {
	struct symbol_table symbols;
	struct image *image;
	u32 instruction_size;
	u32 flags_offset;	/* in a function's description */
	/* Link addresses. */
	u64 text;
	u64 functions;
	u64 programs;
};

void go_table_init(struct go_table *go, struct image *image);
void go_table_deinit(struct go_table *go);
bool go_find_rule(const struct go_table *go, const struct abi_layout *abi, u64 address,
		  struct rule *rule);

#endif
