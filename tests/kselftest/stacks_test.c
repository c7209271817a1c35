// SPDX-License-Identifier: GPL-2.0
/* Call stacks, against the workloads' source and addr2line. */
#include <sys/auxv.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(4)

/* Returns the stacks with which a command touches a new file, whose name follows it. */
static char *stacks_of(const char *options, const char *command)
{
	create_sparse_file("data", SIZE);
	run("pagetrail record %s -- %s data", options, command);
	return folded("data", "");
}

static void check_nest(const char *workload)
{
	check_stacks(stacks_of("", text("%s nest", need_workload(workload))), FROM_MAIN NEST "*");
}

CASE(every_frame_without_frame_pointers)
{
	check_nest("workload");
	check_stacks(folded("data", "--metric faults"), FROM_MAIN NEST "*");
}

CASE(short_lived_position_independent_program)
{
	check_nest("workload-pie");
}

CASE(program_with_32_bits_on_a_64_bit_kernel)
{
	check_nest("workload-compat");
}

CASE(signed_return_addresses)
{
	need_workload("workload-pac");
	if (!strstr(read_text("/proc/cpuinfo"), " paca"))
		skip("this processor has no pointer authentication");
	check_nest("workload-pac");
}

CASE(thread_reaches_its_entry_point)
{
	char *stacks = stacks_of("", "workload thread nest");

	/* No symbol covers the root on ARMv7. */
	check_stacks(stacks, "*;start_thread;thread_main;" NEST "*");
	EXPECT_EQ(0, weight(stacks, TRUNCATED));
}

CASE(child_has_its_parents_mappings)
{
	create_sparse_file("data", SIZE);
	run("pagetrail record -- workload child nest data end");
	check_stacks(folded("data", ""), FROM_MAIN "run_step;step_child;run_steps;" NEST "*");
}

CASE(signal_frame)
{
	check_stacks(stacks_of("", "workload signal nest"),
		     FROM_MAIN "run_step;step_signal;*kill;*handler;" NEST "*");
}

CASE(vdso)
{
	if (!getauxval(AT_SYSINFO_EHDR))
		skip("this kernel has no vDSO");
#ifdef __arm__
	skip("the vDSO of ARMv7 has no unwind tables");
#endif
	check_stacks(stacks_of("", "workload vdso"),
		     FROM_MAIN "run_step;step_vdso;*clock_gettime;*[^]];*");
	EXPECT_CONTAINS(run("pagetrail report --metric faults --by library --file */data")->output,
			"vdso");
}

