// SPDX-License-Identifier: GPL-2.0
/* Findings about a whole program. */
#include "base/memory.h"
#include "replay.h"

#define LOADER	"map@/lib/ld-linux.so.2"
#define DLOPEN	"main|load_codecs|dlopen@/lib/libc.so.6|" LOADER

static struct script script;

static u32 new_file(const char *suffix)
{
	AUTO_FREE char *path = xasprintf("/lib/f%zu%s", script.counters.count, suffix);

	return script_file(&script, path, script.counters.count + 1);
}

/* A fault maps @mapped of the @loaded pages. */
static void fault(u32 file, u64 index, u32 loaded, u32 mapped, u64 wait_ms, const char *frames)
{
	replay_put(&script, RECORD_ADD, (struct record_event){
		.file = file, .cause = CAUSE_READAHEAD, .index = index, .pages = loaded,
	}, frames);
	script.time_ns += wait_ms * NSEC_PER_MSEC;
	script.counters.items[file].fault_wait_ns += wait_ms * NSEC_PER_MSEC;
	replay_put(&script, RECORD_FAULT, (struct record_event){
		.file = file, .flags = EVENT_MAJOR, .index = index, .pages = 1,
		.around_after = mapped - 1, .value = wait_ms * NSEC_PER_MSEC,
	}, frames);
}

static void read_page(u32 file, u64 index, const char *frames)
{
	const struct record_event event = { .file = file, .cause = CAUSE_READ, .index = index, .pages = 1 };

	replay_put(&script, RECORD_ACCESS, event, frames);
	replay_put(&script, RECORD_ADD, event, frames);
}

/* Its three events take a millisecond each, beside the wait. */
static void wait_for_page(u32 file, u64 index, u64 wait_ms)
{
	read_page(file, index, "main");
	script.time_ns += wait_ms * NSEC_PER_MSEC;
	replay_put(&script, RECORD_READ_WAIT, (struct record_event){
		.file = file, .cause = CAUSE_READ, .value = wait_ms * NSEC_PER_MSEC,
	}, "main");
}

static u32 load_library(const char *frames)
{
	u32 file = new_file(".so");

	read_page(file, 0, frames);
	fault(file, 1, 511, 400, 0, frames);
	return file;
}

static const struct model_finding *expect_findings(size_t count)
{
	const struct model *model = replay_end(&script);

	assert_int_equal(model->findings.count, count);
	return model->findings.items;
}

TEST(many_small_wastes_add_up)
{
	const struct model_finding *finding;

	for (u32 files = 60; files <= 80; files += 20) {
		replay_begin(&script, SEEN_ACCESSES);
		for (u32 i = 0; i < files; i++)
			fault(new_file(""), 0, i == 7 ? 48 : 32, 16, 0, "main");
		finding = expect_findings(files == 80);
	}
	assert_string_equal(finding->summary,
			    "5.1 MiB of the 10.1 MiB loaded was never touched, from read-around in 80 files; the most in f7 (128.0 KiB)");
	assert_int_equal(finding->gain_bytes, 81 * 16 * SCRIPT_PAGE);
	assert_has(finding->advice, "pagetrail prefetch");
}

static void waste_pages(const char *path, u32 pages)
{
	fault(script_file(&script, path, script.counters.count + 1), 0, pages + 16, 16, 0, "main");
}

TEST(a_package_can_waste_more_than_any_file)
{
	replay_begin(&script, SEEN_ACCESSES);
	waste_pages("/lib/libcrypto.so", 384);
	waste_pages("/opt/app/site-packages/numpy/core/a.so", 256);
	waste_pages("/opt/app/site-packages/numpy/random/b.so", 256);
	waste_pages("/opt/app/site-packages/numpy2/alone.so", 192);
	waste_pages("/lib/libm.so", 128);
	assert_has(expect_findings(1)->summary,
		   "in 5 files; the most in numpy/ (2.0 MiB in 2 files), libcrypto.so (1.5 MiB), alone.so (768.0 KiB)");
}

TEST(a_library_that_only_the_loader_touched_has_its_caller)
{
	const struct model_finding *finding;

	replay_begin(&script, SEEN_ACCESSES);
	load_library(DLOPEN);
	load_library(LOADER);
	script_fault(&script, load_library(DLOPEN), 5, 0, "main|decode");
	finding = expect_findings(2);
	assert_has(finding[0].summary, "f0.so: 2.0 MiB loaded");
	assert_has(finding[0].summary, "load_codecs pulled it in");
	assert_has(finding[1].summary, "the program is linked with it");
}

