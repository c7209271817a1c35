// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/walk.h"

#include <string.h>

#include "symbolize/art/java.h"
#include "symbolize/unwind/sigframe.h"

/* Frames in a row that take no stack: a leaf, and the odd stub that keeps lr elsewhere. */
#define MAX_EMPTY_FRAMES	3
/* Only signal frames may lead down the stack, so only they can make a loop. */
#define MAX_SIGNAL_FRAMES	1024
#define PYTHON_PREFIX		"py::"

struct position {
	struct frame_state state;
	u32 flags;		/* SITE_* */
	struct region region;
	u32 site;
	u64 dex_pc;		/* or 0 */
	u32 nr_empty;
	u32 nr_signals;
};

struct walker {
	const struct stack_copy *stack;
	const struct abi_layout *abi;
	const struct space *space;
};

static const struct site *site_of(const struct position *position)
{
	return &position->region.object->sites.items[position->site];
}

/* Finds the code that the position's pc is in. */
static bool locate(const struct walker *walker, struct position *position)
{
	const struct stack_copy *stack = walker->stack;
	u64 *pc = &position->state.registers[walker->abi->pc], cpsr = 0, offset;
	struct object *compiled = NULL;
	const struct region *region;

	*pc = stack_address(stack, *pc);
	if (stack->abi == ABI_ARM64)
		*pc &= ~stack->pointer_auth_mask;
	if (stack->abi == ABI_ARM) {
		if (!(position->flags & SITE_AFTER_CALL))
			frame_register(&position->state, ARM_CPSR, &cpsr);
		if (*pc & 1 || cpsr & ARM_CPSR_THUMB)
			position->flags |= SITE_THUMB;
		*pc &= ~1ULL;
	}

	region = space_find(walker->space, *pc);
	if (!region && position->flags & SITE_AFTER_CALL)
		region = space_find(walker->space, *pc - 1);
	if (!region)
		return false;
	offset = *pc - region->start + region->offset;
	/* Only a signal frame gives a later position a CPSR. */
	if (stack->abi == ABI_ARM && stack->flags & STACK_NO_CPSR && !position->nr_signals &&
	    !(position->flags & SITE_AFTER_CALL) && object_is_thumb(region->object, offset))
		position->flags |= SITE_THUMB;
	position->region = *region;
	position->dex_pc = 0;
	if (region->anonymous && walker->space->java)
		compiled = java_find_compiled(walker->space->java,
					      *pc - site_distance_back(position->flags), stack->time_ns);
	if (compiled)
		position->region = (struct region){ .object = compiled };
	position->site = object_site(position->region.object, stack->abi, offset, position->flags);
	return true;
}

static u64 lowest_copied(const struct walker *walker)
{
	const struct stack_copy *stack = walker->stack;

	if (stack->flags & STACK_FROM_SP)
		return stack_address(stack, stack->registers[walker->abi->sp]);
	return stack->base;
}

static bool evaluate(const struct walker *walker, struct position *from, const struct place *place,
		     u64 *value)
{
	const struct stack_copy *stack = walker->stack;
	struct frame_state *state = &from->state;

	if (place->kind == PLACE_COMPUTED)
		return examine_expression(from->region.object->examiner, place->offset, state, value);
	if (place->kind == PLACE_UNKNOWN || !frame_register(state, place->base, value))
		return false;
	*value += place->offset;
	if (place->kind == PLACE_VALUE)
		return true;
	/* x86 tables still point at a slot after the epilogue has popped it. */
	if (stack_address(stack, *value) < lowest_copied(walker) && place->target != walker->abi->pc)
		return frame_register(state, place->target, value);
	return frame_read(state, *value, walker->abi->word_size, value);
}

static void apply(const struct walker *walker, const struct rule *rule, struct position *from,
		  struct frame_state *to)
{
	const struct abi_layout *abi = walker->abi;

	from->state.left_copy = false;
	from->state.known &= ~(1ULL << REGISTER_CFA);
	*to = from->state;
	to->known &= ~(1ULL << abi->pc);
	for (const struct place *place = rule->places; place < rule->places + rule->nr_places;
	     place++) {
		struct frame_state *state = place->target == REGISTER_CFA ? &from->state : to;
		u64 bit = 1ULL << place->target, value;

		if (evaluate(walker, from, place, &value)) {
			state->registers[place->target] = value;
			state->known |= bit;
			if (place->is_dex_pc)
				from->dex_pc = stack_address(walker->stack, value);
		} else {
			state->known &= ~bit;
		}
	}
	/* The call overwrote the link register, so what it holds now leads nowhere. */
	if (abi->lr != NO_REGISTER && !(rule->flags & RULE_SIGNAL))
		to->known &= ~(1ULL << abi->lr);
}

static enum walk_end why_unreadable(const struct walker *walker, const struct position *at)
{
	const struct stack_copy *stack = walker->stack;
	u64 offset = stack_address(stack, at->state.registers[walker->abi->sp]) - stack->base;

