// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/binary.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbolize/elf/debug_file.h"
#include "symbolize/elf/table.h"
#include "symbolize/symbols/zip.h"

#define FAT_MTIME_STEP_NS	(2 * NSEC_PER_SEC)
#define USE_SYSROOT		"give the recorded build with --sysroot"
#define NR_TABLES		3

struct binary_symbols {
	struct image *debug;
	struct image *packed;
	struct symbol_table tables[NR_TABLES];
};

struct search {
	const struct binary_identity *identity;
	u64 offset;
	struct bytes build_id;	/* that the binary must have, if not empty */
	bool in_sysroot;
	struct binary *binary;
	const char *entry;	/* its name, if the recorded path has one */
};

/* Keeps the first reason, which is about the likeliest file. */
static void refuse(struct search *search, char *problem)
{
	if (search->binary->problem)
		free(problem);
	else
		search->binary->problem = problem;
}

bool identity_fits(const struct binary_identity *identity, const struct stat *status,
		   bool in_sysroot)
{
	u64 now = status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec;
	u64 then = identity->mtime_ns;

	if (!identity->size)
		return in_sysroot || !identity->doubtful_path;
	/* A copy has another time. */
	return (u64)status->st_size == identity->size &&
	       (in_sysroot || !then || max(now, then) - min(now, then) <=
					       (identity->coarse_mtime ? FAT_MTIME_STEP_NS : 0));
}

static const char *why_not_it(const struct binary_identity *identity)
{
	return identity->size ? "has changed since it was recorded" :
				"may be another file than the recorded one, which has no build id";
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
	/* An unstripped copy has another size. */
	if ((search->in_sysroot && !archived) || identity_fits(identity, status, search->in_sysroot))
		return true;
	refuse(search, xasprintf("%s %s: " USE_SYSROOT, path, why_not_it(identity)));
	return false;
}

static void set_image(struct binary *binary, struct image *image)
{
	binary->image = image;
	binary->build_id = image->build_id;
	binary->abi = image_abi(image);
}

static void adopt(struct search *search, const char *path, struct image *image,
		  const char *entry)
{
	struct binary *binary = search->binary;
	const char *recorded = search->identity->path;

	image_free(binary->image);
	free(binary->source);
	free(binary->problem);
	binary->problem = NULL;
	set_image(binary, image);
	binary->source = xstrdup(path);
	if (entry && !search->entry) {
		free(binary->path);
		binary->path = xasprintf("%s" ENTRY_MARK "%s", recorded, entry);
		binary->archived = true;
		binary->start = image->start;
		binary->size = image->size;
	} else if (search->in_sysroot && !search->build_id.size) {
		binary->problem = xasprintf("%s is taken for %s unchecked, as the recording has no build id for it: link with --build-id, and record with --no-unwind",
					    path, recorded);
	}
}

/* @name gets the entry's, as a new string. */
static struct image *image_in_archive(struct search *search, int fd, u64 size, char **name)
{
	CLEANUP(zip_deinit) struct zip zip;
	const struct zip_entry *entry;

	if (!zip_init(&zip, fd, size))
		return NULL;
	search->binary->archived = !search->entry;
	entry = search->entry ? zip_entry_named(&zip, search->entry) :
				zip_entry_at(&zip, search->offset);
	if (!entry || !entry->stored)
		return NULL;
	*name = xstrdup(zip_name(&zip, entry));
	return image_from_file(fd, entry->start, entry->size);
}

static const char *why_no_image(const struct search *search, const struct stat *status)
{
	if (!identity_fits(search->identity, status, false))
		return why_not_it(search->identity);
	if (search->entry || search->binary->archived)
		return "has no uncompressed ELF file where code was mapped";
	return "is not an ELF file";
}

static bool try_path(const char *path, void *context)
{
	struct search *search = context;
	AUTO_FREE char *entry = NULL;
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
	image = image_from_file(fd, 0, status.st_size) ?:
		image_in_archive(search, fd, status.st_size, &entry);
	close(fd);

	if (!image && !search->in_sysroot)
		refuse(search, xasprintf("%s %s: " USE_SYSROOT, path, why_no_image(search, &status)));
	found = image && !image_is_debug_only(image) && is_the_one(search, path, &status, image, entry);
	if (found)
		adopt(search, path, image, entry);
	else
		image_free(image);
	return found;
}

static struct binary *new_binary(const char *path, struct sysroot *sysroot)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->path = xstrdup(path);
	binary->sysroot = sysroot;
	binary->abi = NR_ABIS;
	return binary;
}

