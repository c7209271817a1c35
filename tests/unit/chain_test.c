// SPDX-License-Identifier: GPL-2.0
/* Whole stacks of stacks/chain.c, whose source is the right answer, on every ABI. */
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "tracee.h"

#define FROM_START	"_start;__libc_start_main*;*;main;"
#define TO_FAULT	"outer;inner;fault"
#define DEEP_CALLS	128
/* Bits 48 to 54. */
#define SIGNATURE_MASK	(0x7fULL << 48)

struct subject {
	enum abi abi;
	const char *program;
};

struct fault {
	struct tracee tracee;
	struct raw raw;
};

static void reach_fault(struct fault *fault, const struct subject *subject, const char *way)
{
	raw_open(&fault->raw, &(struct record_info){ .pointer_auth_mask = SIGNATURE_MASK });
	tracee_start(&fault->tracee, subject->abi,
		     (const char *[]){ raw_fixture(subject->program), way, NULL });
	tracee_run_to_fault(&fault->tracee);
	tracee_copy_stack(&fault->tracee, &fault->raw);
}

static void finish(struct fault *fault)
{
	raw_stack(&fault->raw, &fault->tracee.now);
	tracee_end(&fault->tracee);
	assert_int_equal(raw_finish(&fault->raw, NULL), 0);
}

static void expect_names(struct raw *raw, const char *pattern)
{
	if (fnmatch(pattern, raw_names(raw, 0), 0))
		fail_msg("%s is not %s (%s)", raw_names(raw, 0), pattern, raw_root(raw, 0)->reason);
}

static void expect_complete(const struct subject *subject, const char *way, const char *pattern)
{
	struct fault fault;

	reach_fault(&fault, subject, way);
	finish(&fault);
	expect_names(&fault.raw, pattern);
	assert_int_equal(raw_root(&fault.raw, 0)->kind, FRAME_USER);
	raw_close(&fault.raw);
}

static void expect_truncated(struct fault *fault, const char *pattern, const char *reason)
{
	finish(fault);
	expect_names(&fault->raw, pattern);
	assert_int_equal(raw_root(&fault->raw, 0)->kind, FRAME_TRUNCATED);
	assert_non_null(strstr(raw_root(&fault->raw, 0)->reason, reason));
	raw_close(&fault->raw);
}

static void main_thread(void **state)
{
	expect_complete(*state, "plain", FROM_START TO_FAULT);
}

static void other_thread(void **state)
{
	expect_complete(*state, "thread", "*;*;in_thread;" TO_FAULT);
}

static void a_name_does_not_end_a_stack(void **state)
{
	expect_complete(*state, "names", FROM_START "clone3;thread_start;" TO_FAULT);
}

static void call_through_null(void **state)
{
	expect_complete(*state, "null", FROM_START "call");
}

static void signal_handlers(void **state)
{
	expect_complete(*state, "signal", FROM_START "signalled;raise;*;handler;" TO_FAULT);
	expect_complete(*state, "siginfo", FROM_START "signalled;raise;*;handler;" TO_FAULT);
}

static void handler_on_its_own_stack(void **state)
{
	struct fault fault;

	reach_fault(&fault, *state, "altstack");
	expect_truncated(&fault, "\\[truncated];*;handler;" TO_FAULT, "SA_ONSTACK");
}

static void deep_stack_is_whole(void **state)
{
	struct fault fault;

	reach_fault(&fault, *state, "deep");
	finish(&fault);
	for (size_t i = 0; i < DEEP_CALLS; i++)
		assert_string_equal(raw_frame(&fault.raw, 0, 3 + i)->name, "deep");
	assert_string_equal(raw_frame(&fault.raw, 0, 3 + DEEP_CALLS)->name, "main");
	assert_string_equal(raw_root(&fault.raw, 0)->name, "_start");
	raw_close(&fault.raw);
}

