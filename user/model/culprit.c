// SPDX-License-Identifier: GPL-2.0
#include "model/culprit.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* @starts ends with NULL. */
static bool starts_with_any(const char *text, const char *const *starts)
{
	while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
		starts++;
	return *starts;
}

static const char *library_name(const struct model *model, const struct model_function *function)
{
	return function->library == NO_ID ? "" : path_name(model->libraries.items[function->library].path);
}

bool function_is_loader(const struct model *model, const struct model_function *function)
{
	static const char *const loaders[] = {
		"ld-linux", "ld-2.", "ld.so", "ld-uClibc", "ld-android.so", NULL
	};
	const char *library = library_name(model, function);

	return starts_with_any(library, loaders) || !strcmp(library, "linker") ||
	       !strcmp(library, "linker64") || !strncmp(function->name, "_dl_", 4);
}

bool function_is_runtime(const struct model *model, const struct model_function *function)
{
	static const char *const libraries[] = {
		"libc.so", "libc-2.", "ld-musl-", "libuClibc", "libdl.so", "libdl-2.",
		"libdl_android.so", "libpthread", "libstdc++.so", "libc++.so", "libc++_shared.so",
		NULL
	};

	return function_is_loader(model, function) ||
	       starts_with_any(library_name(model, function), libraries);
}

/* As the C library names its own functions, and unlike Python's _PyEval_EvalFrameDefault. */
static bool has_reserved_name(const char *name)
{
	return name[0] == '_' && (!isupper((u8)name[1]) || !strncmp(name, "_IO_", 4));
}

/* The runtime only acts for its caller.  In a static program, only names give it away. */
static bool is_helper(const struct model *model, const struct model_function *function)
{
	static const char *const names[] = {
		"read", "pread", "pread64", "write", "memcpy", "memmove", "memset", "memcmp", "malloc",
		"calloc", "realloc", "sysmalloc", "madvise", "posix_fadvise", "posix_fadvise64",
		"readahead", "syscall",
	};

	if (function->kind != FRAME_USER || has_reserved_name(function->name))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(function->name, names[i]))
			return true;
	return function_is_runtime(model, function);
}

u32 model_asking_function(const struct model *model, u32 stack)
{
	const struct model_stack *stacks = model->stacks.items;
	const struct model_function *functions = model->functions.items;
	u32 innermost;

	while (stacks[stack].parent != NO_ID && is_helper(model, &functions[stacks[stack].function]))
		stack = stacks[stack].parent;
	innermost = stacks[stack].function;
	for (; stack != NO_ID; stack = stacks[stack].parent) {
		const struct model_function *caller = &functions[stacks[stack].function];

		if (caller->library != functions[innermost].library)
			break;
		if (!strstr(caller->name, "+0x") && !is_helper(model, caller))
			return stacks[stack].function;
	}
	return innermost;
}
