// SPDX-License-Identifier: GPL-2.0
#include "symbols/binary.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbols/debug_file.h"
#include "symbols/demangle.h"
#include "symbols/zip.h"

#define FAT_MTIME_STEP_NS	(2 * NSEC_PER_SEC)
#define USE_SYSROOT		"give the recorded build with --sysroot"

struct search {
	const struct binary_identity *identity;
	u64 offset;
	struct bytes build_id;	/* that the binary must have, if not empty */
	bool in_sysroot;
	struct binary *binary;
};

/* Keeps the first reason, which is about the likeliest file. */
static void refuse(struct search *search, char *problem)
{
	if (search->binary->problem)
		free(problem);
	else
		search->binary->problem = problem;
}

static bool is_unchanged(const struct binary_identity *identity, const struct stat *status)
{
	u64 now = status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec;
	u64 then = identity->mtime_ns;

	return (u64)status->st_size == identity->size &&
	       (!then || max(now, then) - min(now, then) <=
				 (identity->coarse_mtime ? FAT_MTIME_STEP_NS : 0));
}

static bool is_the_one(struct search *search, const char *path, const struct stat *status,
		       const struct image *image, bool archived)
{
	const struct binary_identity *identity = search->identity;

	if (search->build_id.size) {
		AUTO_FREE char *wanted = build_id_text(search->build_id);
		AUTO_FREE char *found = build_id_text(image->build_id);

		if (image_has_build_id(image, search->build_id))
			return true;
		refuse(search, xasprintf("%s has build id %s, but %s was recorded: " USE_SYSROOT,
					 path, *found ? found : "none", wanted));
		return false;
	}
	if (!identity->size) {
		if (search->in_sysroot || !identity->doubtful_path)
			return true;
		refuse(search, xasprintf("%s may be another file than the recorded one, which has no build id: " USE_SYSROOT,
					 path));
		return false;
	}
	/* A copy has another time, and an unstripped one another size too. */
	if (search->in_sysroot ? !archived || (u64)status->st_size == identity->size :
				 is_unchanged(identity, status))
		return true;
	refuse(search, xasprintf("%s has changed since it was recorded: " USE_SYSROOT, path));
	return false;
}

static void adopt(struct search *search, const char *path, struct image *image,
		  const struct zip_member *member)
{
	struct binary *binary = search->binary;
	const char *recorded = search->identity->path;

	image_free(binary->image);
	free(binary->source);
	free(binary->problem);
	binary->problem = NULL;
	binary->image = image;
	binary->build_id = image->build_id;
	binary->source = xstrdup(path);
	if (member->name) {
		free(binary->path);
		binary->path = xasprintf("%s!/%s", recorded, member->name);
		binary->archived = true;
		binary->start = member->start;
	} else if (search->in_sysroot && !search->build_id.size) {
		binary->problem = xasprintf("%s is taken for %s unchecked, as the recording has no build id for it: link with --build-id, and record with --no-unwind",
					    path, recorded);
	}
}

static bool try_path(const char *path, void *context)
{
	struct search *search = context;
	struct zip_member member = {};
	struct image *image;
	struct stat status;
	int fd = open_regular(path, &status);
	bool found;

	if (fd < 0) {
		if (!search->in_sysroot)
			refuse(search, xasprintf("cannot open %s: %s: " USE_SYSROOT, path,
						 errno == EINVAL ? "Not a regular file" :
								   strerror(errno)));
		return false;
	}
	image = image_from_file(fd, 0, status.st_size);
	if (!image && zip_find(fd, status.st_size, search->offset, &member))
		image = image_from_file(fd, member.start, member.size);
	close(fd);

	if (!image && !search->in_sysroot)
		refuse(search, xasprintf("%s %s: " USE_SYSROOT, path,
					 !search->identity->size || is_unchanged(search->identity, &status) ?
					 "is not an ELF file" : "has changed since it was recorded"));
	found = image && !image_is_debug_only(image) &&
		is_the_one(search, path, &status, image, member.name);
	if (found)
		adopt(search, path, image, &member);
	else
		image_free(image);
	free(member.name);
	return found;
}

