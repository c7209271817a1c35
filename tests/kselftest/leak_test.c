// SPDX-License-Identifier: GPL-2.0
/* --heap beside the module, and on each architecture.  The figures are those of workloads/heap.c. */
#include "lib/life.h"
#include "suite.h"

#define CALLS	6000
#define APP	"com.example.camera"

static const char *command_32(void)
{
	const char *program = find_program("heap-32");

	if (!program)
		skip("heap-32 is not built for this architecture");
	must(!mkdir("lib", 0755));
	copy_file(find_program("libc-32.so"), "lib/libc.so.6");
	return text("ld-32.so --library-path %s %s", absolute("lib"), program);
}

static long long live_bytes(const char *function)
{
	return weight(run("pagetrail report --format folded")->output, text("*;main;*%s*", function));
}

CASE(a_32_bit_leak_is_named)
{
	const char *summary;
	json_t *json;

	run("pagetrail record --heap --heap-interval 1K -- %s leak %d 3000 1", command_32(), CALLS);
	json = report("");
	summary = string(finding(json, "heap-leak"), "summary");
	EXPECT_STREQ(summary, string(json_array_get(list(json, "findings"), 0), "summary"));
	EXPECT_CONTAINS(summary, "the heap that leak_result allocates");
	EXPECT_CONTAINS(summary, "its 32-bit address space runs out");
	EXPECT_LE(llabs(live_bytes("step_leak;leak_result;get_buffer") - CALLS * 200), CALLS * 200 * 15 / 100);
}

CASE(the_heap_the_files_and_the_crash_are_in_one_recording)
{
	json_t *json;

	need_tracepoints();
	copy_file(find_program("heap"), "program");
	make_cold("program");
	EXPECT_EQ(128 + SIGSEGV, try("pagetrail record --heap -- ./program exhaust")->status);
	json = report("");
	EXPECT_GT(loaded(json, "program"), 0);
	EXPECT_EQ(cached_bytes("program"), loaded(json, "program"));
	EXPECT_GT(live_bytes("leak_result"), MiB(8));
	EXPECT_CONTAINS(string(finding(json, "crash-after-failed-allocation"), "summary"), "innocent_library");
	check_stacks(stack_of(json_array_get(list(json, "crashes"), 0)), "*;step_exhaust;innocent_library");
}

/* As the zygote's child does, it takes the app's name, and then has a shell run the wrapper. */
CASE(an_app_is_found_by_the_module_and_wrapped)
{
	const char *app_process = text("app_process%zu", sizeof(long) * 8);

	need_tracepoints();
	must(!symlink(find_program("heap"), app_process));
	write_text("getprop", "#!/bin/sh\ncase $1 in ro.*) echo 34;; ?*) cat value;; esac\n");
	write_text("setprop", "#!/bin/sh\necho \"$2\" >value\n");
	write_text("value", "\n");
	write_text("monkey", text("#!/bin/sh\nandroid comm $2 argv $2 play exec /bin/sh -c \"$(cat value) ./%s each\" &\n",
				  app_process));
	must(!setenv("PATH", text("%s:%s", absolute("."), getenv("PATH")), 1));
	run("pagetrail record --heap --heap-interval 1 -n " APP);
	EXPECT_STREQ("\n", read_text("value"));
	EXPECT_EQ(5000, live_bytes("by_malloc"));
	EXPECT_EQ(300000, live_bytes("by_realloc"));
	EXPECT_EQ(7 * KiB(64), live_bytes("by_mmap"));
	EXPECT_GT(total(report(""), "minor_faults"), 0);
}

TEST_HARNESS_MAIN
