// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/debug_file.h"

#include <lzma.h>
#include <string.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/memory.h"

#define DEBUG_FOLDER		"/usr/lib/debug"
#define PIECE_SIZE		65536
#define MAX_UNPACKED_SIZE	(256U << 20)

struct search {
	const struct image *stripped;
	u32 checksum;		/* from .gnu_debuglink */
	struct image *found;
};

static bool has_checksum(const struct image *image, u32 wanted)
{
	AUTO_FREE u8 *piece = xcalloc(PIECE_SIZE, 1);
	u32 checksum = 0;

	for (size_t done = 0; done < image->size; done += PIECE_SIZE) {
		size_t size = min(image->size - done, PIECE_SIZE);

		if (!image_copy(image, done, piece, size))
			return false;
		checksum = crc32(checksum, piece, size);
	}
	return checksum == wanted;
}

static bool try_path(const char *path, void *context)
{
	struct search *search = context;
	struct bytes build_id = search->stripped->build_id;
	struct image *image = image_from_path(path);
	GElf_Shdr section;

	if (image && image_section(image, ".symtab", &section) &&
	    (build_id.size ? image_has_build_id(image, build_id) :
			     has_checksum(image, search->checksum)))
		search->found = image;
	else
		image_free(image);
	return search->found;
}

static bool try_build_id(struct search *search, const char *root, const char *folder)
{
	AUTO_FREE char *whole = xasprintf("%s%s", root, folder);
	AUTO_FREE char *path = build_id_path(whole, search->stripped->build_id, ".debug");

	return try_path(path, search);
}

/* Tries PREFIX, the folder of @binary, and then INFIX and @link. */
static bool try_link(struct search *search, const char *prefix, const char *binary,
		     const char *infix, const char *link)
{
	int length = (int)(basename(binary) - binary);
	AUTO_FREE char *path = xasprintf("%s%.*s%s%s", prefix, length, binary, infix, link);

	return try_path(path, search);
}

struct image *debug_file_find(struct image *image, const char *source, const char *path,
			      struct sysroot *sysroot)
{
	struct bytes section = image_load_section(image, ".gnu_debuglink");
	struct cursor in = cursor_over(section.data, section.size);
	const char *link = basename(cursor_string(&in));
	struct search search = { .stripped = image };

	cursor_take(&in, -in.position & 3);
	search.checksum = cursor_uint(&in, 4);

	if (image->build_id.size &&
	    ((sysroot->path && (try_build_id(&search, sysroot->path, DEBUG_FOLDER) ||
				try_build_id(&search, sysroot->path, ""))) ||
	     try_build_id(&search, "", DEBUG_FOLDER)))
		return search.found;
	if (*link && (try_link(&search, "", source, "", link) ||
		      try_link(&search, "", source, ".debug/", link) ||
		      try_link(&search, DEBUG_FOLDER, path, "", link)))
		return search.found;
	if (*link || image->build_id.size)
		sysroot_search(sysroot, *link ? link : path, image->build_id, try_path, &search);
	return search.found;
}

struct image *debug_file_unpack(struct image *image)
{
	struct bytes packed = image_load_section(image, ".gnu_debugdata");
	lzma_stream stream = LZMA_STREAM_INIT;
	struct image *unpacked = NULL;
	struct buffer contents = {};
	lzma_ret state;

	if (!packed.size)
		return NULL;
	state = lzma_stream_decoder(&stream, MAX_UNPACKED_SIZE, 0);
	stream.next_in = packed.data;
	stream.avail_in = packed.size;
	while (state == LZMA_OK && contents.size < MAX_UNPACKED_SIZE) {
		stream.next_out = buffer_reserve(&contents, PIECE_SIZE);
		stream.avail_out = PIECE_SIZE;
		state = lzma_code(&stream, LZMA_FINISH);
		contents.size += PIECE_SIZE - stream.avail_out;
	}
	lzma_end(&stream);
	if (state == LZMA_STREAM_END)
		unpacked = image_from_memory((struct bytes){ contents.data, contents.size });
	buffer_free(&contents);
	return unpacked;
}
