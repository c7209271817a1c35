// SPDX-License-Identifier: GPL-2.0
/* Ready call chains, and names that come from a capture or a perf map and not from a binary. */
#include <string.h>

#include "cli.h"
#include "raw.h"

#define FOLDER		"listed"
#define MAP		FOLDER "/tmp/perf-100.map"
#define PROGRAM		"stacks/chain-x86_64-lld"
#define CODE		0x70000000ULL
#define TRUNCATED	"[truncated];"
#define LINES		"70000000 100 void Main.run()\\n0x70000100 0x80 数据 <b>\\n"

static struct raw raw;

static int set_up(void **state)
{
	(void)state;
	raw_shell("rm -rf " FOLDER "; mkdir -p " FOLDER "/tmp " FOLDER "/data/local/tmp");
	raw_open(&raw, NULL);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	raw_close(&raw);
	return 0;
}

static void put_chain(u32 pid, u32 flags, const char *reason, u64 pc, u64 caller)
{
	const u64 frames[] = { pc, caller };

	raw_put(&raw, (struct record){ .type = RECORD_CALL_CHAIN, .call_chain = {
		pid, pid, flags, { (const u8 *)frames, sizeof(frames) }, reason,
	} });
	raw_put(&raw, (struct record){ .type = RECORD_SAMPLE, .event = {
		.pid = pid, .tid = pid, .flags = EVENT_USER_STACK,
	} });
}

static void map_file(u32 pid, struct record_file file)
{
	raw_put(&raw, (struct record){ .type = RECORD_FILE, .file = file });
	raw_put(&raw, (struct record){ .type = RECORD_MAPPING, .mapping = {
		.pid = pid, .file = file.id, .start = CODE, .end = CODE + 0x100000,
	} });
}

static const char *finish(const char *sysroot)
{
	assert_int_equal(raw_finish(&raw, &(struct finish_options){
		.sysroot = sysroot ? raw_fixture(sysroot) : NULL,
	}), 0);
	/* Most of these chains are parts of a stack, and are here for their names. */
	return raw_names(&raw, 0) +
	       (raw_root(&raw, 0)->kind == FRAME_TRUNCATED ? strlen(TRUNCATED) : 0);
}

static void put_symbol(u32 file, u64 offset, const char *name)
{
	raw_put(&raw, (struct record){ .type = RECORD_SYMBOL,
				       .symbol = { file, offset, 0x100, offset, name, 0 } });
}

