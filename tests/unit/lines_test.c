// SPDX-License-Identifier: GPL-2.0
/* Inlined functions, files and lines, which must be those of "addr2line -i" at every instruction. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/strbuf.h"
#include "cli.h"
#include "raw.h"

#define FOLDER	"lines"
#define APP	FOLDER "/app"
#define CODE	0x70000000ULL
#define HOST	"x86_64-linux-gnu-"
#define ARM	"arm-linux-gnueabihf-"

static struct raw raw;

static int set_up(void **state)
{
	(void)state;
	raw_shell("rm -rf " FOLDER "; mkdir " FOLDER);
	raw_open(&raw, &(struct record_info){ .seen = SEEN_CPU, .event = "cpu-clock" });
	raw.with_inlined = true;
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	raw_close(&raw);
	return 0;
}

/* In these programs, the offset of code in the file is its address. */
static void sample_each_instruction(const char *tools, const char *original)
{
	const char *next = raw_shell("for f in main main.cold by_value; do %sobjdump --disassemble=$f %s; done | "
				     "awk '/^ +[0-9a-f]+:/ && !/\\.word|nop/ { sub(\":\", \"\"); print $1 }' | "
				     "tee " FOLDER "/addresses", tools, original);

	raw_map(&raw, raw_fixture(APP), CODE, CODE + 0x100000, 0);
	while (*next) {
		u64 pc = CODE + strtoull(next, (char **)&next, 16);

		raw_put(&raw, (struct record){ .type = RECORD_CALL_CHAIN, .call_chain = {
			RAW_PID, RAW_PID, 0, { (const u8 *)&pc, sizeof(pc) }, "",
		} });
		raw_put(&raw, (struct record){ .type = RECORD_SAMPLE, .event = {
			.pid = RAW_PID, .tid = RAW_PID, .flags = EVENT_USER_STACK, .value = 1,
		} });
	}
}

static void expect_as_addr2line(const char *tools, const char *original)
{
	AUTO_FREE char *all = NULL;
	struct strbuf lines = {};

	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw.messages, "");
	for (size_t event = 0; event < raw.events.count; event++) {
		const struct record_frame *frame;

		for (size_t depth = 0; (frame = raw_frame(&raw, event, depth))->kind == FRAME_USER; depth++) {
			AUTO_FREE char *line = xasprintf("%.*s\n%s:%u", (int)strcspn(frame->name, "."),
							 frame->name, frame->source, frame->line);

			strbuf_join(&lines, "\n", line);
			assert_int_equal(!!(frame->flags & FRAME_INLINED),
					 raw_frame(&raw, event, depth + 1)->kind == FRAME_USER);
		}
	}
	all = strbuf_take(&lines);
	assert_has(all, "innermost");
	assert_has(all, "stdlib.h");
	assert_string_equal(all, raw_shell("%saddr2line -fie %s <" FOLDER "/addresses | sed 's/ (discr.*//'",
					   tools, original));
}

static void check_whole(const char *tools, const char *original)
{
	raw_shell("cp %s " APP, original);
	sample_each_instruction(tools, original);
	expect_as_addr2line(tools, original);
}

TEST(dwarf_5)
{
	check_whole(HOST, "stacks/inlines-x86_64-debug");
}

TEST(compressed_on_arm)
{
	check_whole(ARM, "stacks/inlines-thumb-debug");
}

/* As Debian packs them. */
TEST(a_debug_file_that_shares_a_part_with_others)
{
	raw_shell("cd " FOLDER "; cp ../stacks/inlines-x86_64-dwarf4 whole; cp whole app; cp whole twin; "
		  "dwz -m shared -M shared app twin; " HOST "objcopy --only-keep-debug app app.debug; "
		  HOST "objcopy --strip-all --add-gnu-debuglink=app.debug app");
	sample_each_instruction(HOST, FOLDER "/whole");
	expect_as_addr2line(HOST, FOLDER "/whole");

	raw_shell("cp stacks/inlines-x86_64-debug " FOLDER "/shared");
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw_frame(&raw, 0, 0)->name, "main");
	assert_string_equal(raw_frame(&raw, 0, 0)->source, "");
}

TEST(reports_show_lines_when_asked)
{
	const char *stacks;

	check_whole(HOST, "stacks/inlines-x86_64-debug");
	assert_int_equal(cli_enter(NULL), 0);
	stacks = cli_run(0, "report -i '%s' --format folded", raw.output).out;
	assert_has(stacks, ";main;twice;innermost ");
	stacks = cli_run(0, "report -i '%s' --format folded --lines", raw.output).out;
	assert_has(stacks, ";main inlines.c:36;twice inlines.c:16;innermost inlines.c:11 ");
	assert_has(stacks, ";main inlines.c:36;twice inlines.c:20;innermost inlines.c:11 ");
	assert_has(cli_run(0, "report -i '%s' --format json --by function", raw.output).out,
		   "/tests/unit/stacks/inlines.c\"");
	assert_int_equal(cli_leave(NULL), 0);
}

/* The sanitizers are the judge. */
TEST(damaged_debug_information)
{
	const char *range = raw_shell(HOST "objdump -h stacks/inlines-x86_64-debug | "
				      "awk '/debug_/ { first = first ? first : $6; last = $6 } END { print first, last }'");
	u64 start = strtoull(range, (char **)&range, 16), size = strtoull(range, NULL, 16) - start;
	struct buffer contents = {};
	struct stat status;
	u32 seed = 1;
	int fd;

	check_whole(HOST, "stacks/inlines-x86_64-debug");
	fd = open(raw_fixture(APP), O_RDWR);
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(read_rest(fd, &contents), 0);
	for (int copy = 0; copy < 100; copy++) {
		assert_int_equal(pwrite(fd, contents.data, contents.size, 0), contents.size);
		for (int i = 0; i < 5; i++)
			assert_int_equal(pwrite(fd, &(u8){ rand_r(&seed) }, 1, start + rand_r(&seed) % size), 1);
		assert_int_equal(futimens(fd, (struct timespec[]){ status.st_atim, status.st_mtim }), 0);
		assert_int_equal(raw_finish(&raw, NULL), 0);
		assert_has(raw_names(&raw, 0), "main");
	}
	close(fd);
	buffer_free(&contents);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(dwarf_5),
		CASE(compressed_on_arm),
		CASE(a_debug_file_that_shares_a_part_with_others),
		CASE(damaged_debug_information),
		CASE(reports_show_lines_when_asked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
