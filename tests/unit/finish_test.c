// SPDX-License-Identifier: GPL-2.0
/* What finishing does with each record, on stacks that are laid out by hand. */
#include <dlfcn.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "raw.h"

#define CODE		0x10000
#define STACK		0x7000000
#define WORDS		(STACK_BLOCK / 8)
#define SLIDE		0x1e00000
#define KERNEL		0xffffffff81000000
#define MODULE		0xffffffffc0001000

#define SYSTEM_MAP							\
	"ffffffff81000000 T _text\\nffffffff81000100 T do_syscall_64\\n"	\
	"ffffffff81000200 t filemap_add_folio\\nffffffff81000300 T sprint_symbol\\n"	\
	"ffffffff81000400 T __traceiter_mm_filemap_add_to_page_cache\\n"	\
	"ffffffff81000500 T stack_trace_save\\nffffffff81000600 T _etext\\n"	\
	"ffffffff82000000 D jiffies\\n"

/* Innermost first.  The call to the tracepoint is the last instruction of its function. */
static const u64 kernel_frames[] = {
	KERNEL + SLIDE + 0x510, MODULE, KERNEL + SLIDE + 0x410, KERNEL + SLIDE + 0x300,
	KERNEL + SLIDE + 0x110,
};

static struct raw raw;

static int set_up(void **state)
{
	struct utsname here;

	(void)state;
	assert_int_equal(uname(&here), 0);
	raw_open(&raw, &(struct record_info){
		.anchor_address = KERNEL + SLIDE + 0x300,
		.anchor_name = "sprint_symbol",
		.machine = here.machine,
		.kernel = here.release,
	});
	raw_map(&raw, NULL, CODE, 2 * CODE, 0);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	raw_close(&raw);
	return 0;
}

static void put_event(enum record_type type, u32 tid, u32 flags, u32 kernel_slot)
{
	raw_put(&raw, (struct record){ .type = type, .event = {
		.pid = RAW_PID, .tid = tid, .flags = flags, .stack = kernel_slot, .pages = 1,
	} });
}

/*
 * Generated code with frame pointers, and a frame in each of two blocks: called
 * from CODE + @inner, and that from CODE + @outer.  A block with 0 is left out.
 */
static void put_stack(u32 tid, u32 slot, u64 inner, u64 outer)
{
	u64 registers[17] = { [6] = STACK, [7] = STACK, [16] = CODE };
	u64 words[2 * WORDS] = { STACK + STACK_BLOCK, CODE + inner + 1,
				 [WORDS + 1] = CODE + outer + 1 };
	u8 changed = (inner ? 1 : 0) | (outer ? 2 : 0);

	raw_put(&raw, (struct record){ .type = RECORD_USER_STACK, .user_stack = {
		.pid = RAW_PID, .tid = tid, .abi = ABI_X86_64, .slot = slot,
		.nr_blocks = 2, .base = STACK,
		.registers = { (u8 *)registers, sizeof(registers) },
		.changed = { &changed, 1 },
		.blocks = { (u8 *)(words + (inner ? 0 : WORDS)), (!!inner + !!outer) * STACK_BLOCK },
	} });
}

static void expect_stack(size_t event, u64 inner, u64 outer)
{
	AUTO_FREE char *names = xasprintf("[truncated];[anonymous]+%#" PRIx64 ";[anonymous]+%#" PRIx64
					  ";[anonymous]+%#x", CODE + outer, CODE + inner, CODE);

	assert_string_equal(raw_names(&raw, event), names);
}

static void put_kernel_stack(void)
{
	raw_put(&raw, (struct record){ .type = RECORD_KERNEL_STACK, .kernel_stack = {
		.slot = 1, .frames = { (const u8 *)kernel_frames, sizeof(kernel_frames) },
	} });
	put_event(RECORD_ADD, 1, EVENT_IN_EXEC, 1);
}