struct binary *binary_open(const struct binary_identity *identity, u64 offset,
			   struct sysroot *sysroot)
{
	struct binary *binary = new_binary(identity->path, sysroot);
	struct search search = { identity, offset, identity->build_id, false, binary, NULL };
	AUTO_FREE char *file = xstrdup(identity->path);
	char *mark = access(file, F_OK) ? strstr(file, ENTRY_MARK) : NULL;
	AUTO_FREE char *local_problem = NULL;
	GElf_Shdr section;

	binary->build_id = identity->build_id;
	if (mark) {
		*mark = '\0';
		search.entry = mark + strlen(ENTRY_MARK);
	}
	/* If the very file is here, it is the measure of what the sysroot offers. */
	if (*file == '/' && try_path(file, &search)) {
		if (binary->image->start || image_section(binary->image, ".symtab", &section))
			return binary;
		search.build_id = binary->build_id;
	}

	local_problem = binary->problem;
	binary->problem = NULL;
	search.in_sysroot = true;
	if (sysroot_search(sysroot, identity->path, search.build_id, try_path, &search) ||
	    (mark && sysroot_search(sysroot, file, search.build_id, try_path, &search)) ||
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
	struct image *image = image_from_memory(contents);

	binary->source = xstrdup(label);
	if (image)
		set_image(binary, image);
	return binary;
}

static void free_symbols(struct binary_symbols *symbols)
{
	for (size_t i = 0; i < NR_TABLES; i++)
		symbol_table_deinit(&symbols->tables[i]);
	image_free(symbols->packed);
	image_free(symbols->debug);
	free(symbols);
}

void binary_free(struct binary *binary)
{
	if (binary->symbols)
		free_symbols(binary->symbols);
	image_free(binary->image);
	free(binary->source);
	free(binary->problem);
	free(binary->path);
	free(binary);
}

const char *binary_file_name(const struct binary *binary)
{
	return basename(binary->path);
}

static struct binary_symbols *symbols_of(struct binary *binary)
{
	struct binary_symbols *symbols = binary->symbols;
	GElf_Shdr section;

	if (symbols)
		return symbols;
	symbols = xcalloc(1, sizeof(*symbols));
	binary->symbols = symbols;
	if (!image_section(binary->image, ".symtab", &section) ||
	    image_section(binary->image, ".gnu_debuglink", &section))
		symbols->debug = debug_file_find(binary->image, binary->source, binary->path,
						 binary->sysroot);
	if (!symbols->debug)
		symbols->packed = debug_file_unpack(binary->image);

	/* An exported name is the one that people know; MiniDebugInfo has only the rest. */
	symbol_table_init(&symbols->tables[0], binary->image, SHT_DYNSYM);
	symbol_table_init(&symbols->tables[1], symbols->debug ?: binary->image, SHT_SYMTAB);
	symbol_table_init(&symbols->tables[2], symbols->packed, SHT_SYMTAB);
	return symbols;
}

struct image *binary_debug_file(struct binary *binary)
{
	return symbols_of(binary)->debug ?: symbols_of(binary)->packed;
}

static const struct symbol *find(struct binary *binary, u64 address,
				 const struct symbol_table **table)
{
	const struct symbol *symbol = NULL;

	for (size_t i = 0; !symbol && i < NR_TABLES; i++) {
		*table = &symbols_of(binary)->tables[i];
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

	for (size_t i = 0; i < NR_TABLES; i++) {
		const struct symbol *symbol = symbol_table_next(&symbols_of(binary)->tables[i], address);

		if (symbol)
			next = min(next, symbol->start);
	}
	return next;
}

char *binary_function_name(struct binary *binary, u64 address)
{
	const struct symbol_table *table;
	const struct symbol *symbol = find(binary, address, &table);

	return symbol ? symbol_table_name(table, symbol) : NULL;
}

bool binary_list_functions(int fd, u64 size,
			   void (*visit)(u64 start, u64 size, const char *name, void *context),
			   void *context)
{
	struct image *image = image_from_file(fd, 0, size);
	struct symbol_table table;

	if (!image)
		return false;
	symbol_table_init(&table, image, SHT_SYMTAB);
	vector_for_each(symbol, &table.symbols) {
		AUTO_FREE char *name = symbol_table_name(&table, symbol);

		visit(symbol->start, symbol->size, name, context);
	}
	symbol_table_deinit(&table);
	image_free(image);
	return true;
}
