// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/chain.h"

#include <fnmatch.h>
#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"

#define MAX_CHAIN_FRAMES 8192

static const char *const c_libraries[] = {
	"libc.so*", "libc-*.so", "libc.musl-*", "libpthread[.-]*", "libuClibc-*", "ld-*.so*",
	"linker", "linker64",
};

/* Only the C library runs above these, and other unwinders often stop at them. */
static const char *const start_functions[] = {
	"_start", "_start_main", "_dl_start", "_dl_start_user", "__linker_init", "__libc_init",
	"__libc_start_main*", "__libc_start_call_main", "libc_start_main_stage2", "clone", "__clone",
	"clone3", "__clone3", "__GI___clone*", "__bionic_clone", "thread_start", "start_thread",
	"__start_thread", "__pthread_start(*",
};

static bool matches(const char *name, const char *const *patterns, size_t count)
{
	for (size_t i = 0; name && i < count; i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

static struct site *site_of(const struct walk_frame *frame)
{
	return &frame->object->sites.items[frame->site];
}

static bool is_in_c_library(const struct walk_frame *frame)
{
	return matches(binary_file_name(frame->object->binary), c_libraries, ARRAY_SIZE(c_libraries));
}

/* Outside the C library, only a name that the language reserves for it will do. */
static bool is_start_function(const struct walk_frame *frame)
{
	AUTO_FREE char *name = object_function_name(frame->object, site_of(frame));

	return matches(name, start_functions, ARRAY_SIZE(start_functions)) &&
	       (*name == '_' || is_in_c_library(frame));
}

/* A stripped C library has no name for the function that calls main(). */
static bool calls_main(const struct walk_frame *caller)
{
	AUTO_FREE char *name = NULL;

	if (!is_in_c_library(caller))
		return false;
	name = object_function_name(caller[-1].object, site_of(caller - 1));
	return name && !strcmp(name, "main");
}

/* Whether the first @count frames, of which there is at least one, are a whole stack. */
static bool reaches_start(const struct walk *walk, size_t count)
{
	const struct walk_frame *last = &walk->frames.items[count - 1];
	const struct rule *rule = site_of(last)->rule;

	return (rule && rule->flags & RULE_OUTERMOST) || is_start_function(last) ||
	       (count > 1 && calls_main(last));
}

/* Past the last true frame, a walk by frame pointers takes any number for an address. */
static void find_end(struct walk *walk, const struct object *unknown)
{
	size_t count = walk->frames.count;

	while (count && walk->frames.items[count - 1].object == unknown)
		count--;
	walk->end = count && reaches_start(walk, count) ? WALK_COMPLETE : WALK_SHORT_CHAIN;
	if (walk->end == WALK_COMPLETE)
		walk->frames.count = count;
}

void walk_chain(struct walk *walk, const struct record_call_chain *chain, const struct space *space,
		struct object *unknown)
{
	struct cursor in = cursor_over(chain->frames.data, chain->frames.size);

	walk->frames.count = 0;
	while (cursor_left(&in) >= sizeof(u64) && walk->frames.count < MAX_CHAIN_FRAMES) {
		bool after_call = in.position && !(chain->flags & STACK_ALL_PCS);
		u64 pc = cursor_uint(&in, sizeof(u64));
		const struct region *region = space_find(space, pc - after_call);
		struct object *object = region ? region->object : unknown;
		u32 flags = after_call ? SITE_AFTER_CALL : 0;
		/* A chain does not say what kind of process it is from, but a binary does. */
		enum abi abi = object->binary->abi;

		/* A walk by frame pointers ends on one. */
		if (!pc)
			continue;
		if (abi == ABI_ARM && pc & 1) {
			flags |= SITE_THUMB;
			pc--;
		}
		if (region)
			pc += region->offset - region->start;
		*vector_push(&walk->frames) =
			(struct walk_frame){ object, object_site(object, abi, pc, flags) };
	}
	find_end(walk, unknown);
}
