/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rules for code that DWARF does not describe: the C runtime's start-up files,
 * PLTs, ARM prologues and epilogues, and whatever was built with no tables.
 */
#ifndef SYMBOLIZE_ELF_INFER_H
#define SYMBOLIZE_ELF_INFER_H

#include "symbolize/elf/survey.h"

/* From EXIDX where that holds; else, as RULE_INFERRED, from the instructions. */
bool infer_rule(struct survey *survey, const struct code *at, struct rule *rule);
bool infer_rule_from_code(struct survey *survey, const struct code *at, struct rule *rule);
/* Finds the prologue of a function that has no symbol. */
bool infer_function_start(struct survey *survey, const struct code *at, u64 *entry);

#endif
