// SPDX-License-Identifier: GPL-2.0
/* Java frames, of a program that follows ART's interface.  tests/art has the source of its dex file. */
#include "lib/report.h"
#include "suite.h"

#define FROM_C		"_start;*;main;step_call;"
#define TO_C		";Java_com_example_Main_touch*"
#define MAIN		"com.example.Main."
#define READER		"com.example.io.Cache$Reader."
#define MIXED_STEPS	"dex base.vdex 1000 compile 0 a.B.fast compile 1 a.B.faster call i1j0i2i4j1"
#define MIXED		FROM_C MAIN "main;a.B.fast;" MAIN "loadFonts;" READER "<init>;a.B.faster" TO_C
#define SPOOL		"-i pagetrail.data.spool"

static void install(const char *workload)
{
	static const char *const files[] = { "a", "b", "c", "d" };

	copy_file(need_workload(workload), "libart.so");
	copy_file(find_program("classes.dex"), "classes.dex");
	run("dd if=classes.dex of=base.vdex bs=1000 seek=1");
	for (int i = 0; i < 4; i++)
		create_sparse_file(files[i], pages(1));
}

/* The recorder looks at the lists from time to time, and the target must not be gone by then. */
static void await_name(const char *name)
{
	await(strstr(try("pagetrail report " SPOOL " --format folded --metric %s",
			 exists("sampled") ? "samples" : "faults")->output, name));
}

static struct process *record(const char *options, const char *steps)
{
	struct process *recorder = start("pagetrail record %s -- ./libart.so %s pause", options, steps);

	await_pause(recorder);
	return recorder;
}

static void check_file(const char *path, const char *pattern)
{
	check_stacks(folded(path, "--metric faults"), pattern);
}

static void check_mixed(const char *workload)
{
	struct process *recorder;

	install(workload);
	recorder = record("", MIXED_STEPS " a call i2 b call i3 c extract classes.dex call i5 d");
	await_name(READER "读取");
	await_name("a.B.faster");
	if (has_open_tree())
		must(!unlink("base.vdex"));
	complete(recorder);
	check_file("a", MIXED);
	/* Their native stacks are equal. */
	check_file("b", FROM_C MAIN "loadFonts" TO_C);
	check_file("c", FROM_C MAIN "loadIcons" TO_C);
	check_file("d", FROM_C READER "读取" TO_C);
	check_stacks(folded("b", "--metric faults --show-art-frames"),
		     FROM_C "art_quick_invoke_stub;" MAIN "loadFonts;ExecuteNterpImpl;art_quick_invoke_stub" TO_C);
}

CASE(java_and_native_frames_are_in_call_order)
{
	check_mixed("art");
}

CASE(java_frames_of_a_32_bit_app)
{
	check_mixed(sizeof(long) == 4 ? "art" : "art-32");
}

CASE(samples_have_java_frames_while_the_list_changes)
{
	struct process *recorder;
	const char *stacks;

	install("art");
	write_text("sampled", "");
	recorder = record("--cpu", MIXED_STEPS " spin pause churn call i3j0 spin");
	await_name("a.B.faster");
	advance(recorder);
	complete(recorder);
	stacks = run("pagetrail report --format folded --metric samples")->output;
	EXPECT_LT(0, weight(stacks, MIXED));
	EXPECT_LT(0, weight(stacks, FROM_C MAIN "loadIcons;a.B.fast" TO_C));
	EXPECT_EQ(weight(stacks, "*" TO_C),
		  weight(stacks, MIXED) + weight(stacks, FROM_C MAIN "loadIcons;a.B.fast" TO_C));
}

CASE(an_address_is_named_as_it_was_at_the_time)
{
	struct process *recorder;

	install("art");
	recorder = record("", "compile 0 a.B.first call j0 a pause "
			  "compile 1 a.B.unseen call j1 b compile 1 a.B.later pause "
			  "compile 0 a.B.second call j0 c");
	await_name("a.B.first");
	suspend(recorder);
	advance(recorder);
	must(!kill(recorder->pid, SIGCONT));
	advance(recorder);
	await_name("a.B.second");
	complete(recorder);
	check_file("a", FROM_C "a.B.first" TO_C);
	check_file("b", "\\[truncated\\];\\[anonymous\\]+0x*" TO_C);
	check_file("c", FROM_C "a.B.second" TO_C);
}

CASE(a_method_that_was_seen_only_in_a_pack)
{
	struct process *recorder;

	install("art");
	recorder = record("", "pause compile 0 a.B.one compile 1 a.B.two call j0j1 a pack 2");
	suspend(recorder);
	advance(recorder);
	must(!kill(recorder->pid, SIGCONT));
	await_name("a.B.two");
	complete(recorder);
	check_file("a", FROM_C "a.B.one;a.B.two" TO_C);
}

CASE(a_running_app_with_corrupt_lists)
{
	struct process *app, *recorder;

	install("art");
	create_file("cold", MiB(1));
	app = start("./libart.so " MIXED_STEPS " b corrupt cold pause call i1j0i2i4j1 a pause");
	await_pause(app);
	recorder = start("pagetrail record -p %d", app->pid);
	await(strstr(read_descriptor(recorder->errors_fd), "recording pid"));
	advance(app);
	await_name(MAIN "loadFonts");
	EXPECT_EQ(0, cached_bytes("cold"));
	complete(app);
	succeed(recorder);
	check_file("a", MIXED);
}

CASE(dex_files_come_from_a_sysroot)
{
	struct process *recorder;

	install("art");
	recorder = record("--no-unwind", MIXED_STEPS " a");
	await_name(MAIN "loadFonts");
	await_name("a.B.faster");
	complete(recorder);
	run("mkdir sysroot");
	run("mv base.vdex sysroot");
	EXPECT_CONTAINS(run("pagetrail report")->errors, "base.vdex is missing");
	check_stacks(folded("a", "--metric faults --sysroot sysroot"), MIXED);
}

TEST_HARNESS_MAIN