TEST(scattered_reads_differ_from_a_scan)
{
	const struct model_finding *finding;

	for (u64 step = 1; step <= 2; step++) {
		u32 file;

		replay_begin(&script, SEEN_ACCESSES);
		file = new_file(".db");
		for (u64 i = 0; i < 300; i++)
			read_page(file, i * step, "main");
		finding = expect_findings(step == 2);
	}
	assert_has(finding->summary, "300 times in 1 file, for 4.0 KiB each");
	assert_int_equal(finding->gain_ns, 0);
}

TEST(scattered_reads_gain_the_wait_of_their_own_files)
{
	const struct model_finding *finding;
	u32 file, scanned;

	replay_begin(&script, SEEN_ACCESSES | SEEN_READ_WAIT);
	file = new_file(".db");
	scanned = new_file(".log");
	for (u64 i = 0; i < 300; i++) {
		wait_for_page(file, 2 * i, 1);
		wait_for_page(scanned, i, 1);
	}
	finding = expect_findings(1);
	assert_has(finding->summary, "300 times in 1 file, for 4.0 KiB each on average, and waited 300.0 ms in all");
	assert_int_equal(finding->gain_ns, 300 * NSEC_PER_MSEC);
}

TEST(waits_in_reads_and_in_faults_add_up)
{
	static const struct { u64 faults, reads; const char *words; } cases[] = {
		{ 60, 0, NULL },
		{ 0, 60, NULL },
		{ 0, 100, "spent 800.0 ms blocked in reads, in the 1.10 s" },
		{ 60, 50, "spent 480.0 ms in major faults and 400.0 ms blocked in reads, in the 1.15 s" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct model_finding *finding;
		u32 mapped, read;

		replay_begin(&script, SEEN_ACCESSES | SEEN_READ_WAIT);
		mapped = new_file("");
		read = new_file("");
		for (u64 n = 0; n < cases[i].faults; n++)
			fault(mapped, 32 * n, 32, 32, 8, "main");
		for (u64 n = 0; n < cases[i].reads; n++)
			wait_for_page(read, n, 8);
		finding = expect_findings(!!cases[i].words);
		if (cases[i].words) {
			assert_has(finding->summary, cases[i].words);
			assert_int_equal(finding->gain_ns, (cases[i].faults + cases[i].reads) * 8 * NSEC_PER_MSEC);
		}
	}
}

TEST(a_start_that_is_prefetched_already_is_not_told_to_prefetch)
{
	u32 file;

	replay_begin(&script, SEEN_ACCESSES | SEEN_READ_WAIT);
	file = new_file("");
	replay_put(&script, RECORD_ADD,
		   (struct record_event){ .file = file, .cause = CAUSE_ADVICE, .pages = 101 }, "prefetch");
	for (u64 i = 0; i < 100; i++)
		wait_for_page(file, 101 + i, 8);
	expect_findings(0);
}

TEST(the_greatest_share_comes_first)
{
	for (u64 wait_ms = 0; wait_ms <= 8; wait_ms += 8) {
		const struct model_finding *finding;
		u32 file;

		replay_begin(&script, SEEN_ACCESSES);
		load_library(DLOPEN);
		file = new_file("");
		for (u64 i = 0; i < 100; i++)
			fault(file, 32 * i, 32, 32, wait_ms, "main");
		/* An app that then sits idle has started no more slowly. */
		script.time_ns += 10 * NSEC_PER_SEC;
		script_fault(&script, file, 0, 0, "main");
		finding = expect_findings(wait_ms ? 2 : 1);
		assert_string_equal(finding->kind, wait_ms ? "io-bound" : "idle-library");
		assert_int_equal(finding->gain_ns, 100 * wait_ms * NSEC_PER_MSEC);
	}
}

TEST(growth_while_new_files_load_is_a_start_up)
{
	for (int starting = 0; starting <= 1; starting++) {
		replay_begin(&script, SEEN_ACCESSES | SEEN_ANON);
		for (u64 step = 0; step < 40; step++) {
			script.time_ns += 50 * NSEC_PER_MSEC;
			if (starting)
				read_page(new_file(".pyc"), 0, "main");
			script_put(&script, (struct record){
				.type = RECORD_MEMORY, .memory.anon_rss = step * PAGES_IN_MIB,
			});
		}
		expect_findings(!starting);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(many_small_wastes_add_up),
		CLI_TEST(a_package_can_waste_more_than_any_file),
		CLI_TEST(a_library_that_only_the_loader_touched_has_its_caller),
		CLI_TEST(scattered_reads_differ_from_a_scan),
		CLI_TEST(scattered_reads_gain_the_wait_of_their_own_files),
		CLI_TEST(waits_in_reads_and_in_faults_add_up),
		CLI_TEST(a_start_that_is_prefetched_already_is_not_told_to_prefetch),
		CLI_TEST(the_greatest_share_comes_first),
		CLI_TEST(growth_while_new_files_load_is_a_start_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
