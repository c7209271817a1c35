/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One little-endian ELF file, read piece by piece into private memory.  Mapping
 * the file would let whoever truncates it kill us with SIGBUS, and reading it
 * whole would not fit a small board.
 */
#ifndef SYMBOLIZE_ELF_IMAGE_H
#define SYMBOLIZE_ELF_IMAGE_H

#include <gelf.h>

#include "base/vector.h"
#include "recording/record.h"

struct image {
	Elf *elf;		/* sees the headers, and whatever image_load() has read */
	GElf_Ehdr header;
	VECTOR(GElf_Phdr) segments;
	struct bytes build_id;

	int fd;			/* or -1 if all of it is in memory */
	u64 start;		/* in that file */
	size_t size;
	u8 *data;
	bool *block_loaded;
	u64 window_address;	/* where image_word() has last read */
	struct bytes window;
};

#define image_for_each_segment(segment, image) \
	for (const GElf_Phdr *segment = (image)->segments.items; \
	     (segment) && (segment) < (image)->segments.items + (image)->segments.count; (segment)++)

/* These print nothing, and return NULL for what is not such a file. */

/* The descriptor stays the caller's. */
struct image *image_from_file(int fd, u64 start, u64 size);
struct image *image_from_path(const char *path);
struct image *image_from_memory(struct bytes contents);
void image_free(struct image *image);

/* Bytes by their offset in the file, in place until image_free(); or NULL. */
const u8 *image_load(struct image *image, u64 offset, u64 size);
/* The same for bytes that are needed only once. */
bool image_copy(const struct image *image, u64 offset, void *to, size_t size);
/* Up to @most bytes by their link address; fewer where the segment ends. */
struct bytes image_at(struct image *image, u64 address, u64 most);
/* The same for bytes that end at @address. */
struct bytes image_before(struct image *image, u64 address, u64 most);
/* A number of up to 4 bytes, or 0 where there is none.  It is quick for neighbours. */
u32 image_word(struct image *image, u64 address, size_t size);

/* Finds the link address of the code at an offset in the file. */
bool image_code_address(const struct image *image, u64 offset, u64 *address);
/* NR_ABIS for any other. */
enum abi image_abi(const struct image *image);
bool image_has_code(const struct image *image, u64 address);
/* A file from "objcopy --only-keep-debug" has addresses, but nothing at them. */
bool image_is_debug_only(const struct image *image);
bool image_has_build_id(const struct image *image, struct bytes build_id);
/* The CRC-32 of @size bytes from @offset on, continued from *@checksum. */
bool image_checksum(const struct image *image, u64 offset, u64 size, u32 *checksum);
/* One that stripping leaves as it is; or 0. */
u32 image_code_checksum(const struct image *image);

const GElf_Phdr *image_segment(const struct image *image, u32 type);
/* Finds a section that has contents. */
bool image_section(const struct image *image, const char *name, GElf_Shdr *section);
/* The contents of a section; empty if there is none. */
struct bytes image_load_section(struct image *image, const char *name);

static inline size_t image_word_size(const struct image *image)
{
	return image->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
}

#endif
