/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the very binary that a recording has mapped, and refuses every other. */
#ifndef SYMBOLIZE_ELF_LOCATE_H
#define SYMBOLIZE_ELF_LOCATE_H

#include "symbolize/elf/image.h"
#include "symbolize/elf/sysroot.h"
#include "symbolize/held.h"
#include "symbolize/symbols/identity.h"

/* The caller frees the image and the strings that are not const.  Most is as in struct binary. */
struct located {
	char *path;
	struct image *image;
	char *problem;
	bool replaceable;
	bool archived;
	u32 archive_checksum;
	u64 start;
	u64 size;
	char *folder;		/* in which it was found, unless it is the held file */
	const char *root;	/* the held root under which it was found, or NULL */
};

/* @file and @held may be NULL. */
struct located locate_binary(const struct identity *identity, u64 offset,
			     const struct held_file *file, const struct held *held,
			     struct sysroot *sysroot);

#endif
