// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/table.h"

#include <string.h>

#include "base/bisect.h"
#include "base/memory.h"

#define SYMBOLS_PER_READ	512
#define MAX_NAME_SIZE		65536
#define MAX_ALIASES		64
/* How many functions may lie inside another, as entry points of assembly do. */
#define MAX_NESTED		8
/* In a symbol's size while the table is built: it had none, and this is a bound. */
#define SIZE_IS_BOUND		(1U << 31)

static char *read_name(const struct symbol_table *table, u32 offset)
{
	char *name = NULL;

	if (offset >= table->strings.sh_size)
		return NULL;
	for (size_t room = 256; room <= MAX_NAME_SIZE; room *= 16) {
		size_t size = min(room, table->strings.sh_size - offset);

		name = xreallocarray(name, size, 1);
		if (!image_copy(table->image, table->strings.sh_offset + offset, name, size))
			break;
		if (!memchr(name, '\0', size))
			continue;
		/* What follows is a symbol version. */
		name[strcspn(name, "@")] = '\0';
		if (*name)
			return name;
		break;
	}
	free(name);
	return NULL;
}

static GElf_Sym symbol_at(const struct image *image, const void *entries, size_t i)
{
	const Elf32_Sym *narrow = (const Elf32_Sym *)entries + i;

	if (image_word_size(image) == 8)
		return ((const Elf64_Sym *)entries)[i];
	return (GElf_Sym){
		.st_name = narrow->st_name,
		.st_info = narrow->st_info,
		.st_shndx = narrow->st_shndx,
		.st_value = narrow->st_value,
		.st_size = narrow->st_size,
	};
}

/* ARM's "$t" and "$d" mark kinds of contents, and ".L" starts a local label. */
static bool is_label_of_code(const struct symbol_table *table, const GElf_Sym *entry)
{
	char first;

	return image_copy(table->image, table->strings.sh_offset + entry->st_name, &first, 1) &&
	       first && first != '$' && first != '.';
}

static void add_symbol(struct symbol_table *table, const GElf_Sym *entry, bool all_listed)
{
	const struct image *image = table->image;
	u64 start = entry->st_value, size = min(entry->st_size, SIZE_IS_BOUND - 1);
	int type = GELF_ST_TYPE(entry->st_info);
	GElf_Shdr section;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    entry->st_shndx == SHN_UNDEF || !entry->st_name)
		return;
	if (image->header.e_machine == EM_ARM)
		start &= ~1ULL;

	if (!size || type == STT_NOTYPE) {
		if (!gelf_getshdr(elf_getscn(image->elf, entry->st_shndx), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR) ||
		    start - section.sh_addr >= section.sh_size)
			return;
		if (type == STT_NOTYPE && !is_label_of_code(table, entry))
			return;
	}
	if (!size) {
		/* It ends where the next starts, which only a full table can tell. */
		if (!all_listed)
			return;
		size = min(section.sh_addr + section.sh_size - start, SIZE_IS_BOUND - 1) |
		       SIZE_IS_BOUND;
	}
	*vector_push(&table->symbols) = (struct symbol){
		.start = start,
		.size = size,
		.name = entry->st_name,
		.thumb = start != entry->st_value,
	};
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(a->size, b->size) ?: compare(a->name, b->name);
}

/* Gives a size to each symbol that has none, or drops it if it is inside a function. */
static void complete_sizes(struct symbol_table *table)
{
	struct symbol *symbols = table->symbols.items;
	size_t kept = 0, count = table->symbols.count, next = 0;
	u64 covered = 0;

	for (size_t i = 0; i < count; i++) {
		struct symbol symbol = symbols[i];

		while (next < count && (next <= i || symbols[next].start == symbol.start))
			next++;
		if (!(symbol.size & SIZE_IS_BOUND)) {
			covered = max(covered, symbol.start + symbol.size);
		} else if (symbol.start < covered) {
			continue;
		} else {
			symbol.size &= ~SIZE_IS_BOUND;
			if (next < count)
				symbol.size = min(symbol.size, symbols[next].start - symbol.start);
		}
		symbols[kept++] = symbol;
	}
	table->symbols.count = kept;
}

static void read_symbols(struct symbol_table *table, const GElf_Shdr *section)
{
	size_t size = image_word_size(table->image) == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	AUTO_FREE void *entries = xcalloc(SYMBOLS_PER_READ, size);
	u64 total = section->sh_size / size;

	for (u64 done = 0; done < total; done += SYMBOLS_PER_READ) {
		size_t count = min(total - done, SYMBOLS_PER_READ);

		if (!image_copy(table->image, section->sh_offset + done * size, entries,
				count * size))
			break;
		for (size_t i = 0; i < count; i++) {
			GElf_Sym entry = symbol_at(table->image, entries, i);

			add_symbol(table, &entry, section->sh_type == SHT_SYMTAB);
		}
	}
	vector_sort(&table->symbols, by_address);
	complete_sizes(table);
}

void symbol_table_init(struct symbol_table *table, const struct image *image, u32 type)
{
	GElf_Shdr section;

	*table = (struct symbol_table){ .image = image };
	for (Elf_Scn *each = NULL; image && (each = elf_nextscn(image->elf, each));) {
		if (gelf_getshdr(each, &section) && section.sh_type == type &&
		    gelf_getshdr(elf_getscn(image->elf, section.sh_link), &table->strings)) {
			read_symbols(table, &section);
			return;
		}
	}
}

void symbol_table_deinit(struct symbol_table *table)
{
	vector_free(&table->symbols);
}

static size_t count_up_to(const struct symbol_table *table, u64 address)
{
	return vector_bisect(symbol, &table->symbols, symbol->start <= address);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, u64 address)
{
	size_t count = count_up_to(table, address);

	for (size_t back = 1; back <= min(count, MAX_NESTED); back++) {
		const struct symbol *symbol = &table->symbols.items[count - back];

		if (address - symbol->start < symbol->size)
			return symbol;
	}
	return NULL;
}

const struct symbol *symbol_table_next(const struct symbol_table *table, u64 address)
{
	size_t count = count_up_to(table, address);

	return count < table->symbols.count ? &table->symbols.items[count] : NULL;
}

/* "read" is plainer than "__read", and that than "__libc_read". */
static bool is_plainer(const char *a, const char *b)
{
	return (compare(strspn(a, "_"), strspn(b, "_")) ?:
		compare(strlen(a), strlen(b)) ?: strcmp(a, b)) < 0;
}

char *symbol_table_name(const struct symbol_table *table, const struct symbol *symbol)
{
	size_t count = symbol - table->symbols.items + 1;
	char *best = NULL;

	for (size_t back = 0; back < min(count, MAX_ALIASES); back++) {
		const struct symbol *alias = symbol - back;
		char *name;

		if (alias->start != symbol->start || alias->size != symbol->size)
			break;
		name = read_name(table, alias->name);
		if (name && (!best || is_plainer(name, best))) {
			free(best);
			best = name;
		} else {
			free(name);
		}
	}
	return best;
}
