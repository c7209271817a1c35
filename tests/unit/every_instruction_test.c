// SPDX-License-Identifier: GPL-2.0
/*
 * A page fault can come at any instruction.  So these run a program one
 * instruction at a time, from the dynamic loader's first to the exit, and unwind
 * at each.  The right answer is the list of the calls seen to be made and not yet
 * to have returned.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "reuse.h"
#include "tracee.h"

#define MAX_X86_INSTRUCTION	15
#define MAX_SHOWN		10

struct subject {
	enum abi abi;
	const char *program;
	size_t loader_steps;	/* after which the rest of the loader is skipped; or 0 */
	double least_complete;	/* percent of the stacks */
	enum { WHOLE, AS_SAMPLED, LINKS_ONLY } form;
};

struct call {
	u64 return_address;
	u64 sp;
	u32 chain;		/* up to and with this call */
};

/* One frame of the right answer. */
struct link {
	u64 address;		/* from the start of its binary */
	u64 outer;		/* the number of the caller's link, or NO_ID */
};

struct truth {
	VECTOR(struct call) calls;
	struct index links;
	VECTOR(u32) events;	/* the innermost link of each */
	size_t nr_reused;
};

static u32 add_link(struct truth *truth, struct tracee *tracee, u64 address, bool *added)
{
	struct link link = {
		.address = address - tracee_mapping(tracee, address)->load_address,
		.outer = truth->calls.count ? truth->calls.items[truth->calls.count - 1].chain : NO_ID,
	};

	return index_add(&truth->links, &link, sizeof(link), added);
}

/* The return address, if the instruction that led from @before was a call; else 0. */
static u64 call_made(const struct tracee *tracee, const struct stack_copy *before)
{
	const struct abi_layout *abi = &abi_layouts[before->abi];
	const u64 *old = before->registers, *new = tracee->now.registers;
	u64 address = 0, longest = MAX_X86_INSTRUCTION;

	if (abi->lr != NO_REGISTER) {
		address = new[abi->lr] & ~1ULL;
		longest = 4;
	} else if (new[abi->sp] == old[abi->sp] - abi->word_size) {
		address = tracee_word(tracee, new[abi->sp]);
	}
	if (address - old[abi->pc] - 1 >= longest ||
	    new[abi->pc] - old[abi->pc] <= address - old[abi->pc])
		return 0;
	return address;
}

static void watch_step(struct truth *truth, struct tracee *tracee, const struct stack_copy *before)
{
	const struct abi_layout *abi = &abi_layouts[before->abi];
	const u64 *now = tracee->now.registers;
	u64 address = call_made(tracee, before);

	if (address) {
		struct call call = { address, before->registers[abi->sp],
				     add_link(truth, tracee, address - 1, NULL) };

		*vector_push(&truth->calls) = call;
	} else if (truth->calls.count) {
		const struct call *last = &truth->calls.items[truth->calls.count - 1];

		if (now[abi->pc] == last->return_address && now[abi->sp] >= last->sp)
			truth->calls.count--;
	}
}

/* Without the CPSR, and with zeros below the stack pointer. */
static void put_as_sampled(struct raw *raw, struct stack_copy stack)
{
	struct buffer memory = {};

	buffer_append(&memory, stack.memory.data, stack.memory.size);
	memset(memory.data, 0, stack.registers[abi_layouts[stack.abi].sp] - stack.base);
	stack.memory.data = memory.data;
	stack.flags |= STACK_FROM_SP;
	if (stack.abi == ABI_ARM) {
		stack.registers[ARM_CPSR] = 0;
		stack.flags |= STACK_NO_CPSR;
	}
	raw_stack(raw, &stack);
	buffer_free(&memory);
}

/* The module takes the stack for its previous one when they differ only in this way. */
static void put_links_only(struct raw *raw, const struct tracee *tracee, struct truth *truth)
{
	struct stack_copy stack = tracee->now;
	const struct abi_layout *abi = &abi_layouts[stack.abi];
	struct buffer memory = {};
	size_t changed;

	vector_for_each(mapping, &tracee->mappings)
		if (!mapping->writable)
			reuse_add_code(mapping->start, mapping->end);
	buffer_append(&memory, stack.memory.data, stack.memory.size);
	stack.memory.data = memory.data;
	changed = reuse_change_all_allowed(&(struct reuse_stack){
		stack.abi, stack.registers, abi->nr_registers, stack.registers[abi->sp],
		stack.base, memory.data, memory.size,
	});
	truth->nr_reused += changed > 0;
	raw_stack(raw, &stack);
	buffer_free(&memory);
}

static void record_every_stack(const struct subject *subject, struct raw *raw, struct truth *truth)
{
	struct tracee tracee;
	struct stack_copy before;

	tracee_start(&tracee, subject->abi, (const char *[]){ raw_fixture(subject->program), NULL });
	for (size_t steps = 1;; steps++) {
		bool added;
		u32 link = add_link(truth, &tracee, tracee.now.registers[abi_layouts[subject->abi].pc],
				    &added);

		if (added) {
			tracee_copy_stack(&tracee, raw);
			if (subject->form == AS_SAMPLED)
				put_as_sampled(raw, tracee.now);
			else if (subject->form == LINKS_ONLY)
				put_links_only(raw, &tracee, truth);
			else
				raw_stack(raw, &tracee.now);
			*vector_push(&truth->events) = link;
		}
		before = tracee.now;
		if (!tracee_step(&tracee))
			break;
		watch_step(truth, &tracee, &before);
		if (steps == subject->loader_steps) {
			tracee_run_to_entry(&tracee);
			truth->calls.count = 0;
		}
	}
	tracee_end(&tracee);
}