static void clipped_stack_says_so(void **state)
{
	struct fault fault;

	reach_fault(&fault, *state, "deep");
	fault.tracee.now.memory.size = 16384;
	fault.tracee.now.flags = STACK_CLIPPED;
	expect_truncated(&fault, "\\[truncated];deep;*;deep;" TO_FAULT, "--stack-size");
}

static void hole_is_not_the_end(void **state)
{
	struct fault fault;

	reach_fault(&fault, *state, "deep");
	memset(fault.tracee.stack.data + 8192, 0, 4096);
	fault.tracee.now.flags = STACK_HOLES;
	expect_truncated(&fault, "\\[truncated];deep;*;deep;" TO_FAULT, "paged out");
}

static void signed_and_tagged_pointers(void **state)
{
	struct fault fault;
	size_t nr_signed = 0;

	reach_fault(&fault, *state, "deep");
	for (size_t at = 0; at < fault.tracee.now.memory.size; at += 8) {
		u64 word = fault.tracee.stack.data[at + 7] ? 0 :
			   tracee_word(&fault.tracee, fault.tracee.now.base + at);

		nr_signed += !!(word & SIGNATURE_MASK);
	}
	assert_true(nr_signed > DEEP_CALLS / 2);
	fault.tracee.now.registers[abi_layouts[ABI_ARM64].sp] |= 0x0bULL << 56;
	finish(&fault);
	expect_names(&fault.raw, FROM_START "deep;*;deep;" TO_FAULT);
	raw_close(&fault.raw);
}

/* With no symbols the names are offsets, which a build that has symbols can tell. */
static void no_tables_gets_frames_and_a_hint(void **state)
{
	static const char *const functions[] = { "fault", "inner", "outer", "main" };
	struct fault fault;

	reach_fault(&fault, *state, "plain");
	finish(&fault);
	for (size_t i = 1; i < ARRAY_SIZE(functions); i++) {
		const char *start = raw_shell("readelf -sW stacks/chain-thumb-debug | awk '$8 == \"%s\" { print $2 }'",
					      functions[i]);
		AUTO_FREE char *name = xasprintf("chain-thumb-bare+%#lx",
						 strtoul(start, NULL, 16) & ~1UL);

		assert_string_equal(raw_frame(&fault.raw, 0, i)->name, name);
	}
	assert_int_equal(raw_root(&fault.raw, 0)->kind, FRAME_USER);
	assert_non_null(strstr(fault.raw.messages, "chain-thumb-bare"));
	assert_non_null(strstr(fault.raw.messages, "-funwind-tables"));
	raw_close(&fault.raw);
}

#define ON(test, abi, program) {					\
	.name = #test " " program,					\
	.test_func = test,						\
	.initial_state = &(struct subject){ abi, "stacks/chain-" program },	\
}
#define ON_EVERY_ABI(test)						\
	ON(test, ABI_X86_64, "x86_64"), ON(test, ABI_I386, "i386"),	\
	ON(test, ABI_ARM64, "arm64"), ON(test, ABI_ARM, "thumb"), ON(test, ABI_ARM, "arm")

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EVERY_ABI(main_thread),
		ON(main_thread, ABI_X86_64, "x86_64-lld"),
		ON(main_thread, ABI_X86_64, "x86_64-static"),
		ON(main_thread, ABI_ARM, "thumb-debug"),
		ON_EVERY_ABI(other_thread),
		ON(other_thread, ABI_X86_64, "x86_64-static"),
		ON(other_thread, ABI_ARM, "thumb-static"),
		ON_EVERY_ABI(a_name_does_not_end_a_stack),
		ON_EVERY_ABI(call_through_null),
		ON_EVERY_ABI(signal_handlers),
		ON_EVERY_ABI(handler_on_its_own_stack),
		ON_EVERY_ABI(deep_stack_is_whole),
		ON_EVERY_ABI(clipped_stack_says_so),
		ON_EVERY_ABI(hole_is_not_the_end),
		ON(signed_and_tagged_pointers, ABI_ARM64, "arm64-signed"),
		ON(no_tables_gets_frames_and_a_hint, ABI_ARM, "thumb-bare"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
