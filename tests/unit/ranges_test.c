// SPDX-License-Identifier: GPL-2.0
/* "report --format ranges".  The places of sections and functions are those that binutils give. */
#include <string.h>

#include "base/memory.h"
#include "raw.h"
#include "replay.h"

/* Every function and section fills whole pages.  Only "first" is ever run. */
#define SOURCE \
	"f() { printf \".globl $1\\n.type $1,%%%%function\\n.balign 4096\\n$1: .fill $2\\n.size $1,$2\\n\"; };" \
	"{ echo .text; f first 4096; f _Z5smallv 4096; f large 12288; f unloaded 32768;" \
	"  printf '.section .rodata\\n.balign 4096\\n.fill 8192\\n'; } >ranges.s"

static struct raw raw;

static void put(enum record_type type, u32 file, u64 offset, u32 pages)
{
	raw_put(&raw, (struct record){ .type = type, .event = {
		.pid = RAW_PID, .tid = RAW_PID, .cause = CAUSE_FAULT,
		.file = file, .index = offset / SCRIPT_PAGE, .pages = pages,
	} });
}

static long long section_offset(const char *name)
{
	return strtoll(raw_shell("objdump -h ranges.so | awk '$2 == \"%s\" { print $6 }'", name), NULL, 16);
}

TEST(a_library_is_split_by_section)
{
	AUTO_FREE char *functions = NULL, *range = NULL;
	long long text, rodata;
	const char *out;
	u32 file;

	raw_shell(SOURCE "; gcc -shared -nostdlib ranges.s -Wl,-z,noexecstack -o ranges.so");
	text = section_offset(".text");
	rodata = section_offset(".rodata");
	raw_open(&raw, &(struct record_info){ .seen = SEEN_PAGE_CACHE | SEEN_FAULTS | SEEN_ACCESSES });
	file = raw_file(&raw, raw_fixture("ranges.so"));
	put(RECORD_ADD, file, text, 7);
	raw_map(&raw, raw_fixture("ranges.so"), 0x100000, 0x10d000, text);
	put(RECORD_FAULT, file, text, 1);
	put(RECORD_ADD, file, rodata, 2);
	put(RECORD_POPULATE, file, rodata, 1);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	raw_shell("rm ranges.so");

	out = cli_run(0, "report %s --format ranges", raw.output).out;
	assert_has(out, "/ranges.so\n"
			"        used  maybe-used      unused\n"
			"     4.0 KiB     4.0 KiB    28.0 KiB  (all)\n"
			"     4.0 KiB         0 B    24.0 KiB  .text\n"
			"         0 B     4.0 KiB     4.0 KiB  .rodata\n");
	functions = xasprintf("in unused pages\n%12lld       12288  large\n%12lld        4096  small()\n      offset",
			      text + 8192, text + 4096);
	assert_has(out, functions);
	range = xasprintf("\n%12lld       24576      unused           -  .text\n", text + 4096);
	assert_has(out, range);
	raw_close(&raw);
}

TEST(ranges_have_their_state_and_first_use)
{
	struct script script;
	u32 file;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	file = script_file(&script, "/data/a\033.db", 1);
	script_add(&script, file, 0, 10, "main");
	replay_put(&script, RECORD_FAULT,
		   (struct record_event){ .file = file, .index = 2, .pages = 1, .around_after = 2 }, "main");
	script_add(&script, file, 1 << 21, 1, "main");
	/* Page 9 is used only when it comes a second time. */
	script_delete(&script, file, 9, 1);
	script_add(&script, file, 9, 1, "main");
	script_fault(&script, file, 9, 0, "main");
	script_add(&script, script_file(&script, "/other", 2), 0, 1, "main");
	script_close(&script);

	cli_run(0, "report -o a.ranges --file '*.db'");
	assert_string_equal(cli_file("a.ranges"),
			    "/data/a\\x1b.db\n"
			    "        used  maybe-used      unused\n"
			    "     8.0 KiB     8.0 KiB    28.0 KiB  (all)\n"
			    "      offset       bytes       state   first use\n"
			    "           0        8192      unused           -\n"
			    "        8192        4096        used      2.0 ms\n"
			    "       12288        8192  maybe-used           -\n"
			    "       20480       16384      unused           -\n"
			    "       36864        4096        used      6.0 ms\n"
			    "  8589934592        4096      unused           -\n\n");
	cli_refuses(2, "report --format ranges --dsos app", "pick files with --file");
}

TEST(lost_loads_are_named)
{
	struct script script;
	u32 file;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	file = script_file(&script, "/file", 1);
	script_add(&script, file, 0, 1, "main");
	script.dropping = true;
	script_add(&script, file, 1, 3, "main");
	script_close(&script);
	assert_has(cli_run(0, "report --format ranges").out, "12.0 KiB more was loaded at unknown offsets");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(a_library_is_split_by_section),
		CLI_TEST(ranges_have_their_state_and_first_use),
		CLI_TEST(lost_loads_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