/* A truncated stack must be right as far as it goes. */
static bool is_right(const struct raw *raw, const struct truth *truth, size_t event)
{
	u32 number = truth->events.items[event];

	for (size_t depth = 0;; depth++) {
		const struct record_frame *frame = raw_frame(raw, event, depth);
		const struct link *link;

		if (!frame || number == NO_ID)
			return !frame && number == NO_ID;
		if (frame->kind == FRAME_TRUNCATED)
			return true;
		link = index_key(&truth->links, number);
		if (frame->address != link->address)
			return false;
		/* i386's _start calls a piece of itself, which its table calls outermost too. */
		if (!depth && !strcmp(frame->name, "_start"))
			return !raw_frame(raw, event, 1);
		number = link->outer;
	}
}

static void show(struct raw *raw, const struct truth *truth, size_t event)
{
	print_message("wrong: %s\n  it should be, from the leaf:", raw_names(raw, event));
	for (u32 number = truth->events.items[event]; number != NO_ID;) {
		const struct link *link = index_key(&truth->links, number);

		print_message(" %" PRIx64, link->address);
		number = link->outer;
	}
	print_message("\n");
}

static void stacks_are_the_calls_made(void **state)
{
	const struct subject *subject = *state;
	size_t wrong = 0, complete = 0, total;
	struct truth truth = {};
	struct raw raw;

	reuse_forget_code();
	raw_open(&raw, NULL);
	record_every_stack(subject, &raw, &truth);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	total = truth.events.count;
	assert_int_equal(raw.events.count, total);
	for (size_t event = 0; event < total; event++) {
		if (!is_right(&raw, &truth, event) && wrong++ < MAX_SHOWN)
			show(&raw, &truth, event);
		complete += raw_root(&raw, event)->kind != FRAME_TRUNCATED;
	}
	print_message("%s: %zu stacks, %zu complete, %zu wrong\n", subject->program, total,
		      complete, wrong);
	vector_free(&truth.calls);
	vector_free(&truth.events);
	index_free(&truth.links);
	raw_close(&raw);

	assert_true(total > 3000);
	assert_int_equal(wrong, 0);
	/* A rule that never reuses a stack is never wrong either. */
	if (subject->form == LINKS_ONLY)
		assert_true(truth.nr_reused > total * 9 / 10);
	assert_true(100.0 * complete >= subject->least_complete * total);
}

#define SUBJECT(abi, program, ...) SUBJECT_AS("", abi, program, __VA_ARGS__, WHOLE)
#define SAMPLED(abi, program, ...) SUBJECT_AS(", sampled", abi, program, __VA_ARGS__, AS_SAMPLED)
#define LINKS(abi, program, ...) SUBJECT_AS(", links only", abi, program, __VA_ARGS__, LINKS_ONLY)
#define SUBJECT_AS(how, abi, program, ...) {					\
	.name = program how,							\
	.test_func = stacks_are_the_calls_made,					\
	.initial_state = &(struct subject){ abi, "stacks/" program, __VA_ARGS__ },	\
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SUBJECT(ABI_X86_64, "shapes-x86_64", 500, 100),
		SUBJECT(ABI_X86_64, "shapes-x86_64-bare", 500, 99.5),
		SUBJECT(ABI_I386, "shapes-i386", 500, 100),
		SUBJECT(ABI_ARM64, "shapes-arm64", 500, 100),
		SUBJECT(ABI_ARM64, "shapes-arm64-bare", 500, 99.5),
		/* The rest is the computed jumps of division and memcpy(), in assembly. */
		SUBJECT(ABI_ARM, "shapes-thumb", 0, 98.5),
		SUBJECT(ABI_ARM, "shapes-thumb-bare", 500, 98.5),
		SUBJECT(ABI_ARM, "shapes-arm-bare", 500, 98.5),
		SAMPLED(ABI_X86_64, "shapes-x86_64", 500, 100),
		SAMPLED(ABI_ARM, "shapes-thumb-bare", 500, 98.5),
		SAMPLED(ABI_ARM, "shapes-arm-bare", 500, 98.5),
		LINKS(ABI_X86_64, "shapes-x86_64", 500, 100),
		LINKS(ABI_X86_64, "shapes-x86_64-bare", 500, 99.5),
		LINKS(ABI_I386, "shapes-i386", 500, 100),
		LINKS(ABI_ARM64, "shapes-arm64", 500, 100),
		LINKS(ABI_ARM64, "shapes-arm64-bare", 500, 99.5),
		LINKS(ABI_ARM, "shapes-thumb", 500, 98.5),
		LINKS(ABI_ARM, "shapes-thumb-bare", 500, 98.5),
		LINKS(ABI_ARM, "shapes-arm-bare", 500, 98.5),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
