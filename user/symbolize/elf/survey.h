/* SPDX-License-Identifier: GPL-2.0 */
/* What the way from a function's entry tells of its frame.  Each function is read once. */
#ifndef SYMBOLIZE_ELF_SURVEY_H
#define SYMBOLIZE_ELF_SURVEY_H

#include "base/index.h"
#include "symbolize/elf/explore.h"

struct surveyed_function {
	u64 end;		/* past the last instruction that was reached */
	const struct rule *at_switch;	/* or NULL */
};

/* Of one binary.  A zeroed one is ready. */
struct survey {
	struct index rules;
	struct index entries;
	VECTOR(struct surveyed_function) functions;
	struct index points;	/* a function's entry, and an address in it */
	VECTOR(const struct rule *) point_rules;
	struct index marks;	/* from which the nearest prologue below is known */
	VECTOR(u64) prologues;
};

/* The function that is entered at @entry, in the instruction set of @at. */
struct surveyed_function survey_function(struct survey *survey, u64 entry, const struct code *at);
/* The rule at @at, or NULL if no path leads there from @entry. */
const struct rule *survey_rule(struct survey *survey, u64 entry, const struct code *at);
/*
 * Finds what looks like a prologue, from *@address down.  Moves that to the
 * instruction that saves the return address, and gives the prologue's start.
 */
bool survey_find_prologue(struct survey *survey, const struct code *at, u64 *address, u64 *entry);
void survey_deinit(struct survey *survey);

#endif
