// SPDX-License-Identifier: GPL-2.0
#include "report/names.h"

#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"

const char *const file_kind_names[NR_FILE_KINDS] = {
	[FILE_REGULAR] = "file",
	[FILE_METADATA] = "metadata",
	[FILE_LOST] = "lost",
	[FILE_OTHER] = "other",
};

const char *const frame_kind_names[NR_FRAME_KINDS] = {
	[FRAME_USER] = "user",
	[FRAME_KERNEL] = "kernel",
	[FRAME_MARKER] = "marker",
	[FRAME_TRUNCATED] = "truncated",
	[FRAME_LOST] = "lost",
};

u32 load_cause(const struct model *model, const struct model_cell *cell)
{
	if (cell->cause == CAUSE_OTHER && stack_root(model, cell->stack)->kind == FRAME_LOST)
		return LOAD_CAUSE_LOST;
	return cell->cause;
}

const char *load_cause_name(u32 cause)
{
	return cause == LOAD_CAUSE_LOST ? "lost" : cause_names[cause];
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *function_library(const struct model *model, const struct model_function *function)
{
	return function->library == NO_ID ? "" : model->libraries.items[function->library].path;
}

bool function_is_unnamed(const struct model_function *function)
{
	const char *plus = strrchr(function->name, '+');
	const char *address = plus ? plus + 1 : function->name;

	return function->library != NO_ID && !strncmp(address, "0x", 2) && address[2] &&
	       !address[2 + strspn(address + 2, "0123456789abcdef")];
}

const struct model_function *stack_function(const struct model *model, u32 stack)
{
	return &model->functions.items[model->stacks.items[stack].function];
}

const struct model_function *stack_root(const struct model *model, u32 stack)
{
	return &model->functions.items[model->stacks.items[stack].root];
}

u32 *stack_functions(const struct model *model, u32 stack, u32 *count)
{
	u32 depth = stack == NO_ID ? 0 : model->stacks.items[stack].depth;
	u32 *functions = xcalloc(depth + 1, sizeof(*functions));

	*count = depth;
	for (; depth; stack = model->stacks.items[stack].parent)
		functions[--depth] = model->stacks.items[stack].function;
	return functions;
}

static void print_folded_name(FILE *out, const char *name)
{
	AUTO_FREE char *copy = xstrdup(name);

	for (char *rest = copy; rest;) {
		text_print(out, strsep(&rest, ";"));
		if (rest)
			fputs("\\x3b", out);
	}
}

void stack_print_folded(FILE *out, const struct model *model, u32 stack)
{
	u32 count;
	AUTO_FREE u32 *functions = stack_functions(model, stack, &count);

	for (u32 i = 0; i < count; i++) {
		const struct model_function *function = &model->functions.items[functions[i]];

		if (i)
			fputc(';', out);
		print_folded_name(out, function->name);
		if (function->kind == FRAME_KERNEL)
			fputs("_[k]", out);
	}
}

FILE *string_open(struct string_stream *stream)
{
	stream->file = open_memstream(&stream->text, &stream->size);
	if (!stream->file)
		die("out of memory");
	return stream->file;
}

char *string_close(struct string_stream *stream)
{
	if (ferror(stream->file) || fclose(stream->file))
		die("out of memory");
	return stream->text;
}

char *text_printable(const char *text)
{
	struct string_stream stream;

	text_print(string_open(&stream), text);
	return string_close(&stream);
}
