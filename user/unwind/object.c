// SPDX-License-Identifier: GPL-2.0
#include "unwind/object.h"

#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "unwind/sigframe.h"

#define MAX_ENTRY_SIZE	128

/* What these call is the first function of a thread or a coroutine. */
static const char *const thread_starters[] = {
	"_start", "_dl_start_user", "clone", "__clone", "clone3", "__clone3", "thread_start",
	"__thread_start", "__bionic_clone", "__start_thread", "__start_context", "__startcontext",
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
	extents_deinit(&object->extents);
	index_free(&object->rules);
	vector_free(&object->sites);
	index_free(&object->site_keys);
	cfi_deinit(&object->cfi);
	binary_free(object->binary);
	free(object);
}

bool object_function(struct object *object, u64 address, struct extent *function)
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

static bool is_in_entry_code(struct object *object, u64 address)
{
	struct image *image = object->binary->image;
	u64 entry = image->header.e_entry & (image->header.e_machine == EM_ARM ? ~1ULL : ~0ULL);
	struct extent function;

	if (!entry || address - entry >= MAX_ENTRY_SIZE || !is_runnable(image))
		return false;
	object_function(object, entry, &function);
	return address < function.end;
}

static bool starts_threads(struct object *object, u64 address, u32 flags)
{
	AUTO_FREE char *name = binary_function_name(object->binary, address);

	/* The parent runs in clone() too, but calls nothing from there. */
	if (!name || (!(flags & SITE_AFTER_CALL) && strstr(name, "clone")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(thread_starters); i++)
		if (!strcmp(name, thread_starters[i]))
			return true;
	return false;
}

static bool find_rule(struct object *object, enum abi abi, u64 pc, u64 address, u32 flags,
		      struct rule *rule)
{
	struct image *image = object->binary->image;

	if (sigframe_rule_for_code(abi, image_at(image, pc, SIGFRAME_CODE_SIZE), rule))
		return true;
	if (is_in_entry_code(object, address) || starts_threads(object, address, flags)) {
		*rule = (struct rule){ .flags = RULE_OUTERMOST };
		return true;
	}
	return cfi_find_rule(&object->cfi, &abi_layouts[abi], address, rule);
}

static const struct rule *intern_rule(struct object *object, const struct rule *rule)
{
	size_t size = offsetof(struct rule, places) + rule->nr_places * sizeof(*rule->places);

	return index_key(&object->rules, index_add(&object->rules, rule, size, NULL));
}

static struct site examine(struct object *object, enum abi abi, u64 offset, u32 flags)
{
	struct image *image = object->binary->image;
	/* A call can be the last instruction of its function. */
	u64 back = flags & (SITE_AFTER_CALL | SITE_AFTER_SYSCALL) ? 1 : 0;
	struct site site = { .address = offset - object->binary->start - back };
	struct rule rule;

	if (!image || image->header.e_machine != abi_layouts[abi].machine ||
	    !image_code_address(image, site.address, &site.address))
		return site;
	site.has_code = true;
	site.follows_call = true;
	if (!find_rule(object, abi, site.address + back, site.address, flags, &rule))
		return site;
	site.rule = intern_rule(object, &rule);
	/* A handler "returns" to the very start of its trampoline. */
	if (rule.flags & RULE_SIGNAL && flags & SITE_AFTER_CALL)
		site.address += back;
	return site;
}

u32 object_site(struct object *object, enum abi abi, u64 offset, u32 flags)
{
	u64 key = offset << 8 | abi << 4 | flags;
	bool added;
	u32 number = index_add(&object->site_keys, &key, sizeof(key), &added);

	if (added)
		*vector_push(&object->sites) = examine(object, abi, offset, flags);
	return number;
}
