// SPDX-License-Identifier: GPL-2.0
#include "report/names.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/strbuf.h"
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

char *text_printable(const char *text)
{
	struct strbuf printable = {};

	for (;;) {
		size_t plain = text_plain_length(text);

		strbuf_add(&printable, text, plain);
		if (!text[plain])
			return strbuf_take(&printable);
		strbuf_printf(&printable, "\\x%02x", (u8)text[plain]);
		text += plain + 1;
	}
}

static void add_folded_name(struct strbuf *folded, const char *name)
{
	AUTO_FREE char *printable = text_printable(name);
	const char *rest = printable;

	for (const char *end; (end = strchr(rest, ';')); rest = end + 1)
		strbuf_printf(folded, "%.*s\\x3b", (int)(end - rest), rest);
	strbuf_add(folded, rest, strlen(rest));
}

char *stack_folded(const struct model *model, u32 stack)
{
	u32 count;
	AUTO_FREE u32 *functions = stack_functions(model, stack, &count);
	struct strbuf folded = {};

	for (u32 i = 0; i < count; i++) {
		const struct model_function *function = &model->functions.items[functions[i]];

		if (i)
			strbuf_add(&folded, ";", 1);
		add_folded_name(&folded, function->name);
		if (function->kind == FRAME_KERNEL)
			strbuf_printf(&folded, "_[k]");
	}
	return strbuf_take(&folded);
}

char *crash_describe(const struct model_crash *crash)
{
	/* The numbers are those of Linux on x86 and ARM, wherever the report is made. */
	static const char *const signals[] = {
		NULL, "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1",
		"SEGV", "USR2", "PIPE", "ALRM", "TERM", "STKFLT", [24] = "XCPU", "XFSZ", "VTALRM",
		"PROF", [29] = "IO", "PWR", "SYS",
	};
	static const char *const ways[NR_DEATHS] = {
		[DEATH_FAULT] = "fault",
		[DEATH_ABORT] = "abort",
		[DEATH_OUT_OF_MEMORY] = "killed by the OOM killer",
		[DEATH_SIGNAL] = "killed",
	};
	struct strbuf text = {};

	strbuf_printf(&text, "%s, signal %u", ways[crash->kind], crash->signal);
	if (crash->signal < ARRAY_SIZE(signals) && signals[crash->signal])
		strbuf_printf(&text, " (SIG%s)", signals[crash->signal]);
	if (crash->kind == DEATH_FAULT)
		strbuf_printf(&text, " at address 0x%" PRIx64, crash->address);
	return strbuf_take(&text);
}
