// SPDX-License-Identifier: GPL-2.0
/* The layouts are those of pcHeader, _func and moduledata in Go's package "runtime". */
#include "symbolize/elf/go.h"

#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"

#define MAGIC_1_18		0xfffffff0U
#define MAGIC_1_20		0xfffffff1U
#define MAX_HEADER_SIZE		72
/* A function has two 32-bit offsets in the list: of its code, and of its description. */
#define LISTED_SIZE		8ULL
#define NAME_OFFSET		4
#define FRAME_SIZES_OFFSET	16
#define FLAGS_OFFSET_1_18	37
#define FLAGS_OFFSET_1_20	41
#define IS_TOP_FRAME		(1U << 0)
#define WRITES_SP		(1U << 1)
#define MAX_PROGRAM_SIZE	65536
#define MODULE_TEXT_WORD	22

static u64 word_at(struct image *image, u64 address)
{
	struct bytes bytes = image_at(image, address, image_word_size(image));
	struct cursor in = cursor_over(bytes.data, bytes.size);

	return cursor_uint(&in, image_word_size(image));
}

static u64 description_of(const struct go_table *go, u64 number)
{
	return go->functions + image_word(go->image, go->functions + number * LISTED_SIZE + 4, 4);
}

static void list_functions(struct go_table *go, u64 count)
{
	struct bytes list = image_at(go->image, go->functions, count * LISTED_SIZE + 4);
	struct cursor in = cursor_over(list.data, list.size);
	u32 start = cursor_uint(&in, 4);

	while (cursor_left(&in) >= LISTED_SIZE) {
		u64 description = go->functions + cursor_uint(&in, 4);
		u32 end = cursor_uint(&in, 4);

		if (end < start)
			break;
		*vector_push(&go->symbols.symbols) = (struct symbol){
			.start = go->text + start,
			.size = end - start,
			.name = image_word(go->image, description + NAME_OFFSET, 4),
		};
		start = end;
	}
}

static bool read_header(struct go_table *go, const GElf_Shdr *section, u64 skip)
{
	struct bytes header = image_at(go->image, section->sh_addr + skip, MAX_HEADER_SIZE);
	struct cursor in = cursor_over(header.data, header.size);
	u64 magic = cursor_uint(&in, 4), padding = cursor_uint(&in, 2), count, names, names_end;
	size_t word = image_word_size(go->image);
	GElf_Shdr module;

	go->instruction_size = cursor_uint(&in, 1);
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || padding || cursor_uint(&in, 1) != word)
		return false;
	go->flags_offset = magic == MAGIC_1_18 ? FLAGS_OFFSET_1_18 : FLAGS_OFFSET_1_20;
	count = cursor_uint(&in, word);
	cursor_take(&in, word);
	go->text = cursor_uint(&in, word);
	names = cursor_uint(&in, word);
	names_end = cursor_uint(&in, word);
	cursor_take(&in, word);
	go->programs = section->sh_addr + skip + cursor_uint(&in, word);
	go->functions = section->sh_addr + skip + cursor_uint(&in, word);
	/* Go 1.26 has moved it. */
	if (!go->text && image_section(go->image, ".go.module", &module))
		go->text = word_at(go->image, module.sh_addr + MODULE_TEXT_WORD * word);
	if (in.failed || !image_has_code(go->image, go->text) || names > names_end ||
	    count > section->sh_size / LISTED_SIZE)
		return false;
	go->symbols.strings.sh_offset = section->sh_offset + skip + names;
	go->symbols.strings.sh_size = names_end - names;
	list_functions(go, count);
	return true;
}

void go_table_init(struct go_table *go, struct image *image)
{
	GElf_Shdr section;

	*go = (struct go_table){ .symbols.image = image, .image = image };
	if (image_section(image, ".gopclntab", &section) ||
	    image_section(image, ".data.rel.ro.gopclntab", &section)) {
		read_header(go, &section, 0);
		return;
	}
	/* The C linker, which cgo uses, merges the second into this one. */
	if (!image_section(image, ".go.buildinfo", &section) ||
	    !image_section(image, ".data.rel.ro", &section) ||
	    !image_load(image, section.sh_offset, section.sh_size))
		return;
	for (u64 skip = 0; skip < section.sh_size && !read_header(go, &section, skip);)
		skip += image_word_size(image);
}

void go_table_deinit(struct go_table *go)
{
	symbol_table_deinit(&go->symbols);
}

/* The sizes are pairs of a change of the value, zigzag-coded, and the instructions that it lasts. */
static bool frame_size_at(const struct go_table *go, u64 description, u64 distance, s32 *size)
{
	u32 offset = image_word(go->image, description + FRAME_SIZES_OFFSET, 4), value = -1;
	struct bytes program = image_at(go->image, go->programs + offset, MAX_PROGRAM_SIZE);
	struct cursor in = cursor_over(program.data, offset ? program.size : 0);

	for (u64 end = 0; end <= distance;) {
		u32 change = cursor_uleb128(&in);

		if (in.failed || (!change && end))
			return false;
		value += change >> 1 ^ -(change & 1);
		end += cursor_uleb128(&in) * go->instruction_size;
	}
	*size = (s32)value;
	return value < INT32_MAX / 2;
}

/* A signal leads to these, and no call. */
static bool is_entered_by_signal(const struct go_table *go, const struct symbol *function)
{
	AUTO_FREE char *name = symbol_table_name(&go->symbols, function);

	return name && (!strcmp(name, "runtime.sigtramp") || !strcmp(name, "runtime.sigpanic") ||
			!strcmp(name, "runtime.asyncPreempt"));
}

bool go_find_rule(const struct go_table *go, const struct abi_layout *abi, u64 address,
		  struct rule *rule)
{
	const struct symbol *function = symbol_table_find(&go->symbols, address);
	u64 description;
	u32 flags;
	s32 size;

	if (!function)
		return false;
	description = description_of(go, function - go->symbols.symbols.items);
	/* C functions that Go's linker has taken in are listed, but have no sizes. */
	if (!frame_size_at(go, description, address - function->start, &size))
		return false;
	flags = image_word(go->image, description + go->flags_offset, 1);
	*rule = (struct rule){};
	if (is_entered_by_signal(go, function) || (flags & (IS_TOP_FRAME | WRITES_SP)) == WRITES_SP) {
		rule->flags = RULE_GO_SWITCH;
	} else if (flags & IS_TOP_FRAME) {
		rule->flags = RULE_OUTERMOST;
	} else if (abi->lr == NO_REGISTER) {
		rule_add(rule, abi->pc, place_saved(abi->sp, size));
		rule_add(rule, abi->sp, place_value(abi->sp, size + abi->word_size));
	} else {
		rule_add(rule, abi->pc, size ? place_saved(abi->sp, 0) : place_value(abi->lr, 0));
		rule_add(rule, abi->sp, place_value(abi->sp, size));
	}
	return true;
}
