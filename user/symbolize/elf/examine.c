// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/examine.h"

#include <string.h>

#include "base/memory.h"
#include "symbolize/elf/cfi.h"
#include "symbolize/elf/go.h"
#include "symbolize/elf/infer.h"
#include "symbolize/elf/outermost.h"
#include "symbolize/unwind/exidx.h"
#include "symbolize/unwind/sigframe.h"

#define MAX_RUNTIME_SIZE	512
#define ARM64_NOP		0xd503201fU
#define ARM64_BTI_KINDS		0x4c0U
#define SAMPLED_WORDS		21
#define V8_PREFIX		"Builtins_"

struct examiner {
	struct binary *binary;
	struct cfi cfi;
	struct extents extents;
	struct survey survey;
	struct index rules;
};

struct examiner *examiner_new(struct binary *binary)
{
	struct examiner *examiner = xcalloc(1, sizeof(*examiner));

	examiner->binary = binary;
	examiner->cfi.binary = binary;
	examiner->extents.binary = binary;
	return examiner;
}

void examiner_free(struct examiner *examiner)
{
	if (!examiner)
		return;
	survey_deinit(&examiner->survey);
	extents_deinit(&examiner->extents);
	index_free(&examiner->rules);
	cfi_deinit(&examiner->cfi);
	free(examiner);
}

static bool find_in_tables(struct examiner *examiner, const struct code *at, u64 address,
			   struct rule *rule)
{
	const struct abi_layout *abi = &abi_layouts[at->abi];

	/* A landing pad changes nothing, and assembly describes its frame only after one. */
	if (at->abi == ABI_ARM64 && address == at->address &&
	    (image_word(at->binary->image, address, 4) & ~ARM64_BTI_KINDS) == ARM64_NOP &&
	    cfi_find_rule(&examiner->cfi, abi, address + 4, rule))
		return true;
	return cfi_find_rule(&examiner->cfi, abi, address, rule);
}

/* V8 made these when it was built.  They keep frame pointers, as its other code does. */
static bool is_v8_builtin(const struct code *at, u64 address)
{
	AUTO_FREE char *name = binary_function_name(at->binary, address);

	return name && !strncmp(name, V8_PREFIX, strlen(V8_PREFIX));
}

static bool find_rule(struct examiner *examiner, const struct code *at, u64 address,
		      struct rule *rule)
{
	struct bytes code = image_at(at->binary->image, at->address, SIGFRAME_CODE_SIZE);
	bool outermost;

	if (sigframe_rule_for_code(at->abi, code, rule))
		return true;
	/* Unlike its DWARF, this tells where a goroutine begins. */
	if (go_find_rule(binary_go_table(at->binary), &abi_layouts[at->abi], address, rule))
		return true;
	outermost = is_in_entry_code(&examiner->extents, at, address) || ends_coroutine(at);
	if (!outermost && find_in_tables(examiner, at, address, rule))
		return true;
	if (!outermost && is_v8_builtin(at, address) && rule_for_frame_record(at->abi, rule))
		return true;
	outermost = outermost || is_in_new_thread(at);
	if (!outermost && infer_rule(&examiner->survey, at, rule))
		return true;
	*rule = (struct rule){ .flags = RULE_OUTERMOST };
	return outermost || follows_clone(at);
}

/* The C runtime's own files have no tables either, and no flag of the user's helps there. */
static bool lacks_tables(struct examiner *examiner, const struct code *at, u64 address)
{
	AUTO_FREE char *name = binary_function_name(at->binary, address);
	struct extent gap;
	GElf_Shdr text;
	u64 start;

	if (!at->after_call || exidx_find_start(at->binary->image, address, &start) ||
	    !image_section(at->binary->image, ".text", &text) ||
	    address - text.sh_addr >= text.sh_size)
		return false;
	if (name)
		return *name != '_' && !is_v8_builtin(at, address);
	return !extents_find(&examiner->extents, address, &gap) &&
	       min(gap.end, text.sh_addr + text.sh_size) - max(gap.start, text.sh_addr) >
	       MAX_RUNTIME_SIZE;
}

static u64 function_start(struct examiner *examiner, const struct code *at, u64 address)
{
	struct extent function;
	u64 start;

	if (extents_find(&examiner->extents, address, &function))
		return function.start;
	if (infer_function_start(&examiner->survey, at, &start) ||
	    exidx_find_start(at->binary->image, address, &start))
		return start;
	return address;
}

static struct code code_of(const struct examiner *examiner, const struct site *site)
{
	return (struct code){
		.binary = examiner->binary,
		.abi = site->abi,
		.address = site->address + site_distance_back(site->flags),
		.thumb = site->flags & SITE_THUMB,
		.after_call = site->flags & SITE_AFTER_CALL,
	};
}

/* ART's images have symbols and tables at the true addresses, but no code. */
static void examine_jit_site(struct examiner *examiner, struct site *site)
{
	struct rule rule;

	if (cfi_find_rule(&examiner->cfi, &abi_layouts[site->abi], site->address, &rule))
		site->rule = rule_intern(&examiner->rules, &rule);
}

void examine_site(struct examiner *examiner, struct site *site)
{
	struct image *image = examiner->binary->image;
	struct rule rule;
	struct code at;

	if (!image->segments.count) {
		examine_jit_site(examiner, site);
		return;
	}
	if (!image_code_address(image, site->address, &site->address))
		return;
	at = code_of(examiner, site);
	site->has_code = true;
	site->follows_call = at.after_call && code_isa(&at)->follows_call(image, at.address);
	if (find_rule(examiner, &at, site->address, &rule)) {
		site->rule = rule_intern(&examiner->rules, &rule);
		site->lacks_tables = rule.flags & RULE_INFERRED &&
				     lacks_tables(examiner, &at, site->address);
		/* Signal handlers and coroutines "return" to the very start of a function. */
		if (at.after_call && (rule.flags & RULE_SIGNAL || ends_coroutine(&at)))
			site->address = at.address;
	}
	site->function = function_start(examiner, &at, site->address);
}

const struct rule *examine_instructions(struct examiner *examiner, const struct site *site)
{
	struct code at = code_of(examiner, site);
	struct rule rule;

	if (!infer_rule_from_code(&examiner->survey, &at, &rule))
		return NULL;
	return rule_intern(&examiner->rules, &rule);
}

/* Most ARM instructions have the condition "always" or are NEON's; few pairs of Thumb's seem to. */
static bool looks_like_arm(u32 word)
{
	return word >> 28 == 0xe || (word >> 24 >= 0xf2 && word >> 24 <= 0xf4);
}

bool examine_is_thumb(struct examiner *examiner, u64 offset)
{
	struct binary *binary = examiner->binary;
	const struct symbol *symbol;
	u32 like_arm = 0;
	u64 address;

	if (!image_code_address(binary->image, offset, &address))
		return false;
	symbol = binary_symbol(binary, address);
	if (symbol)
		return symbol->thumb;
	address -= SAMPLED_WORDS / 2 * 4ULL;
	for (u32 i = 0; i < SAMPLED_WORDS; i++, address += 4)
		like_arm += looks_like_arm(image_word(binary->image, address, 4));
	return like_arm < SAMPLED_WORDS / 2;
}

bool examine_expression(struct examiner *examiner, u32 number, struct frame_state *frame,
			u64 *value)
{
	return expression_evaluate(&examiner->cfi.expressions.items[number], frame, value);
}
