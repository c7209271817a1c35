/* SPDX-License-Identifier: GPL-2.0 */
/* A program or library that a recording mentions, and the names of its functions. */
#ifndef SYMBOLIZE_ELF_BINARY_H
#define SYMBOLIZE_ELF_BINARY_H

#include <sys/stat.h>

#include "recording/record.h"
#include "symbolize/elf/sysroot.h"

/* What a recording knows of a mapped file. */
struct binary_identity {
	const char *path;
	u64 size;		/* or 0 */
	u64 mtime_ns;		/* or 0 */
	bool coarse_mtime;	/* the disk keeps it to two seconds only */
	struct bytes build_id;	/* or empty */
	bool doubtful_path;	/* it was deleted, or is of another system */
};

struct binary {
	char *path;		/* on the device; "app.apk!/lib/libx.so" in an archive */
	struct bytes build_id;
	struct image *image;	/* NULL if the binary is missing, changed or no ELF file */
	char *problem;		/* then which, and the way out; else a warning, or NULL */
	bool archived;		/* the mapped file is an archive, and may hold others */
	u64 start;		/* of @image in the mapped file */
	u64 size;
	enum abi abi;		/* NR_ABIS with no image */

	char *source;		/* where @image was read from */
	struct sysroot *sysroot;
	struct binary_symbols *symbols;	/* NULL until they are needed */
};

/* Whether a file with that status is the recorded one, as far as that can tell. */
bool identity_fits(const struct binary_identity *identity, const struct stat *status,
		   bool in_sysroot);

/*
 * Finds what was mapped from @offset of a file, whose path may also be that of an
 * entry in an archive.  None of the three fails or prints.  @sysroot and the
 * identity's build id must outlive the binary.
 */
struct binary *binary_open(const struct binary_identity *identity, u64 offset,
			   struct sysroot *sysroot);
/* For code that has no file.  @contents may be empty. */
struct binary *binary_from_memory(const char *label, struct bytes contents,
				  struct sysroot *sysroot);
void binary_free(struct binary *binary);

/* Its path without the folder. */
const char *binary_file_name(const struct binary *binary);
/* Its separate debug file, or NULL. */
struct image *binary_debug_file(struct binary *binary);

/* These take link addresses. */

const struct symbol *binary_symbol(struct binary *binary, u64 address);
/* Where the first function above @address starts, or UINT64_MAX. */
u64 binary_next_symbol(struct binary *binary, u64 address);
/* The function's symbol, not demangled, as a new string, or NULL. */
char *binary_function_name(struct binary *binary, u64 address);

/* Calls @visit for each function in the symbol table of an open file.  False if it is not ELF. */
bool binary_list_functions(int fd, u64 size,
			   void (*visit)(u64 start, u64 size, const char *name, void *context),
			   void *context);

#endif