static void nothing_raw_survives(void **state)
{
	struct stat status;

	(void)state;
	raw_put(&raw, (struct record){ .type = RECORD_THREAD });
	raw_put(&raw, (struct record){ .type = RECORD_TOTALS });
	put_stack(1, 0, 0x10, 0x20);
	put_kernel_stack();
	put_event(RECORD_DELETE, 1, EVENT_USER_STACK, 1);
	put_event(RECORD_ADD, 1, 0, 0);
	put_event(RECORD_ADD, 1, EVENT_IN_EXEC, 0);
	raw_put(&raw, (struct record){ .type = RECORD_END, .end.reason = END_TIME_LIMIT });
	assert_int_equal(raw_finish(&raw, NULL), 0);

	assert_false(raw.info.raw);
	for (int type = RECORD_MAPPING; type <= RECORD_BINARY; type++)
		assert_int_equal(raw.counts[type], 0);
	assert_int_equal(raw.counts[RECORD_THREAD] + raw.counts[RECORD_TOTALS], 2);
	assert_int_equal(raw.end_reason, END_TIME_LIMIT);
	assert_int_equal(raw.events.items[1], 0);
	assert_string_equal(raw_names(&raw, 2), "[kernel]");
	assert_string_equal(raw_names(&raw, 3), "[exec]");
	assert_int_equal(stat(raw.output, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
}

static void cut_spool_gets_an_end(void **state)
{
	(void)state;
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_int_equal(raw.counts[RECORD_END], 1);
	assert_int_equal(raw.end_reason, END_CUT);
}

static void blocks_come_from_the_slot_and_stacks_from_the_thread(void **state)
{
	(void)state;
	put_stack(1, 0, 0x10, 0x20);
	put_stack(2, 1, 0x30, 0x40);
	put_stack(3, 0, 0x50, 0);
	put_stack(2, 0, 0, 0x60);
	for (u32 tid = 1; tid <= 3; tid++)
		put_event(RECORD_FAULT, tid, EVENT_USER_STACK, 0);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	expect_stack(0, 0x10, 0x20);
	expect_stack(1, 0x50, 0x60);
	expect_stack(2, 0x50, 0x20);
}

/* The memory of the put_stack() before it, with another frame pointer. */
static void put_registers(u64 frame_pointer)
{
	u64 registers[17] = { [6] = frame_pointer, [7] = STACK, [16] = CODE };

	raw_put(&raw, (struct record){ .type = RECORD_USER_STACK, .user_stack = {
		.pid = RAW_PID, .tid = 1, .abi = ABI_X86_64, .nr_blocks = 2, .base = STACK,
		.registers = { (u8 *)registers, sizeof(registers) },
		.changed = { (const u8 *)"", 1 },
	} });
	put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
}

static void equal_memory_can_hold_another_stack(void **state)
{
	(void)state;
	put_stack(1, 0, 0x10, 0x20);
	put_registers(STACK);
	put_registers(STACK + STACK_BLOCK);
	raw_put(&raw, (struct record){ .type = RECORD_MAPPING, .mapping = {
		.pid = RAW_PID, .flags = MAPPING_FIRST | MAPPING_ANONYMOUS, .start = 1, .end = 2,
	} });
	put_registers(STACK + STACK_BLOCK);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	expect_stack(0, 0x10, 0x20);
	assert_string_equal(raw_names(&raw, 1), "[truncated];[anonymous]+0x10020;[anonymous]+0x10000");
	assert_string_equal(raw_names(&raw, 2), "[truncated]");
}

static void missing_blocks_lose_the_stack(void **state)
{
	(void)state;
	put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
	put_stack(1, 0, 0x10, 0x20);
	put_stack(1, 1, 0x30, 0);
	put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
	put_stack(1, 1, 0, 0x40);
	put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	for (size_t event = 0; event < 2; event++) {
		assert_string_equal(raw_names(&raw, event), "[lost]");
		assert_int_equal(raw_root(&raw, event)->kind, FRAME_LOST);
	}
	expect_stack(2, 0x30, 0x40);
}

static void no_two_paths_share_a_stack(void **state)
{
	(void)state;
	for (u64 path = 0; path < 4096; path++) {
		put_stack(1, 0, 1 + path % 64, 1 + path / 64);
		put_event(RECORD_ADD, 1, EVENT_USER_STACK, 0);
	}
	assert_int_equal(raw_finish(&raw, NULL), 0);
	for (u64 path = 0; path < 4096; path++)
		expect_stack(path, 1 + path % 64, 1 + path / 64);
}

static void mappings_replace_what_they_overlap(void **state)
{
	const char *path = raw_fixture("stacks/chain-x86_64");

	(void)state;
	raw_map(&raw, path, CODE + 0x1000, CODE + 0x2000, 0x1000000);
	put_stack(1, 0, 0x3000, 0x1010);
	put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
	raw_put(&raw, (struct record){ .type = RECORD_MAPPING, .mapping = {
		.pid = RAW_PID, .flags = MAPPING_FIRST | MAPPING_ANONYMOUS, .start = 1, .end = 2,
	} });
	put_stack(1, 0, 0x10, 0x20);
	put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw_names(&raw, 0),
			    "[truncated];chain-x86_64+0x1000010;[anonymous]+0x13000;[anonymous]+0x10000");
	assert_string_equal(raw_names(&raw, 1), "[truncated]");
	assert_non_null(strstr(raw_root(&raw, 1)->reason, "no recorded mapping"));
}

static void put_mapping(u64 time_ns, u32 flags, u64 start, u64 end)
{
	raw_put(&raw, (struct record){ .type = RECORD_MAPPING, .time_ns = time_ns, .mapping = {
		.pid = RAW_PID, .flags = flags | MAPPING_ANONYMOUS, .start = start, .end = end,
	} });
}

static void late_mappings_serve_the_earlier_stacks_of_their_program(void **state)
{
	(void)state;
	for (u64 program = 1; program <= 3; program++) {
		put_mapping(10 * program, MAPPING_FIRST, 0, 0);
		put_stack(1, 0, 0x10, 0x20);
		put_event(RECORD_FAULT, 1, EVENT_USER_STACK, 0);
		/* The first has nothing listed, and the third has mapped something else there since. */
		if (program == 3)
			put_mapping(10 * program + 1, 0, CODE + 0x1000, CODE + 0x2000);
		if (program > 1)
			put_mapping(10 * program + 2, MAPPING_LATE, CODE, 2 * CODE);
	}
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw_names(&raw, 0), "[truncated]");
	assert_non_null(strstr(raw_names(&raw, 1), "[anonymous]+0x10020;[anonymous]+0x10010;[anonymous]+0x10000"));
	assert_string_equal(raw_names(&raw, 2), "[truncated]");
}

