// SPDX-License-Identifier: GPL-2.0
#include "report/frames.h"

#include <ctype.h>
#include <string.h>

#include "base/strbuf.h"

#define OPERATOR "operator"

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

bool function_is_startup(const struct model *model __attribute__((unused)),
			 const struct model_function *function)
{
	static const char *const names[] = {
		"_start", "_start_main", "__libc_start_main", "__libc_start_main_impl",
		"__libc_start_call_main", "__libc_init", "start_thread", "__start_thread",
		"__pthread_start(void*)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(function->name, names[i]))
			return function->kind == FRAME_USER;
	return false;
}

/* Returns what follows the bracket that closes the one at @text, or NULL. */
static const char *skip_brackets(const char *text)
{
	char open = *text, close = open == '(' ? ')' : '>';
	size_t depth = 0;

	for (; *text; text++) {
		depth += *text == open;
		if (*text == close && !--depth)
			return text + 1;
	}
	return NULL;
}

/* The length of "operator()", "operator<<" and their like, whose brackets open no list. */
static size_t operator_length(const char *text)
{
	size_t length = strlen(OPERATOR);

	if (!starts_with(text, OPERATOR))
		return 0;
	if (starts_with(text + length, "()") || starts_with(text + length, "[]"))
		return length + 2;
	length += strspn(text + length, "<>=!+-*/%&|^~,");
	return length + starts_with(text + length, " <");
}

/* A list follows a name.  "(anonymous namespace)" and Go's "pkg.(*T).f" are names themselves. */
char *function_short_name(const char *name)
{
	struct strbuf shortened = {};
	bool after_name = false, after_list = false;

	while (*name && !(after_list && (starts_with(name, " const") || starts_with(name, " [")))) {
		const char *end = after_name && strchr("(<", *name) ? skip_brackets(name) : NULL;
		size_t length = operator_length(name);

		after_list = end;
		if (end) {
			/* A lambda's name goes on after the qualifier of its function. */
			name = starts_with(end, " const::") ? end + strlen(" const") : end;
			continue;
		}
		after_name = length || isalnum((u8)*name) || strchr("_]", *name);
		strbuf_add(&shortened, name, max(length, 1));
		name += max(length, 1);
	}
	return strbuf_take(&shortened);
}