	if (!at->state.left_copy)
		return WALK_BAD_TABLES;
	if (at->nr_signals && offset > stack->memory.size)
		return WALK_OTHER_STACK;
	if (stack->flags & STACK_CLIPPED)
		return WALK_CLIPPED;
	return stack->flags & STACK_HOLES || !stack->memory.size ? WALK_PAGED_OUT : WALK_BAD_TABLES;
}

static bool makes_progress(const struct walker *walker, const struct position *from,
			   struct position *to)
{
	u64 old = stack_address(walker->stack, from->state.registers[walker->abi->sp]);
	u64 new = stack_address(walker->stack, to->state.registers[walker->abi->sp]);

	to->nr_signals = from->nr_signals;
	to->nr_empty = new == old ? from->nr_empty + 1 : 0;
	if (!(to->flags & SITE_AFTER_CALL))
		return ++to->nr_signals <= MAX_SIGNAL_FRAMES;
	/* A rule that reads no memory could otherwise go up for ever. */
	if (old - walker->stack->base > walker->stack->memory.size)
		to->nr_empty = from->nr_empty + 1;
	return new >= old && to->nr_empty <= MAX_EMPTY_FRAMES;
}

/* Whether a return address is one that a call, or the start of a thread, could have left. */
static bool is_plausible(const struct position *position)
{
	const struct site *site = site_of(position);

	return !site->has_code || site->follows_call ||
	       (site->rule && site->rule->flags & (RULE_SIGNAL | RULE_OUTERMOST));
}

/* Finds the caller by @rule, or else says in @end why there is none. */
static bool try_rule(const struct walker *walker, const struct rule *rule, struct position *from,
		     struct position *to, enum walk_end *end)
{
	bool holes = walker->stack->flags & STACK_HOLES;
	u64 pc, sp;

	*end = rule->flags & RULE_GO_SWITCH ? WALK_GO_SWITCH : WALK_COMPLETE;
	if (rule->flags & (RULE_OUTERMOST | RULE_GO_SWITCH))
		return false;
	apply(walker, rule, from, &to->state);
	to->flags = rule->flags & RULE_SIGNAL ? 0 : SITE_AFTER_CALL;

	if (!frame_register(&to->state, walker->abi->pc, &pc) ||
	    !frame_register(&to->state, walker->abi->sp, &sp))
		*end = why_unreadable(walker, from);
	else if (!pc && holes)
		*end = WALK_PAGED_OUT;
	else if (!pc && from->flags & SITE_AFTER_CALL && !(rule->flags & (RULE_INFERRED | RULE_SIGNAL)))
		*end = WALK_COMPLETE;
	else if (!makes_progress(walker, from, to))
		*end = holes ? WALK_PAGED_OUT : WALK_BAD_TABLES;
	else if (!locate(walker, to))
		*end = WALK_UNMAPPED;
	else if (to->flags & SITE_AFTER_CALL && !is_plausible(to))
		*end = WALK_BAD_TABLES;
	else
		return true;
	return false;
}

/* Every i386 system call goes through __kernel_vsyscall, which pushes cx, dx and bp. */
static bool vsyscall_rule(const struct walker *walker, const struct position *at, struct rule *rule)
{
	const struct abi_layout *abi = walker->abi;

	*rule = (struct rule){ .flags = RULE_INFERRED };
	rule_add(rule, abi->fp, place_saved(abi->sp, 0));
	rule_add(rule, abi->pc, place_saved(abi->sp, 12));
	rule_add(rule, abi->sp, place_value(abi->sp, 16));
	return walker->stack->abi == ABI_I386 && at->flags & SITE_AFTER_SYSCALL;
}

/* On x86_64, the code that stands for a Python function need not make a frame record. */
static bool python_rule(const struct walker *walker, const struct position *at, struct rule *rule)
{
	struct symbol_list *names = at->region.object->listed;
	const struct listed_symbol *symbol = names ? symbol_list_find(names, site_of(at)->offset) : NULL;
	const struct abi_layout *abi = walker->abi;
	u64 fp = 0, sp = 0;
	s32 size;

	if (walker->stack->abi != ABI_X86_64 || !symbol ||
	    strncmp(symbol_list_name(names, symbol), PYTHON_PREFIX, strlen(PYTHON_PREFIX)) != 0 ||
	    !frame_register(&at->state, abi->sp, &sp) ||
	    (frame_register(&at->state, abi->fp, &fp) && fp == sp))
		return false;
	/* It takes one word, which aligns the stack for its call. */
	size = sp % 16 ? 0 : 8;
	*rule = (struct rule){ .flags = RULE_INFERRED };
	rule_add(rule, abi->pc, place_saved(abi->sp, size));
	rule_add(rule, abi->sp, place_value(abi->sp, size + 8));
	return true;
}