static void vdso_travels_with_the_recording(void **state)
{
	void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
	u64 base = getauxval(AT_SYSINFO_EHDR);
	struct stack_copy stack = {};

	(void)state;
	if (!vdso || !base) {
		print_message("this kernel maps no vDSO\n");
		skip();
	}
	stack.abi = dlsym(vdso, "__vdso_clock_gettime") ? ABI_X86_64 : ABI_ARM64;
	stack.registers[abi_layouts[stack.abi].pc] =
		(uintptr_t)(dlsym(vdso, "__vdso_clock_gettime") ?: dlsym(vdso, "__kernel_clock_gettime"));
	raw_put(&raw, (struct record){ .type = RECORD_MAPPING, .mapping = {
		.pid = RAW_PID, .flags = MAPPING_VDSO | MAPPING_ANONYMOUS,
		.start = base, .end = base + 0x10000,
	} });
	raw_stack(&raw, &stack);

	/* A second pass adds nothing. */
	for (int pass = 0; pass < 2; pass++) {
		assert_int_equal(raw_finish(&raw, &(struct finish_options){ .no_unwind = true }), 0);
		assert_int_equal(raw.counts[RECORD_BINARY], 1);
		raw_advance(&raw);
	}
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_non_null(strstr(raw_frame(&raw, 0, 0)->name, "clock_gettime"));
}

