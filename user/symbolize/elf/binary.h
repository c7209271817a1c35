/* SPDX-License-Identifier: GPL-2.0 */
/* A program or library that a recording mentions, and the names of its functions. */
#ifndef SYMBOLIZE_ELF_BINARY_H
#define SYMBOLIZE_ELF_BINARY_H

#include "symbolize/places.h"
#include "symbolize/symbols/identity.h"
#include "symbolize/symbols/source_line.h"

struct binary {
	char *path;		/* on the device; "app.apk!/lib/libx.so" in an archive */
	struct bytes build_id;
	struct image *image;	/* NULL if the binary is missing, changed or no ELF file */
	char *problem;		/* then which, and the way out; else a warning, or NULL */
	bool replaceable;	/* with no image: a copy in a sysroot would be taken */
	bool archived;		/* the mapped file is an archive, and may hold others */
	u64 start;		/* of @image in the mapped file */
	u64 size;
	enum abi abi;		/* NR_ABIS with no image */

	u32 archive_checksum;
	struct held_file place;	/* of @image */
	char *own_folder;
	struct places *places;
	struct binary_symbols *symbols;	/* NULL until they are needed */
};

/*
 * Finds what was mapped from @offset of file @id, whose path may also be that of an
 * entry in an archive.  Neither function fails or prints.  @places and @identity's
 * path and build id must outlive the binary.
 */
struct binary *binary_open(const struct identity *identity, u32 id, u64 offset,
			   struct places *places);
/* For code that has no file.  @contents may be empty. */
struct binary *binary_from_memory(const char *label, struct bytes contents, struct places *places);
void binary_free(struct binary *binary);

/* Its path without the folder. */
const char *binary_file_name(const struct binary *binary);
/* What a BINARY record has to know its file by, if there is no build id. */
u32 binary_checksum(const struct binary *binary);
/* Its separate debug file, or NULL. */
struct image *binary_debug_file(struct binary *binary);
/* It is empty unless the binary is a Go program. */
const struct go_table *binary_go_table(struct binary *binary);

/* These take link addresses. */

const struct symbol *binary_symbol(struct binary *binary, u64 address);
/* Where the first function above @address starts, or UINT64_MAX. */
u64 binary_next_symbol(struct binary *binary, u64 address);
/* The function's symbol, not demangled, as a new string, or NULL. */
char *binary_function_name(struct binary *binary, u64 address);
/* @found has one empty line, for that function.  Fills it in, and adds those inlined into it. */
void binary_source_lines(struct binary *binary, u64 address, struct source_lines *found);

typedef void function_visitor(u64 start, u64 size, const char *name, void *context);

void binary_visit_functions(struct binary *binary, function_visitor *visit, void *context);
/* The same for the symbol table of an open file.  False if it is not ELF. */
bool binary_list_functions(int fd, u64 size, function_visitor *visit, void *context);

#endif
