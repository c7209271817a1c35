// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/object.h"

#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "symbolize/unwind/exidx.h"
#include "symbolize/unwind/infer.h"
#include "symbolize/unwind/sigframe.h"

#define MAX_ENTRY_SIZE		128
#define MAX_CLONE_SIZE		128
#define MAX_RUNTIME_SIZE	512
#define KEY_FIELD_BITS		4
#define KEY_FIELD_MASK		0xf
#define ARM64_NOP		0xd503201fU
#define ARM64_BTI_KINDS		0x4c0U
#define SNIFFED_WORDS		21

/* What these call is the first function of a thread. */
static const char *const thread_starters[] = {
	"_start", "_dl_start_user", "clone", "__clone", "clone3", "__clone3", "thread_start",
	"__thread_start", "__bionic_clone", "__start_thread", "runtime.goexit", "runtime.goexit.abi0",
};

struct object *object_new(struct binary *binary)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->binary = binary;
	object->cfi.binary = binary;
	return object;
}

void object_free(struct object *object)
{
	survey_deinit(&object->survey);
	extents_deinit(&object->extents);
	index_free(&object->rules);
	vector_free(&object->sites);
	index_free(&object->site_keys);
	cfi_deinit(&object->cfi);
	binary_free(object->binary);
	free(object);
}

/* If neither a symbol nor DWARF has the function, gives bounds that it lies within. */
static bool find_extent(struct object *object, u64 address, struct extent *function)
{
	const struct symbol *symbol = binary_symbol(object->binary, address);

	if (symbol) {
		*function = (struct extent){ symbol->start, symbol->start + symbol->size };
		return true;
	}
	if (!object->extents_read)
		extents_init(&object->extents, object->binary->image);
	object->extents_read = true;
	if (extents_find(&object->extents, address, function))
		return true;
	function->end = min(function->end, binary_next_symbol(object->binary, address));
	return false;
}

/* Older linkers gave every library an entry point: whatever came first in it. */
static bool is_runnable(struct image *image)
{
	const GElf_Phdr *dynamic = image_segment(image, PT_DYNAMIC);
	size_t word = image_word_size(image);
	struct bytes entries;
	struct cursor in;

	if (!dynamic || image_segment(image, PT_INTERP))
		return true;
	/* The dynamic loader and static programs need no library. */
	entries = image_at(image, dynamic->p_vaddr, dynamic->p_filesz);
	for (in = cursor_over(entries.data, entries.size); cursor_left(&in); cursor_take(&in, word))
		if (cursor_uint(&in, word) == DT_NEEDED)
			return false;
	return true;
}

static bool is_in_entry_code(struct object *object, enum abi abi, u64 address)
{
	struct image *image = object->binary->image;
	bool thumb = abi == ABI_ARM && image->header.e_entry & 1;
	struct code entry = { object->binary, abi, image->header.e_entry - thumb, thumb, false };
	struct extent function;

	if (!entry.address || address - entry.address >= MAX_ENTRY_SIZE || !is_runnable(image))
		return false;
	if (find_extent(object, entry.address, &function))
		return address < function.end;
	return address < explore_straight(&entry, min(function.end, entry.address + MAX_ENTRY_SIZE));
}