static void kernel_frames_lose_our_own(void **state)
{
	static const char *const names[] = {
		"stack_trace_save", "on_add [pagetrail]", "__traceiter_mm_filemap_add_to_page_cache",
		"filemap_add_folio",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		raw_put(&raw, (struct record){ .type = RECORD_KERNEL_SYMBOL,
					       .kernel_symbol = { kernel_frames[i], names[i] } });
	put_kernel_stack();
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw_names(&raw, 0),
			    "[exec];[kernel]+0xffffffff82e00110;filemap_add_folio");
}

static int finish_with_map(const char *filter)
{
	raw_shell("printf '" SYSTEM_MAP "' | %s >System.map", filter);
	return raw_finish(&raw, &(struct finish_options){ .vmlinux = raw_fixture("System.map") });
}

static void expect_named_by(const char *filter)
{
	assert_int_equal(finish_with_map(filter), 0);
	assert_string_equal(raw_names(&raw, 0), "[exec];do_syscall_64;filemap_add_folio");
	assert_true(raw.info.seen & SEEN_KERNEL_NAMES);
}

static void system_map_in_any_encoding(void **state)
{
	(void)state;
	put_kernel_stack();
	expect_named_by("cat");
	expect_named_by("sort -r");
	expect_named_by("sed 's/$/\\r/'");
	expect_named_by("{ printf '\\357\\273\\277'; tail -n +2; }");
	expect_named_by("sed 's/$/\\r/' | iconv -t UTF-16");
	expect_named_by("iconv -t UTF-16BE");
}

static void system_map_names_a_finished_recording(void **state)
{
	(void)state;
	put_kernel_stack();
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw_frame(&raw, 0, 1)->name, "[kernel]+0xffffffffc0001000");
	raw_advance(&raw);
	expect_named_by("cat");
}

static void vmlinux_names_frames(void **state)
{
	const char *kernel = raw_fixture("stacks/chain-x86_64");
	u64 anchor = strtoul(raw_shell("nm '%s' | grep ' outer$'", kernel), NULL, 16);
	u64 frame = strtoul(raw_shell("nm '%s' | grep ' deep$'", kernel), NULL, 16) + KERNEL + 5;

	(void)state;
	raw_close(&raw);
	raw_open(&raw, &(struct record_info){ .anchor_address = anchor + KERNEL,
					      .anchor_name = "outer" });
	raw_put(&raw, (struct record){ .type = RECORD_KERNEL_STACK, .kernel_stack = {
		.slot = 1, .frames = { (const u8 *)&frame, sizeof(frame) },
	} });
	put_event(RECORD_ADD, 1, 0, 1);
	assert_int_equal(raw_finish(&raw, &(struct finish_options){ .vmlinux = kernel }), 0);
	assert_string_equal(raw_names(&raw, 0), "[kernel];deep");
}

static void wrong_map_is_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "sed s/0300/0310/", "another build" },
		{ "grep -v sprint", "lacks sprint_symbol" },
		{ "gzip", "has no symbols" },
	};

	(void)state;
	put_kernel_stack();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(finish_with_map(cases[i][0]), -1);
		assert_non_null(strstr(raw.messages, cases[i][1]));
		assert_int_equal(access(raw.output, F_OK), -1);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(nothing_raw_survives),
		TEST(cut_spool_gets_an_end),
		TEST(blocks_come_from_the_slot_and_stacks_from_the_thread),
		TEST(equal_memory_can_hold_another_stack),
		TEST(missing_blocks_lose_the_stack),
		TEST(no_two_paths_share_a_stack),
		TEST(mappings_replace_what_they_overlap),
		TEST(late_mappings_serve_the_earlier_stacks_of_their_program),
		TEST(vdso_travels_with_the_recording),
		TEST(kernel_frames_lose_our_own),
		TEST(system_map_in_any_encoding),
		TEST(system_map_names_a_finished_recording),
		TEST(vmlinux_names_frames),
		TEST(wrong_map_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