CASE(program_with_no_tables_gets_a_hint)
{
	create_sparse_file("data", SIZE);
	EXPECT_CONTAINS(run("pagetrail record -- workload-no-tables nest data")->errors,
			"-funwind-tables");
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

CASE(each_call_path_has_its_own_stack)
{
	char *stacks;

	create_sparse_file("data", pages(NR_CALL_PATHS));
	run("pagetrail record --buffer-size 8M -- workload paths data");
	stacks = folded("data", "--metric faults");
	check_stacks(stacks, FROM_MAIN "run_step;step_paths;branch;*;branch;touch_page*");
	EXPECT_EQ(NR_CALL_PATHS, count_occurrences(stacks, "\n"));
	EXPECT_EQ(NR_CALL_PATHS, count_occurrences(stacks, " 1\n"));

	if (has_tracepoints()) {
		stacks = folded("data", "");
		EXPECT_EQ(NR_CALL_PATHS, count_occurrences(stacks, "\n"));
		EXPECT_EQ(NR_CALL_PATHS, count_occurrences(stacks, text(" %lld\n", pages(1))));
	}
}

CASE(callers_with_equal_registers_are_not_confused)
{
	char *stacks;

	need_tracepoints();
	need_fadvise();
	create_sparse_file("data", pages(63));
	run("pagetrail record -- workload twins data");
	stacks = folded("data", "");
	EXPECT_EQ(pages(32), weight(stacks, "*;step_twins;first_twin;read_next_page;*"));
	EXPECT_EQ(pages(31), weight(stacks, "*;step_twins;second_twin;read_next_page;*"));
}

static void check_relay(const char *workload)
{
	const char *stacks;

	need_tracepoints();
	need_fadvise();
	create_sparse_file("data", pages(9 * 16));
	run("pagetrail record -- %s relay data", workload);
	stacks = folded("data", "");
	EXPECT_EQ(pages(5 * 16), weight(stacks, "*;step_relay;pass_baton;first_runner;run_leg;*"));
	EXPECT_EQ(pages(4 * 16), weight(stacks, "*;step_relay;pass_baton;second_runner;run_leg;*"));
}

CASE(a_long_run_of_one_stack_ends_when_the_caller_changes)
{
	check_relay("workload");
}

CASE(a_long_run_ends_in_a_32_bit_program_too)
{
	check_relay(need_workload("workload-compat"));
}

CASE(a_long_run_ends_with_signed_return_addresses_too)
{
	check_relay(need_workload("workload-pac"));
}

CASE(deep_stack_is_whole_when_it_fits)
{
	char *stacks = stacks_of("--stack-size 256K", "workload recurse 128 nest");

	check_stacks(stacks, FROM_MAIN "run_step;step_recurse;recurse;*;recurse;" NEST "*");
	EXPECT_EQ(128, count_occurrences(strsep(&stacks, "\n"), ";recurse"));
}

CASE(deep_stack_is_marked_when_it_does_not)
{
	char *stacks = stacks_of("", "workload recurse 200 nest");
	json_t *coverage = json_object_get(report("--file */data"), "stack_coverage");

	check_stacks(stacks, "\\[truncated\\];recurse;*;" NEST "*");
	EXPECT_EQ(weight(stacks, "*"), figure(coverage, "truncated"));
	EXPECT_EQ(0, figure(coverage, "complete"));
	EXPECT_CONTAINS(run("pagetrail report --file */data")->output, "--stack-size");
}

CASE(stack_pages_that_were_never_touched)
{
	check_stacks(stacks_of("", "workload hollow nest"), FROM_MAIN "run_step;step_hollow;" NEST "*");
}

CASE(plugins_at_one_address_are_told_apart)
{
	const char *one = find_program("plugin-one.so"), *two = find_program("plugin-two.so");
	char *addresses, *first_address;

	need_workload("plugin-host");
	create_sparse_file("first", pages(1));
	create_sparse_file("second", pages(1));
	addresses = run("pagetrail record -- plugin-host %s first %s second", one, two)->output;
	first_address = strsep(&addresses, "\n");
	ASSERT_STREQ(first_address, strsep(&addresses, "\n"));

	check_stacks(folded("first", ""), "_start;*;main;*plugin_entry;plugin_one*");
	check_stacks(folded("second", ""), "_start;*;main;*plugin_entry;plugin_two*");
}

CASE(offsets_in_a_stripped_program_agree_with_addr2line)
{
	const char *prefix = "workload-stripped+", *offsets = "", *names = "";
	char *frames, *lines;

	need_program("addr2line");
	need_workload("workload-stripped");
	frames = stacks_of("", "workload-stripped nest");
	frames = strsep(&frames, " ");
	for (const char *frame; (frame = strsep(&frames, ";"));)
		if (!strncmp(frame, prefix, strlen(prefix)))
			offsets = text("%s %s", offsets, frame + strlen(prefix));
	ASSERT_STRNE("", offsets);

	/* It prints a function and then a source line for each. */
	lines = run("addr2line -f -e %s %s", find_program("workload-pie"), offsets)->output;
	while (lines && *lines) {
		names = text("%s;%s", names, strsep(&lines, "\n"));
		strsep(&lines, "\n");
	}
	EXPECT_STREQ(";_start;main;run_steps;" NEST, names);
}

/* Puts a workload where --sysroot looks for this folder's "program". */
static void put_in_sysroot(const char *workload)
{
	run("mkdir -p sysroot%s", absolute("."));
	copy_file(find_program(workload), text("sysroot%s", absolute("program")));
}

CASE(raw_stacks_are_unwound_from_a_sysroot)
{
	struct process *reporter;

	copy_file(need_workload("workload-stripped"), "program");
	create_sparse_file("data", SIZE);
	run("pagetrail record --no-unwind -- ./program nest data");
	must(!unlink("program"));

	put_in_sysroot("workload");
	reporter = try("pagetrail report --format folded --file */data --sysroot sysroot");
	EXPECT_CONTAINS(reporter->errors, "build id");
	EXPECT_EQ(0, weight(reporter->output, "*touch_page*"));

	put_in_sysroot("workload-pie");
	check_stacks(folded("data", "--sysroot sysroot"), "*;main;run_steps;" NEST "*");
}

/* Requires kernel frames, each of them a function in /proc/kallsyms. */
static void check_kernel_frames(char *stacks)
{
	const char *symbols = read_text("/proc/kallsyms");

	check_stacks(stacks, "*;touch_page;*fault*_\\[k\\]*");
	stacks = strstr(strsep(&stacks, " "), "touch_page;") + strlen("touch_page;");
	for (char *frame; (frame = strsep(&stacks, ";"));) {
		char *suffix = strstr(frame, "_[k]");

		ASSERT_TRUE(suffix);
		*suffix = '\0';
		EXPECT_TRUE(strstr(symbols, text(" %s", frame))) TH_LOG("unknown frame %s", frame);
		EXPECT_NULL(strstr(frame, "pagetrail"));
	}
}

CASE(kernel_frames_are_named_under_kptr_restrict)
{
	need_tracepoints();
	if (!has_kallsyms())
		skip("this kernel has no kallsyms");
	change_setting("/proc/sys/kernel/kptr_restrict", "2");
	check_kernel_frames(stacks_of("", "workload nest"));
}

/* The module walks each kernel stack once, and then has to tell it from the others. */
CASE(kernel_stacks_that_take_turns)
{
	need_tracepoints();
	if (!has_kallsyms())
		skip("this kernel has no kallsyms");
	for (int i = 0; i < 2; i++) {
		create_file(text("read%d", i), pages(8));
		create_file(text("mapped%d", i), pages(8));
	}
	run("pagetrail record -- workload read-once read0 touch mapped0 read-once read1 touch mapped1");
	for (int i = 0; i < 2; i++) {
		check_stacks(folded(text("read%d", i), ""), "*;vfs_read_\\[k\\];*");
		check_stacks(folded(text("mapped%d", i), ""), "*;handle_mm_fault_\\[k\\];*");
	}
}

CASE(no_kallsyms_is_one_notice)
{
	struct process *recorder;

	if (has_kallsyms())
		skip("this kernel has kallsyms");
	create_sparse_file("data", SIZE);
	recorder = run("pagetrail record -- workload nest data");
	EXPECT_EQ(1, count_occurrences(text("%s%s", recorder->output, recorder->errors), "--vmlinux"));
	check_stacks(folded("data", ""), FROM_MAIN NEST "*");
}

/* The kernel faults on the program itself as it clears the start of its bss. */
CASE(system_map_names_kernel_frames_later)
{
	const char *map = getenv("PAGETRAIL_SYSTEM_MAP");
	const char *frame = ";load_elf_binary_[k]";

	if (!map)
		skip("PAGETRAIL_SYSTEM_MAP does not name the map of a kernel with no kallsyms");
	create_sparse_file("data", SIZE);
	run("pagetrail record -- workload nest data");
	EXPECT_EQ(0, count_occurrences(run("pagetrail report --format folded --metric faults")->output,
				       frame));
	EXPECT_LT(0, count_occurrences(run("pagetrail report --format folded --metric faults --vmlinux %s",
					   map)->output, frame));
}

TEST_HARNESS_MAIN
