// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/rule.h"

#include <string.h>

static size_t rule_size(const struct rule *rule)
{
	return offsetof(struct rule, places) + rule->nr_places * sizeof(*rule->places);
}

const struct rule *rule_intern(struct index *rules, const struct rule *rule)
{
	return index_key(rules, index_add(rules, rule, rule_size(rule), NULL));
}

bool rule_copy(struct rule *to, const struct rule *from)
{
	if (from)
		memcpy(to, from, rule_size(from));
	return from;
}

bool rule_for_frame_record(enum abi abi, struct rule *rule)
{
	const struct abi_layout *layout = &abi_layouts[abi];

	*rule = (struct rule){ .flags = RULE_INFERRED };
	rule_add(rule, layout->fp, place_saved(layout->fp, 0));
	rule_add(rule, layout->pc, place_saved(layout->fp, layout->word_size));
	rule_add(rule, layout->sp, place_value(layout->fp, 2 * layout->word_size));
	return abi != ABI_ARM;
}
