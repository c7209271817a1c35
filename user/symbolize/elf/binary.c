// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/binary.h"

#include <string.h>

#include "base/memory.h"
#include "symbolize/elf/debug_file.h"
#include "symbolize/elf/go.h"
#include "symbolize/elf/lines.h"
#include "symbolize/elf/locate.h"

#define NR_ELF_TABLES	3
#define NR_TABLES	(NR_ELF_TABLES + 1)

struct binary_symbols {
	struct image *debug;
	struct image *packed;
	struct symbol_table elf[NR_ELF_TABLES];
	struct go_table go;
	const struct symbol_table *tables[NR_TABLES];	/* in the order of their use */
	bool lines_read;
	struct lines *lines;
};

static struct binary *new_binary(char *path, struct image *image, struct places *places)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->path = path;
	binary->place.path = path;
	binary->places = places;
	binary->image = image;
	binary->abi = image ? image_abi(image) : NR_ABIS;
	if (image)
		binary->build_id = image->build_id;
	return binary;
}

struct binary *binary_open(const struct identity *identity, u32 id, u64 offset,
			   struct places *places)
{
	const struct held_file *held = held_file(places->held, id);
	struct located found = locate_binary(identity, offset, held, places->held, &places->sysroot);
	struct binary *binary = new_binary(found.path, found.image, places);

	if (!found.image)
		binary->build_id = identity->build_id;
	binary->problem = found.problem;
	binary->replaceable = found.replaceable;
	binary->archived = found.archived;
	binary->archive_checksum = found.archive_checksum;
	binary->start = found.start;
	binary->size = found.size;
	binary->own_folder = found.folder;
	if (held)
		binary->place = *held;
	if (found.folder)
		binary->place.folder = found.folder;
	if (found.root)
		binary->place.root = found.root;
	return binary;
}

struct binary *binary_from_memory(const char *label, struct bytes contents, struct places *places)
{
	return new_binary(xstrdup(label), image_from_memory(contents), places);
}

static void free_symbols(struct binary_symbols *symbols)
{
	for (size_t i = 0; i < NR_ELF_TABLES; i++)
		symbol_table_deinit(&symbols->elf[i]);
	lines_close(symbols->lines);
	go_table_deinit(&symbols->go);
	image_free(symbols->packed);
	image_free(symbols->debug);
	free(symbols);
}

void binary_free(struct binary *binary)
{
	if (binary->symbols)
		free_symbols(binary->symbols);
	image_free(binary->image);
	free(binary->own_folder);
	free(binary->problem);
	free(binary->path);
	free(binary);
}

const char *binary_file_name(const struct binary *binary)
{
	return basename(binary->path);
}

u32 binary_checksum(const struct binary *binary)
{
	return binary->archived ? binary->archive_checksum : image_code_checksum(binary->image);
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
		symbols->debug = debug_file_find(binary->image, &binary->place, &binary->places->sysroot);
	if (!symbols->debug)
		symbols->packed = debug_file_unpack(binary->image);

	/* An exported name is the one that people know; MiniDebugInfo has only the rest. */
	symbol_table_init(&symbols->elf[0], binary->image, SHT_DYNSYM);
	symbol_table_init(&symbols->elf[1], symbols->debug ?: binary->image, SHT_SYMTAB);
	symbol_table_init(&symbols->elf[2], symbols->packed, SHT_SYMTAB);
	go_table_init(&symbols->go, binary->image);
	for (size_t i = 0; i < NR_ELF_TABLES; i++)
		symbols->tables[i] = &symbols->elf[i];
	symbols->tables[NR_ELF_TABLES] = &symbols->go.symbols;
	return symbols;
}

struct image *binary_debug_file(struct binary *binary)
{
	return symbols_of(binary)->debug ?: symbols_of(binary)->packed;
}

const struct go_table *binary_go_table(struct binary *binary)
{
	return &symbols_of(binary)->go;
}

static const struct symbol *find(struct binary *binary, u64 address,
				 const struct symbol_table **table)
{
	const struct symbol *symbol = NULL;

	for (size_t i = 0; !symbol && i < NR_TABLES; i++) {
		*table = symbols_of(binary)->tables[i];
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
		const struct symbol *symbol = symbol_table_next(symbols_of(binary)->tables[i], address);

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

void binary_source_lines(struct binary *binary, u64 address, struct source_lines *found)
{
	struct binary_symbols *symbols = symbols_of(binary);

	if (!symbols->lines_read)
		symbols->lines = lines_open(binary->image, symbols->debug, &binary->place, binary->places);
	symbols->lines_read = true;
	if (symbols->lines)
		lines_find(symbols->lines, address, found);
}

static void visit_table(const struct symbol_table *table, function_visitor *visit, void *context)
{
	vector_for_each(symbol, &table->symbols) {
		AUTO_FREE char *name = symbol_table_name(table, symbol);

		visit(symbol->start, symbol->size, name, context);
	}
}

void binary_visit_functions(struct binary *binary, function_visitor *visit, void *context)
{
	for (size_t i = 0; binary->image && i < NR_TABLES; i++)
		visit_table(symbols_of(binary)->tables[i], visit, context);
}

bool binary_list_functions(int fd, u64 size, function_visitor *visit, void *context)
{
	struct image *image = image_from_file(fd, 0, size);
	struct symbol_table table;

	if (!image)
		return false;
	symbol_table_init(&table, image, SHT_SYMTAB);
	visit_table(&table, visit, context);
	symbol_table_deinit(&table);
	image_free(image);
	return true;
}
