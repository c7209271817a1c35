// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/infer.h"

#include <string.h>

#include "base/memory.h"
#include "symbolize/unwind/exidx.h"

/* Data can look like a prologue, so the nearest may not be the one. */
#define MAX_PROLOGUES 4

/* What lies ahead of an address. */
struct outlook {
	struct observer observer;
	bool past_calls;	/* whether to look there */

	bool returns;
	struct rule rule;
	bool calls;
	struct path first_call;
};

static enum verdict at_instruction(struct observer *observer, const struct path *path)
{
	struct outlook *outlook = container_of(observer, struct outlook, observer);

	return path->called && !outlook->past_calls ? END_ALL : GO_ON;
}

static void at_call(struct observer *observer, const struct path *path)
{
	struct outlook *outlook = container_of(observer, struct outlook, observer);

	if (!outlook->calls)
		outlook->first_call = *path;
	outlook->calls = true;
}

static enum verdict at_return(struct observer *observer, const struct path *path, struct place pc)
{
	struct outlook *outlook = container_of(observer, struct outlook, observer);

	outlook->returns = machine_rule_by_return(&path->machine, pc, &outlook->rule);
	return outlook->returns ? END_ALL : END_PATH;
}

static bool look_ahead(const struct code *at, bool past_calls, struct outlook *outlook,
		       struct rule *rule)
{
	*outlook = (struct outlook){
		.observer = { at_instruction, at_call, NULL, at_return },
		.past_calls = past_calls,
	};
	explore(at, &outlook->observer);
	return outlook->returns && rule_copy(rule, &outlook->rule);
}

static u64 address_within(const struct code *at)
{
	return at->address - at->after_call;
}

/* The cold part of a function is jumped to with the frame built, so it is no entry. */
static bool named_entry(const struct code *at, u64 *entry)
{
	const struct symbol *symbol = binary_symbol(at->binary, address_within(at));
	AUTO_FREE char *name = binary_function_name(at->binary, address_within(at));

	if (!symbol || !name || strstr(name, ".cold"))
		return false;
	*entry = symbol->start;
	return true;
}

bool infer_function_start(struct survey *survey, const struct code *at, u64 *entry)
{
	u64 address = address_within(at);

	for (int tried = 0; tried < MAX_PROLOGUES; tried++, address--) {
		/* Nothing leads here from the other side of a named function. */
		if (!survey_find_prologue(survey, at, &address, entry) ||
		    binary_next_symbol(at->binary, *entry) <= address_within(at))
			return false;
		if (at->after_call ? !!survey_rule(survey, *entry, at) :
				     at->address < survey_function(survey, *entry, at).end)
			return true;
	}
	return false;
}

static bool by_prologue(struct survey *survey, const struct code *at, struct rule *rule)
{
	u64 entry;

	if (binary_symbol(at->binary, address_within(at)) ? !named_entry(at, &entry) :
	    !infer_function_start(survey, at, &entry))
		return false;
	return rule_copy(rule, survey_rule(survey, entry, at));
}

/* An interpreter's cases are reached only through pointers, all with one frame. */
static bool by_switch(struct survey *survey, const struct code *at, struct rule *rule)
{
	u64 entry;

	return named_entry(at, &entry) &&
	       rule_copy(rule, survey_function(survey, entry, at).at_switch);
}

static bool by_table(const struct code *at, struct rule *rule)
{
	return exidx_find_rule(at->binary->image, address_within(at), rule);
}

/* The way that led here is surer than the way on, as this call may never return. */
static bool after_call(struct survey *survey, const struct code *at, struct rule *rule)
{
	struct outlook outlook;

	return by_prologue(survey, at, rule) || by_switch(survey, at, rule) ||
	       look_ahead(at, true, &outlook, rule);
}

/* The frame may be half built.  At the function's next return or call it is not. */
static bool interrupted(struct survey *survey, const struct code *at, struct rule *rule)
{
	struct outlook outlook;
	const struct path *call = &outlook.first_call;
	struct rule later;

	if (look_ahead(at, false, &outlook, rule))
		return true;
	if (outlook.calls &&
	    (by_table(&call->at, &later) || by_prologue(survey, &call->at, &later) ||
	     by_switch(survey, &call->at, &later)) &&
	    machine_rule_by_later(&call->machine, &later, rule))
		return true;
	return by_prologue(survey, at, rule) || look_ahead(at, true, &outlook, rule) ||
	       by_table(at, rule) || by_switch(survey, at, rule);
}

bool infer_rule_from_code(struct survey *survey, const struct code *at, struct rule *rule)
{
	if (!(at->after_call ? after_call(survey, at, rule) : interrupted(survey, at, rule)))
		return false;
	rule->flags |= RULE_INFERRED;
	return true;
}

bool infer_rule(struct survey *survey, const struct code *at, struct rule *rule)
{
	return (at->after_call && by_table(at, rule)) || infer_rule_from_code(survey, at, rule);
}
