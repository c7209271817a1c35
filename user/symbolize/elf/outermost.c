// SPDX-License-Identifier: GPL-2.0
/* A program may call its own functions "clone" or "thread_start", so no name is enough. */
#include "symbolize/elf/outermost.h"

#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"

#define MAX_ENTRY_SIZE	128
#define MAX_CLONE_SIZE	128
/* Between loading the number of a system call and making it. */
#define MAX_SETUP_SIZE	48

#define BYTES(text) { (const u8 *)(text), sizeof(text) - 1 }

static const struct {
	enum abi abi;
	bool thumb;
	struct bytes load_number;
	struct bytes system_call;
} clone_calls[] = {
	{ ABI_X86_64, false, BYTES("\xb8\x38\0\0\0"), BYTES("\x0f\x05") },
	{ ABI_X86_64, false, BYTES("\xb0\x38"), BYTES("\x0f\x05") },
	{ ABI_I386, false, BYTES("\xb8\x78\0\0\0"), BYTES("\xcd\x80") },
	{ ABI_I386, false, BYTES("\xb0\x78"), BYTES("\xcd\x80") },
	{ ABI_ARM64, false, BYTES("\x88\x1b\x80\xd2"), BYTES("\x01\0\0\xd4") },
	{ ABI_ARM, false, BYTES("\x78\x70\xa0\xe3"), BYTES("\0\0\0\xef") },
	{ ABI_ARM, true, BYTES("\x4f\xf0\x78\x07"), BYTES("\0\xdf") },
	{ ABI_ARM, true, BYTES("\x78\x27"), BYTES("\0\xdf") },
};

static bool is_named(struct binary *binary, u64 address, const char *wanted)
{
	AUTO_FREE char *name = binary_function_name(binary, address);

	return name && !strcmp(name, wanted);
}

/* Older linkers gave every library an entry point: whatever came first in it. */
static bool is_runnable(struct image *image)
{
	const GElf_Phdr *dynamic = image_segment(image, PT_DYNAMIC);
	size_t word = image_word_size(image);
	struct bytes tags;
	struct cursor in;

	if (!dynamic || image_segment(image, PT_INTERP))
		return true;
	/* The dynamic loader and static programs need no library. */
	tags = image_at(image, dynamic->p_vaddr, dynamic->p_filesz);
	for (in = cursor_over(tags.data, tags.size); cursor_left(&in); cursor_take(&in, word))
		if (cursor_uint(&in, word) == DT_NEEDED)
			return false;
	return true;
}

bool is_in_entry_code(struct extents *extents, const struct code *at, u64 address)
{
	struct image *image = at->binary->image;
	bool thumb = at->abi == ABI_ARM && image->header.e_entry & 1;
	struct code start = { at->binary, at->abi, image->header.e_entry - thumb, thumb, false };
	struct extent function;

	if (!start.address || address - start.address >= MAX_ENTRY_SIZE || !is_runnable(image))
		return false;
	/* glibc's loader has this label in the middle of that code. */
	if (is_named(at->binary, address, "_dl_start_user"))
		return true;
	if (extents_find(extents, start.address, &function))
		return address < function.end;
	return address < explore_straight(&start, min(function.end, start.address + MAX_ENTRY_SIZE));
}

/* It is the first instruction of one of these, which no call could return to. */
bool ends_coroutine(const struct code *at)
{
	const struct symbol *symbol = at->after_call ? binary_symbol(at->binary, at->address) : NULL;

	return symbol && symbol->start == at->address &&
	       (is_named(at->binary, at->address, "__start_context") ||
		is_named(at->binary, at->address, "__startcontext"));
}

static const u8 *find(const u8 *from, const u8 *end, struct bytes wanted)
{
	return memmem(from, end - from, wanted.data, wanted.size);
}

/* The parent returns from there, so what makes a call is the child. */
static bool has_clone_within(const struct code *at, u64 distance)
{
	struct bytes code = image_before(at->binary->image, at->address, distance);

	for (size_t i = 0; at->after_call && code.size && i < ARRAY_SIZE(clone_calls); i++) {
		const u8 *end = code.data + code.size, *load;

		if (clone_calls[i].abi != at->abi || clone_calls[i].thumb != at->thumb)
			continue;
		load = find(code.data, end, clone_calls[i].load_number);
		if (load && find(load, load + min(end - load, MAX_SETUP_SIZE), clone_calls[i].system_call))
			return true;
	}
	return false;
}

bool follows_clone(const struct code *at)
{
	return has_clone_within(at, MAX_CLONE_SIZE);
}

bool is_in_new_thread(const struct code *at)
{
	const struct symbol *symbol = binary_symbol(at->binary, at->address - 1);

	return symbol && has_clone_within(at, min(at->address - symbol->start, MAX_CLONE_SIZE));
}