static bool starts_threads(struct object *object, u64 address, bool after_call)
{
	AUTO_FREE char *name = binary_function_name(object->binary, address);

	/* The parent runs in clone() too, but calls nothing from there. */
	if (!name || (!after_call && strstr(name, "clone")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(thread_starters); i++)
		if (!strcmp(name, thread_starters[i]))
			return true;
	return false;
}

/* makecontext() makes up a return address: the first instruction of one of these. */
static bool ends_coroutines(struct object *object, const struct code *at)
{
	AUTO_FREE char *name = at->after_call ? binary_function_name(object->binary, at->address) :
						NULL;

	return name && (!strcmp(name, "__start_context") || !strcmp(name, "__startcontext"));
}

/* On ARM, the child's half of clone() has neither a table nor a symbol of its own. */
static bool is_in_new_arm_thread(const struct code *at)
{
	struct bytes code = image_before(at->binary->image, at->address, MAX_CLONE_SIZE);

	if (at->abi != ABI_ARM || !at->after_call || !code.size)
		return false;
	/* mov r7, #__NR_clone; svc 0 */
	if (at->thumb)
		return memmem(code.data, code.size, "\x4f\xf0\x78\x07\0\xdf", 6) ||
		       memmem(code.data, code.size, "\x78\x27\0\xdf", 4);
	return memmem(code.data, code.size, "\x78\x70\xa0\xe3\0\0\0\xef", 8);
}

static bool find_rule(struct object *object, const struct code *at, u64 address, struct rule *rule)
{
	const struct abi_layout *abi = &abi_layouts[at->abi];
	struct bytes code = image_at(object->binary->image, at->address, SIGFRAME_CODE_SIZE);

	if (sigframe_rule_for_code(at->abi, code, rule))
		return true;
	if (is_in_entry_code(object, at->abi, address) || ends_coroutines(object, at) ||
	    starts_threads(object, address, at->after_call)) {
		*rule = (struct rule){ .flags = RULE_OUTERMOST };
		return true;
	}
	/* A landing pad changes nothing, and assembly describes its frame only after one. */
	if (at->abi == ABI_ARM64 && address == at->address &&
	    (image_word(object->binary->image, address, 4) & ~ARM64_BTI_KINDS) == ARM64_NOP &&
	    cfi_find_rule(&object->cfi, abi, address + 4, rule))
		return true;
	if (cfi_find_rule(&object->cfi, abi, address, rule) || infer_rule(&object->survey, at, rule))
		return true;
	*rule = (struct rule){ .flags = RULE_OUTERMOST };
	return is_in_new_arm_thread(at);
}

/* The C runtime's own files have no tables either, and no flag of the user's helps there. */
static bool lacks_tables(struct object *object, const struct code *at, u64 address)
{
	AUTO_FREE char *name = binary_function_name(object->binary, address);
	struct extent gap;
	GElf_Shdr text;
	u64 start;

	if (!at->after_call || exidx_find_start(object->binary->image, address, &start) ||
	    !image_section(object->binary->image, ".text", &text) ||
	    address - text.sh_addr >= text.sh_size)
		return false;
	if (name)
		return *name != '_';
	return !find_extent(object, address, &gap) &&
	       min(gap.end, text.sh_addr + text.sh_size) - max(gap.start, text.sh_addr) >
	       MAX_RUNTIME_SIZE;
}

static u64 function_start(struct object *object, const struct code *at, u64 address)
{
	struct extent function;
	u64 start;

	if (find_extent(object, address, &function))
		return function.start;
	if (infer_function_start(&object->survey, at, &start) ||
	    exidx_find_start(object->binary->image, address, &start))
		return start;
	return address;
}

/* From the pc into the instruction at work, which can be its function's last. */
static u64 distance_back(u32 flags)
{
	return flags & (SITE_AFTER_CALL | SITE_AFTER_SYSCALL) ? 1 : 0;
}

static struct code code_of(const struct object *object, enum abi abi, u32 flags)
{
	return (struct code){
		.binary = object->binary,
		.abi = abi,
		.thumb = flags & SITE_THUMB,
		.after_call = flags & SITE_AFTER_CALL,
	};
}

static struct site examine(struct object *object, enum abi abi, u64 offset, u32 flags)
{
	struct image *image = object->binary->image;
	u64 back = distance_back(flags);
	struct site site = { .offset = offset - back };
	struct code at = code_of(object, abi, flags);
	struct rule rule;

	site.address = site.offset - object->binary->start;
	site.function = site.address;
	if (!image || image->header.e_machine != abi_layouts[abi].machine ||
	    !image_code_address(image, site.address, &site.address))
		return site;
	at.address = site.address + back;
	site.has_code = true;
	site.follows_call = at.after_call && code_isa(&at)->follows_call(image, at.address);
	if (find_rule(object, &at, site.address, &rule)) {
		site.rule = rule_intern(&object->rules, &rule);
		site.lacks_tables = rule.flags & RULE_INFERRED &&
				    lacks_tables(object, &at, site.address);
		/* Signal handlers and coroutines "return" to the very start of a function. */
		if (at.after_call && (rule.flags & RULE_SIGNAL || ends_coroutines(object, &at)))
			site.address = at.address;
	}
	site.function = function_start(object, &at, site.address);
	return site;
}

const struct rule *object_second_opinion(struct object *object, u32 number)
{
	struct site *site = &object->sites.items[number];
	u64 key = *(const u64 *)index_key(&object->site_keys, number);
	u32 flags = key & KEY_FIELD_MASK;
	struct code at = code_of(object, key >> KEY_FIELD_BITS & KEY_FIELD_MASK, flags);
	struct rule rule;

	at.address = site->address + distance_back(flags);
	if (!site->doubted && infer_rule_from_code(&object->survey, &at, &rule))
		site->second_opinion = rule_intern(&object->rules, &rule);
	site->doubted = true;
	return site->second_opinion;
}

/* Most ARM instructions have the condition "always" or are NEON's; few pairs of Thumb's seem to. */
static bool looks_like_arm(u32 word)
{
	return word >> 28 == 0xe || (word >> 24 >= 0xf2 && word >> 24 <= 0xf4);
}

bool object_is_thumb(struct object *object, u64 offset)
{
	struct binary *binary = object->binary;
	const struct symbol *symbol;
	u32 like_arm = 0;
	u64 address;

	if (offset & 2)
		return true;
	if (!binary->image || !image_code_address(binary->image, offset - binary->start, &address))
		return false;
	symbol = binary_symbol(binary, address);
	if (symbol)
		return symbol->thumb;
	address -= SNIFFED_WORDS / 2 * 4ULL;
	for (u32 i = 0; i < SNIFFED_WORDS; i++, address += 4)
		like_arm += looks_like_arm(image_word(binary->image, address, 4));
	return like_arm < SNIFFED_WORDS / 2;
}

u32 object_site(struct object *object, enum abi abi, u64 offset, u32 flags)
{
	u64 key = (offset << KEY_FIELD_BITS | abi) << KEY_FIELD_BITS | flags;
	bool added;
	u32 number = index_add(&object->site_keys, &key, sizeof(key), &added);

	if (added)
		*vector_push(&object->sites) = examine(object, abi, offset, flags);
	return number;
}
