// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/lines.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "symbolize/elf/debug_file.h"

#define MAX_NESTING	128
/* The debug sections of all binaries may take one part in this many of the RAM. */
#define MEMORY_SHARE	4

static const char *const needed_sections[] = {
	".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_line",
	".debug_line_str", ".debug_ranges", ".debug_rnglists", ".debug_addr", ".gnu_debugaltlink",
};

struct code_range {
	u64 start;
	u64 end;
	Dwarf_Die die;
	u32 unit;
};

struct code_ranges {
	VECTOR(struct code_range) list;
	bool sorted;
};

struct dwarf_file {
	struct image *image;
	Dwarf *dwarf;
};

struct lines {
	const struct held_file *place;
	struct places *places;
	struct dwarf_file own;
	struct dwarf_file shared;	/* what dwz has moved out */
	struct code_ranges units;
	VECTOR(struct code_ranges) functions;	/* by unit; each is listed when first needed */
};

static u64 size_in_memory(struct image *image, const char *name)
{
	GElf_Shdr section;
	u64 size = 0;

	if (!image_section(image, name, &section))
		return 0;
	/* In both classes, the size that it expands to is the header's second word. */
	if (section.sh_flags & SHF_COMPRESSED)
		image_copy(image, section.sh_offset + image_word_size(image), &size, image_word_size(image));
	return min(size, UINT32_MAX) + min(section.sh_size, image->size);
}

/* Takes over @image. */
static bool open_dwarf(struct lines *lines, struct dwarf_file *file, struct image *image)
{
	u64 limit = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / MEMORY_SHARE, size = 0;

	file->image = image;
	if (!image)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(needed_sections); i++)
		size += size_in_memory(image, needed_sections[i]);
	if (lines->places->dwarf_size + size > min(limit, SIZE_MAX / MEMORY_SHARE)) {
		notice("%s gets no lines or inlined functions, as its debug information needs %s of memory: record with --no-unwind, and report on a larger machine",
		       lines->place->path, format_size(size).text);
		return false;
	}
	lines->places->dwarf_size += size;
	for (size_t i = 0; i < ARRAY_SIZE(needed_sections); i++)
		image_load_section(image, needed_sections[i]);
	file->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	return file->dwarf;
}

/* Left to itself, libdw would take any file of that name. */
static bool open_shared_dwarf(struct lines *lines)
{
	const void *id;
	const char *path;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(lines->own.dwarf, &path, &id);

	if (size <= 0)
		return !size;
	if (!open_dwarf(lines, &lines->shared,
			debug_file_find_shared(path, (struct bytes){ id, size }, lines->place,
					       &lines->places->sysroot)))
		return false;
	dwarf_setalt(lines->own.dwarf, lines->shared.dwarf);
	return true;
}

static void add_ranges(struct code_ranges *ranges, Dwarf_Die *die, u32 unit)
{
	Dwarf_Addr base, start, end;

	/* Linkers put the code that they have dropped at 0 or 1. */
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		if (start > 1 && start < end)
			*vector_push(&ranges->list) = (struct code_range){ start, end, *die, unit };
}

static int by_start(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(b->unit, a->unit);
}

static struct code_range *find_range(struct code_ranges *ranges, u64 address)
{
	size_t count;

	if (!ranges->sorted)
		vector_sort(&ranges->list, by_start);
	ranges->sorted = true;
	count = vector_bisect(range, &ranges->list, range->start <= address);
	return count && address < ranges->list.items[count - 1].end ? &ranges->list.items[count - 1] : NULL;
}

/* libdw keeps the sections as it first saw them, and the unwinder has left most unread. */
static struct image *reopen_if_it_has_lines(const struct image *image)
{
	GElf_Shdr section;

	if (!image || image->fd < 0 || !image_section(image, ".debug_info", &section))
		return NULL;
	return image_from_file(image->fd, image->start, image->size);
}

