/* SPDX-License-Identifier: GPL-2.0 */
/* How the model's things are spelled in every format. */
#ifndef REPORT_NAMES_H
#define REPORT_NAMES_H

#include "base/text.h"
#include "model/model.h"

/* Follows a library's name, for any of its frames that have no symbol. */
#define ANY_OFFSET "+..."

extern const char *const file_kind_names[NR_FILE_KINDS];
extern const char *const frame_kind_names[NR_FRAME_KINDS];

/* Why a cell's pages were loaded: an enum cause, or this if its records were dropped. */
#define LOAD_CAUSE_LOST	NR_CAUSES
#define NR_LOAD_CAUSES	(NR_CAUSES + 1)

u32 load_cause(const struct model *model, const struct model_cell *cell);
const char *load_cause_name(u32 cause);

/* Of a cell, a change or an eviction: its entry if it has one, or else its file. */
#define finest_file(thing) ((thing)->entry ?: (thing)->file)

/* "" for a marker. */
const char *function_library(const struct model *model, const struct model_function *function);
/* Whether it has only an address for a name, as in "libx.so+0x1234". */
bool function_is_unnamed(const struct model_function *function);
const struct model_function *stack_function(const struct model *model, u32 stack);
const struct model_function *stack_root(const struct model *model, u32 stack);

/* The functions of @stack, the root first.  The caller frees them. */
u32 *stack_functions(const struct model *model, u32 stack, u32 *count);
/* What text_print() would print.  The caller frees it. */
char *text_printable(const char *text);
/* "root;...;leaf", printable, with _[k] after the kernel's functions.  The caller frees it. */
char *stack_folded(const struct model *model, u32 stack);

/* How it died, such as "abort, signal 6 (SIGABRT)".  The caller frees it. */
char *crash_describe(const struct model_crash *crash);

#endif