/* ART keeps no frame pointer, so that of an outer frame would lead past the callers. */
static bool is_unlisted_java(const struct walker *walker, const struct position *at)
{
	return at->region.shared && walker->space->java;
}

/* For code that we do not have. */
static bool guess_rule(const struct walker *walker, const struct position *at, struct rule *rule)
{
	const struct region *region = &at->region;

	if ((region->vdso || region->anonymous) && at->flags & SITE_AFTER_CALL &&
	    sigframe_rule_for_stack(&at->state, rule))
		return true;
	if (region->vdso)
		return vsyscall_rule(walker, at, rule);
	/* Compilers at run time keep frame pointers; of a missing file we know nothing. */
	return region->anonymous && !is_unlisted_java(walker, at) &&
	       (python_rule(walker, at, rule) || rule_for_frame_record(walker->stack->abi, rule));
}

static enum walk_end why_no_rule(const struct walker *walker, const struct position *at)
{
	if (is_unlisted_java(walker, at) || at->region.object->is_jit)
		return WALK_UNLISTED_JAVA;
	if (at->region.anonymous)
		return WALK_GENERATED_CODE;
	return site_of(at)->has_code ? WALK_NO_TABLES : WALK_NO_BINARY;
}

static bool gave_no_frame(enum walk_end end)
{
	return end == WALK_BAD_TABLES || end == WALK_UNMAPPED;
}

static bool step(const struct walker *walker, struct position *from, struct position *to,
		 enum walk_end *end)
{
	const struct rule *rule = site_of(from)->rule;
	enum walk_end ignored;
	struct rule guess;

	if (!site_of(from)->has_code && guess_rule(walker, from, &guess))
		rule = &guess;
	if (rule && try_rule(walker, rule, from, to, end))
		return true;
	if (!rule || from->region.anonymous || (rule->flags & RULE_INFERRED && gave_no_frame(*end))) {
		*end = why_no_rule(walker, from);
		return false;
	}
	if (!gave_no_frame(*end) || rule->flags & RULE_SIGNAL)
		return false;
	/* Tables for assembly are written by hand, and even glibc has wrong ones. */
	rule = object_fallback_rule(from->region.object, from->site);
	return rule && try_rule(walker, rule, from, to, &ignored);
}

/* After a call through a null pointer there is no code, but a caller. */
static bool find_first(const struct walker *walker, struct position *first)
{
	const struct abi_layout *abi = walker->abi;
	struct position nowhere = *first;
	struct rule rule = { .flags = RULE_INFERRED };
	enum walk_end ignored;

	if (first->state.registers[abi->pc] || first->flags)
		return locate(walker, first);
	if (abi->lr == NO_REGISTER) {
		rule_add(&rule, abi->pc, place_saved(abi->sp, 0));
		rule_add(&rule, abi->sp, place_value(abi->sp, abi->word_size));
	} else {
		rule_add(&rule, abi->pc, place_value(abi->lr, 0));
	}
	return try_rule(walker, &rule, &nowhere, first, &ignored);
}

/* The method is shown as the caller of the interpreter that runs it. */
static void add_interpreted(struct walk *walk, const struct walker *walker, u64 dex_pc)
{
	const struct stack_copy *stack = walker->stack;
	struct object *dex = NULL;
	u64 offset;

	if (dex_pc && walker->space->java)
		dex = java_find_bytecode(walker->space->java, dex_pc, stack->time_ns, &offset);
	if (dex)
		*vector_push(&walk->frames) = (struct walk_frame){ dex, object_site(dex, stack->abi, offset, 0) };
}

void walk_stack(struct walk *walk, const struct stack_copy *stack, const struct space *space)
{
	const struct walker walker = { stack, &abi_layouts[stack->abi], space };
	struct position positions[2] = { {
		.state = {
			.stack = stack,
			.known = (1ULL << walker.abi->nr_registers) - 1,
			.consulted = &walk->consulted,
		},
		.flags = stack->flags & STACK_IN_SYSCALL ? SITE_AFTER_SYSCALL : 0,
	} };

	if (stack->flags & STACK_OF_HEAP)
		positions->flags = SITE_AFTER_CALL;
	memcpy(positions->state.registers, stack->registers, sizeof(stack->registers));
	walk->frames.count = 0;
	walk->end = WALK_UNMAPPED;
	walk->consulted = 1ULL << walker.abi->pc | 1ULL << walker.abi->sp;
	if (!find_first(&walker, positions))
		return;
	for (bool at = false, goes_on = true; goes_on; at = !at) {
		*vector_push(&walk->frames) = (struct walk_frame){
			.object = positions[at].region.object,
			.site = positions[at].site,
		};
		goes_on = step(&walker, &positions[at], &positions[!at], &walk->end);
		add_interpreted(walk, &walker, positions[at].dex_pc);
	}
}

void walk_deinit(struct walk *walk)
{
	vector_free(&walk->frames);
}
