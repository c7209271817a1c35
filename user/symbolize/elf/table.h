/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An image's functions, sorted by address.  Their names stay in the file until
 * asked for, since few are and they can take a hundred megabytes.
 */
#ifndef SYMBOLIZE_ELF_TABLE_H
#define SYMBOLIZE_ELF_TABLE_H

#include "symbolize/elf/image.h"

struct symbol {
	u64 start;
	u32 size;
	u32 name : 31;	/* where it is among the strings */
	u32 thumb : 1;
};

/* A zeroed one is empty. */
struct symbol_table {
	const struct image *image;
	GElf_Shdr strings;
	VECTOR(struct symbol) symbols;
};

/* Reads the section of @type, SHT_SYMTAB or SHT_DYNSYM, if @image has one. */
void symbol_table_init(struct symbol_table *table, const struct image *image, u32 type);
void symbol_table_deinit(struct symbol_table *table);

/* The function that covers @address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, u64 address);
/* The first function that starts above @address, or NULL. */
const struct symbol *symbol_table_next(const struct symbol_table *table, u64 address);
/* The plainest of the names that @symbol goes by, as a new string; or NULL. */
char *symbol_table_name(const struct symbol_table *table, const struct symbol *symbol);

#endif
