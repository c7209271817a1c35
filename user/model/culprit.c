// SPDX-License-Identifier: GPL-2.0
#include "model/culprit.h"

#include <string.h>

#include "base/text.h"

/* The C library only acts for its caller.  In a static program, only names give it away. */
static bool is_helper(const struct model *model, const struct model_function *function)
{
	static const char *const names[] = {
		"read", "pread", "pread64", "write", "memcpy", "memmove", "memset", "memcmp", "malloc",
		"calloc", "realloc", "sysmalloc", "madvise", "posix_fadvise", "posix_fadvise64",
		"readahead", "syscall",
	};

	if (function->kind != FRAME_USER || function->name[0] == '_')
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(function->name, names[i]))
			return true;
	return function->library != NO_ID &&
	       !strncmp(path_name(model->libraries.items[function->library].path), "libc.so", 7);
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