static struct binary *new_binary(const char *path, struct sysroot *sysroot)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->path = xstrdup(path);
	binary->sysroot = sysroot;
	return binary;
}

struct binary *binary_open(const struct binary_identity *identity, u64 offset,
			   struct sysroot *sysroot)
{
	struct binary *binary = new_binary(identity->path, sysroot);
	struct search search = { identity, offset, identity->build_id, false, binary };
	AUTO_FREE char *local_problem = NULL;
	GElf_Shdr section;

	binary->build_id = identity->build_id;
	/* If the very file is here, it is the measure of what the sysroot offers. */
	if (*identity->path == '/' && try_path(identity->path, &search)) {
		if (binary->archived || image_section(binary->image, ".symtab", &section))
			return binary;
		search.build_id = binary->build_id;
	}

	local_problem = binary->problem;
	binary->problem = NULL;
	search.in_sysroot = true;
	if (sysroot_search(sysroot, identity->path, search.build_id, try_path, &search) ||
	    binary->image)
		return binary;
	if (sysroot->path)
		refuse(&search, xasprintf("%s is not in the sysroot %s: copy it there",
					  identity->path, sysroot->path));
	refuse(&search, local_problem ? xstrdup(local_problem) :
			xasprintf("%s has no path here: " USE_SYSROOT, identity->path));
	return binary;
}

struct binary *binary_from_memory(const char *label, struct bytes contents,
				  struct sysroot *sysroot)
{
	struct binary *binary = new_binary(label, sysroot);

	binary->source = xstrdup(label);
	binary->image = image_from_memory(contents);
	if (binary->image)
		binary->build_id = binary->image->build_id;
	return binary;
}

void binary_free(struct binary *binary)
{
	for (size_t i = 0; i < ARRAY_SIZE(binary->tables); i++)
		symbol_table_deinit(&binary->tables[i]);
	image_free(binary->packed);
	image_free(binary->debug);
	image_free(binary->image);
	free(binary->source);
	free(binary->problem);
	free(binary->path);
	free(binary);
}

static void read_symbols(struct binary *binary)
{
	struct symbol_table *tables = binary->tables;
	GElf_Shdr section;

	if (binary->symbols_read || !binary->image)
		return;
	binary->symbols_read = true;
	if (!image_section(binary->image, ".symtab", &section) ||
	    image_section(binary->image, ".gnu_debuglink", &section))
		binary->debug = debug_file_find(binary->image, binary->source, binary->path,
						binary->sysroot);
	if (!binary->debug)
		binary->packed = debug_file_unpack(binary->image);

	/* An exported name is the one that people know; MiniDebugInfo has only the rest. */
	symbol_table_init(&tables[0], binary->image, SHT_DYNSYM);
	symbol_table_init(&tables[1], binary->debug ?: binary->image, SHT_SYMTAB);
	symbol_table_init(&tables[2], binary->packed, SHT_SYMTAB);
}

struct image *binary_debug_file(struct binary *binary)
{
	read_symbols(binary);
	return binary->debug ?: binary->packed;
}

static const struct symbol *find(struct binary *binary, u64 address,
				 const struct symbol_table **table)
{
	const struct symbol *symbol = NULL;

	read_symbols(binary);
	for (size_t i = 0; !symbol && i < ARRAY_SIZE(binary->tables); i++) {
		*table = &binary->tables[i];
		symbol = symbol_table_find(*table, address);
	}
	return symbol;
}

const struct symbol *binary_symbol(struct binary *binary, u64 address)
{
	const struct symbol_table *table;

	return find(binary, address, &table);
}

u64 binary_next_symbol(struct binary *binary, u64 address)
{
	u64 next = UINT64_MAX;

	read_symbols(binary);
	for (size_t i = 0; i < ARRAY_SIZE(binary->tables); i++) {
		const struct symbol *symbol = symbol_table_next(&binary->tables[i], address);

		if (symbol)
			next = min(next, symbol->start);
	}
	return next;
}

char *binary_function_name(struct binary *binary, u64 address)
{
	const struct symbol_table *table;
	const struct symbol *symbol = find(binary, address, &table);
	AUTO_FREE char *name = symbol ? symbol_table_name(table, symbol) : NULL;

	return name ? demangle(name) : NULL;
}
