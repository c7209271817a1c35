// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/debug_file.h"

#include <lzma.h>
#include <string.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/memory.h"

#define DEBUG_FOLDER		"/usr/lib/debug"
#define PIECE_SIZE		65536
#define MAX_UNPACKED_SIZE	(256U << 20)

struct search {
	struct bytes build_id;
	const char *section;	/* that it must have, or NULL */
	const char *link;	/* from .gnu_debuglink, or "" */
	u32 checksum;		/* likewise */
	struct image *found;
};

static bool has_checksum(const struct image *image, u32 wanted)
{
	u32 checksum = 0;

	return image_checksum(image, 0, image->size, &checksum) && checksum == wanted;
}

static bool try_path(const char *path, void *context)
{
	struct search *search = context;
	struct image *image = image_from_path(path);
	GElf_Shdr section;

	if (image && (!search->section || image_section(image, search->section, &section)) &&
	    (search->build_id.size ? image_has_build_id(image, search->build_id) :
				     has_checksum(image, search->checksum)))
		search->found = image;
	else
		image_free(image);
	return search->found;
}

static bool try_build_id(struct search *search, const char *root, const char *folder)
{
	AUTO_FREE char *whole = NULL;
	AUTO_FREE char *path = NULL;

	if (!root || !search->build_id.size)
		return false;
	whole = xasprintf("%s%s", root, folder);
	path = build_id_path(whole, search->build_id, ".debug");
	return try_path(path, search);
}

static bool try_link(struct search *search, const char *folder, const char *below)
{
	AUTO_FREE char *path = NULL;

	if (!folder || !*search->link)
		return false;
	path = xasprintf("%s%s/%s", folder, below, search->link);
	return try_path(path, search);
}

static bool try_root(struct search *search, const char *root, const char *binary)
{
	AUTO_FREE char *mirror = xasprintf(DEBUG_FOLDER "%.*s", (int)(basename(binary) - binary), binary);

	return try_build_id(search, root, DEBUG_FOLDER) || try_link(search, root, mirror);
}

struct image *debug_file_find(struct image *image, const struct held_file *place,
			      struct sysroot *sysroot)
{
	struct bytes section = image_load_section(image, ".gnu_debuglink");
	struct cursor in = cursor_over(section.data, section.size);
	struct search search = { image->build_id, ".symtab", .link = basename(cursor_string(&in)) };

	cursor_take(&in, -in.position & 3);
	search.checksum = cursor_uint(&in, 4);
	if (!*search.link && !image->build_id.size)
		return NULL;

	if (!(place->debug_file && try_path(place->debug_file, &search)) &&
	    !try_root(&search, sysroot->path, place->path) &&
	    !try_build_id(&search, sysroot->path, "") &&
	    !try_root(&search, place->root, place->path) && !try_root(&search, "", place->path) &&
	    !try_link(&search, place->folder, "") && !try_link(&search, place->folder, "/.debug"))
		sysroot_search(sysroot, *search.link ? search.link : place->path, image->build_id,
			       try_path, &search);
	return search.found;
}

struct image *debug_file_find_shared(const char *path, struct bytes build_id,
				     const struct held_file *place, struct sysroot *sysroot)
{
	const char *const roots[] = { sysroot->path, place->root, "" };
	struct search search = { .build_id = build_id, .link = path };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (try_build_id(&search, roots[i], DEBUG_FOLDER) || try_link(&search, roots[i], ""))
			return search.found;
	if (!try_link(&search, place->folder, ""))
		sysroot_search(sysroot, path, build_id, try_path, &search);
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