TEST(a_chain_is_complete_only_at_the_start_of_a_thread)
{
	static const char *const chains[][4] = {
		{ "/usr/lib/libaudio.so", "thread_start", "work", TRUNCATED "thread_start;work" },
		{ "/usr/lib/libc.so.6", "thread_start", "work", "thread_start;work" },
		{ "/usr/lib/libc.so.6", "qsort", "work", TRUNCATED "qsort;work" },
		{ "/usr/lib/libc.so.6", "", "main", "libc.so.6+0x11f;main" },
		{ "/usr/bin/app", "helper", "main", TRUNCATED "helper;main" },
		{ "/system/bin/linker64", "__dl__start", "__dl__Z4workv", "_start;work()" },
		{ "/lib/ld-musl-x86_64.so.1", "__clone", "__dl_seterr", "__clone;__dl_seterr" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(chains); i++) {
		map_file(RAW_PID, (struct record_file){ .id = i, .path = chains[i][0] });
		put_symbol(i, 0x100, chains[i][1]);
		put_symbol(i, 0x200, chains[i][2]);
		put_chain(RAW_PID, 0, "", CODE + 0x220, CODE + 0x120);
	}
	finish(NULL);
	for (size_t i = 0; i < ARRAY_SIZE(chains); i++)
		assert_string_equal(raw_names(&raw, i), chains[i][3]);
	assert_has(raw_root(&raw, 0)->reason, "--call-graph dwarf");
}

TEST(stored_symbols_name_a_chain)
{
	map_file(RAW_PID, (struct record_file){ .path = "/system/lib64/libgone.so" });
	put_chain(RAW_PID, 0, "", CODE + 0x200, CODE + 0x200);
	put_chain(RAW_PID, STACK_ALL_PCS, "", CODE + 0x200, CODE + 0x200);
	put_chain(RAW_PID, 0, "no callers", CODE + 0x900, 0x1235);
	raw_put(&raw, (struct record){ .type = RECORD_SYMBOL,
				       .symbol = { 0, 0x100, 0x100, 0x1100, "_Z5outeri", 0 } });
	raw_put(&raw, (struct record){ .type = RECORD_SYMBOL,
				       .symbol = { 0, 0x200, 0x100, 0x1200, "inner", 0 } });

	/* A call can be the last instruction of its function. */
	assert_string_equal(finish(NULL), "outer(int);inner");
	assert_int_equal(raw_frame(&raw, 0, 1)->address, 0x11ff);
	assert_string_equal(raw_names(&raw, 1), TRUNCATED "inner;inner");
	assert_string_equal(raw_names(&raw, 2), "[truncated];[unknown]+0x1234;libgone.so+0x900");
	assert_string_equal(raw_root(&raw, 2)->reason, "no callers");
	assert_string_equal(raw.messages, "");
}

/* Where main() would be if the whole file were mapped at CODE. */
static u64 address_of_main(void)
{
	return CODE + strtoull(raw_shell("x86_64-linux-gnu-objdump -F --disassemble=main " PROGRAM
					 " | sed -n 's/.*<main> (File Offset: \\(.*\\)):/\\1/p'"),
			       NULL, 16);
}

static void put_build_id(u8 last)
{
	const char *text = raw_shell("readelf -n " PROGRAM " | sed -n 's/.*Build ID: //p'");
	u8 padded[32] = { [31] = last };

	for (size_t i = 0; i < strlen(text) / 2; i++)
		padded[i] = strtoul((char[]){ text[2 * i], text[2 * i + 1], 0 }, NULL, 16);
	raw_put(&raw, (struct record){ .type = RECORD_BINARY,
				       .binary.build_id = { padded, sizeof(padded) } });
}

TEST(a_local_binary_needs_the_build_id)
{
	map_file(RAW_PID, (struct record_file){ .path = raw_fixture(PROGRAM) });
	put_chain(RAW_PID, 0, "", address_of_main(), 0);
	assert_has(finish(NULL), "+0x");
	assert_has(raw.messages, "may be another file");

	put_build_id(0);
	assert_string_equal(finish(NULL), "main");
	put_build_id(1);
	assert_has(finish(NULL), "+0x");
	assert_has(raw.messages, "has build id");
}

TEST(a_path_may_name_an_entry)
{
	raw_shell("zip -q0 " FOLDER "/base.apk stacks/chain-arm " PROGRAM);
	map_file(RAW_PID, (struct record_file){ .path = "/data/app/base.apk!/" PROGRAM });
	put_build_id(0);
	put_chain(RAW_PID, 0, "", address_of_main(), 0);
	assert_string_equal(finish(FOLDER), "main");
	assert_string_equal(raw.libraries.items[0].path, "/data/app/base.apk!/" PROGRAM);
}

static void run_generated_code(void)
{
	raw_map(&raw, NULL, CODE, CODE + 0x1000, 0);
	put_chain(RAW_PID, 0, "", CODE + 0x110, CODE + 0x20);
}

TEST(a_perf_map_in_any_encoding)
{
	static const char *const filters[] = {
		"cat", "sed 's/$/\\r/'", "{ printf '\\357\\273\\277'; cat; }",
		"sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
		"{ printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE; }",
	};

	run_generated_code();
	assert_string_equal(finish(FOLDER), "[anonymous]+0x7000001f;[anonymous]+0x70000110");
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		raw_shell("printf '" LINES "' | %s >" MAP, filters[i]);
		assert_string_equal(finish(FOLDER), "void Main.run();数据 <b>");
	}
	raw_shell("mv " MAP " " FOLDER "/data/local/tmp");
	assert_string_equal(finish(FOLDER), "void Main.run();数据 <b>");
	assert_string_equal(raw.libraries.items[0].path, "[jit]");
}

TEST(a_perf_map_where_art_writes_it)
{
	run_generated_code();
	raw_shell("cd " FOLDER "; mkdir -p data/misc/trace; printf '" LINES "' >data/misc/trace/perf-100.map");
	assert_string_equal(finish(FOLDER), "void Main.run();数据 <b>");
}