struct lines *lines_open(const struct image *image, const struct image *debug_file,
			 const struct held_file *place, struct places *places)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	lines->place = place;
	lines->places = places;
	if (!open_dwarf(lines, &lines->own,
			reopen_if_it_has_lines(image) ?: reopen_if_it_has_lines(debug_file)) ||
	    !open_shared_dwarf(lines)) {
		lines_close(lines);
		return NULL;
	}
	/* Clang writes no .debug_aranges, which libdw's own look-up needs. */
	for (u32 i = 0; !dwarf_get_units(lines->own.dwarf, unit, &unit, NULL, NULL, &die, NULL); i++)
		if (die.addr)
			add_ranges(&lines->units, &die, i);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	vector_for_each(functions, &lines->functions)
		vector_free(&functions->list);
	vector_free(&lines->functions);
	vector_free(&lines->units.list);
	dwarf_end(lines->own.dwarf);
	dwarf_end(lines->shared.dwarf);
	image_free(lines->own.image);
	image_free(lines->shared.image);
	free(lines);
}

/* A function can be defined in a namespace, a class or another function. */
static void list_functions(struct code_ranges *functions, const Dwarf_Die *unit)
{
	Dwarf_Die path[MAX_NESTING] = { *unit };
	const void *latest = NULL;
	size_t depth = 0;

	/* Damaged links between siblings could lead to the same entries again and again. */
	while (path[depth].addr > latest) {
		latest = path[depth].addr;
		if (dwarf_tag(&path[depth]) == DW_TAG_subprogram)
			add_ranges(functions, &path[depth], 0);
		if (depth + 1 < MAX_NESTING && !dwarf_child(&path[depth], &path[depth + 1])) {
			depth++;
			continue;
		}
		while (depth && dwarf_siblingof(&path[depth], &path[depth]))
			depth--;
	}
}

/* Moves @scope to the block or inlined call in it that has @address. */
static bool enter_scope(Dwarf_Die *scope, u64 address)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static u64 number_of(Dwarf_Die *die, unsigned int name, u64 otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? otherwise : number;
}

static void set_place(struct source_lines *found, Dwarf_Die *unit, const char *file, u64 line)
{
	struct source_line *last = &found->list.items[found->list.count - 1];
	const char *folder = text_of(unit, DW_AT_comp_dir);

	if (!file)
		return;
	if (*file != '/' && folder && strncmp(file, folder, strlen(folder)) != 0)
		last->file = xasprintf("%s/%s", folder, file);
	else
		last->file = xstrdup(file);
	last->line = line;
}

static void add_inlined_call(struct source_lines *found, Dwarf_Die *unit, Dwarf_Die *call)
{
	const char *name = text_of(call, DW_AT_linkage_name) ?: text_of(call, DW_AT_MIPS_linkage_name) ?:
			   text_of(call, DW_AT_name);
	u64 file = number_of(call, DW_AT_call_file, UINT32_MAX);
	Dwarf_Files *files;
	size_t count;

	if (!dwarf_getsrcfiles(unit, &files, &count) && file < count)
		set_place(found, unit, dwarf_filesrc(files, file, NULL, NULL),
			  number_of(call, DW_AT_call_line, 0));
	vector_push(&found->list)->inlined = name && *name ? name : "[inlined]";
}

void lines_find(struct lines *lines, u64 address, struct source_lines *found)
{
	struct code_range *unit = find_range(&lines->units, address), *function;
	struct code_ranges *functions;
	Dwarf_Line *row;
	Dwarf_Die scope;
	int line;

	if (!unit)
		return;
	functions = vector_at(&lines->functions, unit->unit);
	if (!functions->sorted)
		list_functions(functions, &unit->die);
	function = find_range(functions, address);
	if (function)
		scope = function->die;
	for (int depth = 0; function && depth < MAX_NESTING && enter_scope(&scope, address); depth++)
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			add_inlined_call(found, &unit->die, &scope);
	row = dwarf_getsrc_die(&unit->die, address);
	if (!dwarf_lineno(row, &line))
		set_place(found, &unit->die, dwarf_linesrc(row, NULL, NULL), line);
}