/* Finishing keeps the first few thousand files, and of the others those that are mapped. */
TEST(a_binary_after_many_other_files)
{
	for (u32 id = 0; id < 10000; id++)
		raw_put(&raw, (struct record){ .type = RECORD_FILE, .file = { .id = id, .path = "/data" } });
	map_file(RAW_PID, (struct record_file){ .id = 10000, .path = "/lib/liblate.so" });
	put_chain(RAW_PID, 0, "", CODE + 0x220, 0);
	assert_string_equal(finish(NULL), "liblate.so+0x220");
	assert_int_equal(raw.counts[RECORD_FILE], 10001);
}

TEST(the_last_line_wins_and_bad_lines_are_skipped)
{
	run_generated_code();
	raw_shell("printf '" LINES "70000010 10 later\\n70000110\\n70000110 8\\n70000110 -8 negative\\n"
		  "70000110 0 empty\\n70000110x 8 junk\\n70000110 fffffffffffffffff huge\\n"
		  "ffffffffffffffff ffffffffffffffff wraps\\n\\377\\n70000110 8' >" MAP);
	assert_string_equal(finish(FOLDER), "later;数据 <b>");
}

TEST(only_a_plain_file_of_bounded_size_is_read)
{
	static const char *const plants[][2] = {
		{ "ln -s ../secret", "not a regular file" },
		{ "mkfifo", "not a regular file" },
		{ "truncate -s 65M", "too large" },
	};

	run_generated_code();
	raw_shell("printf '" LINES "' >" FOLDER "/secret");
	for (size_t i = 0; i < ARRAY_SIZE(plants); i++) {
		raw_shell("rm -f " MAP "; %s " MAP, plants[i][0]);
		assert_has(finish(FOLDER), "[anonymous]+0x");
		assert_has(raw.messages, plants[i][1]);
	}
}

TEST(each_process_has_its_own_map_also_for_a_memfd)
{
	run_generated_code();
	map_file(101, (struct record_file){ .path = "[0:1]/memfd:jit-cache", .size = 1 << 20 });
	put_chain(101, 0, "", CODE + 0x110, 0);
	raw_shell("printf '" LINES "' >" MAP "; echo 70000100 80 other >" FOLDER "/perf-101.map");
	assert_string_equal(finish(FOLDER), "void Main.run();数据 <b>");
	assert_string_equal(raw_names(&raw, 1), TRUNCATED "other");
	assert_string_equal(raw.messages, "");
}

TEST(a_perf_map_travels_with_a_raw_recording)
{
	run_generated_code();
	raw_shell("printf '" LINES "70000000 40 later' >" MAP);
	assert_int_equal(raw_finish(&raw, &(struct finish_options){
		.no_unwind = true, .sysroot = raw_fixture(FOLDER),
	}), 0);
	raw_advance(&raw);
	assert_string_equal(finish(NULL), "later;数据 <b>");
}

TEST(a_sampled_kernel_stack_starts_at_its_pc)
{
	const u64 frames[] = { 0xc0001000, 0xc0001000 };

	raw_shell("printf 'c0000000 T caller\\nc0001000 T perf_swevent_init\\nc0002000 T _etext\\n' >"
		  FOLDER "/System.map");
	raw_put(&raw, (struct record){ .type = RECORD_KERNEL_STACK, .kernel_stack = {
		1, STACK_FROM_PC, { (const u8 *)frames, sizeof(frames) },
	} });
	raw_put(&raw, (struct record){ .type = RECORD_SAMPLE, .event.stack = 1 });
	assert_int_equal(raw_finish(&raw, &(struct finish_options){
		.vmlinux = raw_fixture(FOLDER "/System.map"),
	}), 0);
	assert_string_equal(raw_names(&raw, 0), "[kernel];caller;perf_swevent_init");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(stored_symbols_name_a_chain),
		CASE(a_chain_is_complete_only_at_the_start_of_a_thread),
		CASE(a_local_binary_needs_the_build_id),
		CASE(a_path_may_name_an_entry),
		CASE(a_perf_map_in_any_encoding),
		CASE(a_perf_map_where_art_writes_it),
		CASE(a_binary_after_many_other_files),
		CASE(the_last_line_wins_and_bad_lines_are_skipped),
		CASE(only_a_plain_file_of_bounded_size_is_read),
		CASE(each_process_has_its_own_map_also_for_a_memfd),
		CASE(a_perf_map_travels_with_a_raw_recording),
		CASE(a_sampled_kernel_stack_starts_at_its_pc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
