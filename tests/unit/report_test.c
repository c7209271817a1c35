// SPDX-License-Identifier: GPL-2.0
/* The figures of "pagetrail report", against the sample's own. */
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli.h"
#include "report/frames.h"
#include "samples.h"

static json_t *report(const char *options)
{
	if (access("pagetrail.data", F_OK))
		sample_start("pagetrail.data", SCRIPT_SEEN_ALL);
	return cli_run(0, "report --format json %s", options).json;
}

static s64 loaded(const char *options)
{
	return figure(report(options), "totals.loaded_bytes");
}

TEST(json_keeps_the_contract)
{
	json_t *json = report("");
	json_t *database = json_array_get(member(json, "files"), 0);

	assert_int_equal(figure(json, "format"), 1);
	assert_int_equal(figure(json, "page_size"), 4096);
	assert_json(member(json, "lost"),
		    "{'records': 1, 'bytes': 20480, 'by_cause': {'ring_full': 1}}");
	assert_true(json_is_string(member(json, "inexact.stacks")));
	assert_json(member(json, "crashes"), "[]");
	assert_int_equal(figure(json, "totals.loaded_bytes"), PAGES(68));
	assert_int_equal(figure(json, "totals.evicted_bytes"), PAGES(4));
	assert_int_equal(figure(json, "totals.resident_bytes"), PAGES(64));
	assert_int_equal(figure(json, "totals.fault_wait_ns"), 2000000);
	assert_int_equal(figure(json, "totals.other_faults"), 9);

	assert_json(member(database, "kind"), "'file'");
	assert_json(member(database, "path"), "'/data/app.db'");
	assert_json(member(database, "dev"), "'254:12'");
	assert_json(member(database, "inode"), "'25269504'");
	assert_int_equal(figure(database, "loaded_bytes"), PAGES(63));
	row_named(json, "files", "kind", "metadata");
	/* The file that was only mapped has no row. */
	assert_int_equal(json_array_size(member(json, "files")), 3);
}

TEST(every_view_sums_to_the_totals)
{
	static const char *const views[][2] = {
		{ "--by file", "files" },
		{ "--by function", "functions" },
		{ "--by library", "libraries" },
		{ "--by thread", "threads" },
		{ "--by stack", "stacks" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		json_t *json = report(views[i][0]);

		assert_int_equal(sum_rows(json, views[i][1], "loaded_bytes"), PAGES(68));
		assert_int_equal(sum_rows(json, views[i][1], "resident_bytes"), PAGES(64));
		assert_int_equal(sum_rows(json, views[i][1], "major_faults"), 1);
		assert_int_equal(sum_rows(json, views[i][1], "minor_faults"), 1);
	}
}

static void assert_shares(json_t *json, const char *rows, const char *name, s64 own, s64 total)
{
	json_t *row = row_named(json, rows, "name", name);

	assert_int_equal(figure(row, "loaded_bytes"), PAGES(own));
	assert_int_equal(figure(row, "total.loaded_bytes"), PAGES(total));
}

TEST(the_innermost_user_frame_pays)
{
	json_t *json = report("--by function");

	assert_shares(json, "functions", "pread", 48, 48);
	assert_shares(json, "functions", "vfs_read", 0, 48);
	assert_shares(json, "functions", "main", 0, 49);
	assert_shares(json, "functions", "walk", 0, 16);
	assert_shares(json, "functions", "[exec]", 4, 4);
	assert_shares(json, "functions", "[lost]", 5, 5);
	assert_shares(json, "functions", "[truncated]", 0, 10);

	json = report("--by library");
	assert_shares(json, "libraries", "/lib/libc.so", 49, 49);
	assert_shares(json, "libraries", "/bin/app", 0, 49);
	assert_shares(json, "libraries", "[kernel]", 0, 53);
	assert_shares(json, "libraries", "[exec]", 4, 4);
}

TEST(threads_and_stacks_are_named)
{
	json_t *worker = row_named(report("--by thread"), "threads", "name", "worker");
	json_t *stacks = member(report("--by stack"), "stacks");

	assert_int_equal(figure(worker, "tid"), 101);
	assert_int_equal(figure(worker, "loaded_bytes"), PAGES(10));
	assert_json(member(json_array_get(stacks, 0), "frames"),
		    "['_start', 'main', 'query', 'pread', 'vfs_read']");
	assert_int_equal(figure(json_array_get(stacks, 0), "kernel_frames"), 1);
	assert_json(member(json_array_get(stacks, 2), "truncated"), "'no tables'");
}

TEST(loads_have_causes_and_times)
{
	json_t *json = report("");
	json_t *database = row_named(json, "files", "path", "/data/app.db"), *point;
	const s64 pages[] = { 32, 48, 44, 52, 54, 59 };
	size_t i;

	assert_json(member(json, "totals.loaded_by_cause"), "{'read': 258048, 'lost': 20480}");
	assert_json(member(database, "loaded_by_cause"), "{'read': 237568, 'lost': 20480}");
	assert_int_equal(json_array_size(member(database, "resident_series")), ARRAY_SIZE(pages));
	json_array_foreach(member(database, "resident_series"), i, point)
		assert_int_equal(figure(point, "bytes"), PAGES(pages[i]));
	assert_has(cli_run(0, "report").out, "Loaded by cause: read 252.0 KiB, lost 20.0 KiB.\n");
}

TEST(coverage_has_the_reasons)
{
	json_t *coverage = member(report(""), "stack_coverage");

	assert_int_equal(figure(coverage, "no_user_stack"), PAGES(4));
	assert_int_equal(figure(coverage, "lost"), PAGES(5));
	assert_true(json_real_value(member(coverage, "complete_share")) == 49.0 / 64);
	assert_json(member(coverage, "truncated_by_reason"),
		    "[{'reason': 'no tables', 'value': 32768, 'share': 0.125},"
		    " {'reason': 'stack clipped', 'value': 8192, 'share': 0.03125}]");
}

TEST(files_are_picked_by_name_or_number)
{
	assert_int_equal(loaded("--file app.db"), PAGES(63));
	assert_int_equal(loaded("--file '/lib/*'"), PAGES(4));
	assert_int_equal(loaded("--file '*.db' --file libc.so"), PAGES(67));
	assert_int_equal(loaded("--file '[ext4 metadata of /data]'"), PAGES(1));
	assert_int_equal(loaded("--dev-inode 266338316_25269504"), PAGES(63));
	assert_int_equal(loaded("--dev_inode 254:12_7"), PAGES(4));
	cli_refuses(2, "report --dev-inode 254:12", "254:12_25269504");
	cli_refuses(2, "report --dev-inode 1_-2", "is not a device and an inode");
}

TEST(a_filter_that_matches_nothing_says_so)
{
	assert_int_equal(loaded("--file nothing"), 0);
	assert_has(cli_run(0, "report --file app.db --file x").err, "--file 'x' matches no file");
	assert_has(cli_run(0, "report --dev-inode 266338317_7").err, "no file on device 254:13");
	assert_has(cli_run(0, "report --dsos x.so --by function").err, "matches no library");
}

TEST(dsos_charges_that_librarys_functions)
{
	json_t *json = report("--dsos app --by function");

	assert_int_equal(figure(json, "totals.loaded_bytes"), PAGES(49));
	assert_int_equal(json_array_size(member(json, "functions")), 4);
	assert_shares(json, "functions", "query", 32, 32);
	assert_shares(json, "functions", "main", 1, 49);
	assert_shares(report("--dsos '[kernel]' --by function"), "functions", "vfs_read", 48, 48);
	assert_int_equal(loaded("--dsos libc.so --file app.db"), PAGES(48));
}

TEST(unavailable_is_null_and_has_a_reason)
{
	json_t *json;

	sample_start("pagetrail.data", SCRIPT_SEEN_ALL & ~SEEN_FAULT_WAIT);
	json = report("");
	assert_json(member(json, "totals.fault_wait_ns"), "null");
	assert_json(member(row_named(json, "files", "inode", "7"), "fault_wait_ns"), "null");
	cli_refuses(1, "report --metric wait",
		    json_string_value(member(json, "unavailable.fault_wait_ns")));
	cli_refuses(1, "report --metric cpu", "record with --cpu");
	cli_refuses(2, "report --metric size", "choose loaded, evicted");

	sample_start("pagetrail.data", SEEN_FAULTS);
	assert_json(member(report(""), "metric"), "'faults'");
}

TEST(folded_has_each_stack_once)
{
	static const char *const lines[] = {
		"[exec];load_elf_binary_[k] 16384\n",
		"_start;main;open;ext4_lookup_[k] 4096\n",
		"_start;main;query;pread;vfs_read_[k] 131072\n",
		"_start;main;walk;walk;walk;pread;vfs_read_[k] 65536\n",
		"[truncated];scan 40960\n",
		"[lost] 20480\n",
	};
	struct outcome folded;
	size_t size = 0;

	report("");
	folded = cli_run(0, "report --format folded");
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_has(folded.out, lines[i]);
		size += strlen(lines[i]);
	}
	assert_int_equal(strlen(folded.out), size);
	assert_has(folded.err, "--buffer-size");
	assert_string_equal(cli_run(0, "report --format folded --metric wait").out,
			    "_start;main;query 2000000\n");
}

TEST(csv_has_rows_and_losses)
{
	struct outcome csv;

	report("");
	assert_has(cli_run(0, "report --format csv").out,
		   "\r\n\"/data/app.db\",file,254:12_25269504,false,258048,16384,241664,");
	csv = cli_run(0, "report --format csv --by thread");
	assert_has(csv.out, "\xef\xbb\xbfname,pid,tid,loaded_bytes,evicted_bytes,");
	assert_has(csv.out, "\r\n\"[lost]\",0,0,20480,");
	assert_has(csv.err, "--buffer-size");
}

TEST(text_explains_the_start)
{
	const char *text;

	report("");
	text = cli_run(0, "report").out;
	assert_has(text, "app --start\npid 100 on Linux 6.1.0-test x86_64, ");
	assert_has(text, "2023-11-14 22:13:20 UTC");
	assert_has(text, "  loaded           272.0 KiB  ");
	assert_has(text, "raise --buffer-size\n");
	assert_has(text, "Complete stacks: 76.6% of loaded, not counting 16.0 KiB");
	assert_has(text, "  12.5%  [truncated] no tables\n");
	assert_has(text, "  252.0 KiB  92.6% ");
	assert_has(text, "  /data/app.db\n"
			 " ~128.0 KiB  50.8%  read      pread < query < main\n"
			 "  ~64.0 KiB  25.4%  read      pread < walk < main\n");
}

TEST(callers_have_a_table_of_their_own)
{
	struct script script;
	const char *text;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	script_add(&script, script_file(&script, "/file", 1), 0, 2,
		   "_start|main|read@/libc.so|vfs_read@[kernel]");
	script_close(&script);
	text = strstr(cli_run(0, "report --by function").out, "with callees");
	assert_string_equal(text, "with callees  share  function\n"
				  "    8.0 KiB 100.0%       8.0 KiB 100.0%  read (libc.so)\n"
				  "\nCallers, with nothing of their own\n"
				  "  with callees  share  function\n"
				  "       8.0 KiB 100.0%  main (app)\n");
}

/* Returns the call path that the text gives for a load by @frames. */
static const char *call_path_of(const char *frames)
{
	struct script script;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	script_add(&script, script_file(&script, "/file", 1), 0, 1, frames);
	script_close(&script);
	return strstr(cli_run(0, "report").out, "%  read      ") + strlen("%  read      ");
}

#define LIBC	"@/lib/libc.so.6"
#define LOADER	"@/lib/ld-linux.so.3"

TEST(call_paths_keep_to_the_gist)
{
	assert_string_equal(call_path_of("_start|__libc_start_main" LIBC "|c+0x1" LIBC
					 "|main|z+0x2@z|z+0x3@z|read" LIBC),
			    "read < z+... < main\n");
	assert_string_equal(call_path_of("main|load_plugin|dlopen" LIBC "|_dl_catch_error" LIBC
					 "|ld+0x1" LOADER "|_dl_catch_exception" LIBC "|mmap" LOADER),
			    "dlopen < load_plugin < main\n");
	assert_string_equal(call_path_of("ld+0x1" LOADER "|_dl_catch_exception" LIBC "|ld+0x2" LOADER),
			    "ld-linux.so.3+...\n");
	assert_string_equal(call_path_of("main|eval|call|eval|call|eval|open" LIBC),
			    "open < eval < call < main\n");
	assert_string_equal(call_path_of("main|a|b|c|d|e|api@x|f@x|g@x|h@x|i@x|j@x|k@x"),
			    "k < j < i < h < g < ... < api < e < ... < a < main\n");
}

TEST(call_paths_drop_the_signatures_of_cplusplus)
{
	static const char *const cases[][2] = {
		{ "v8::Isolate::New(v8::Isolate::CreateParams const&)", "v8::Isolate::New" },
		{ "void ns::Copy<char, Box<int> >(char*, void (*)(int))", "void ns::Copy" },
		{ "List<int>::size() const [clone .part.0]", "List::size" },
		{ "(anonymous namespace)::load(int)", "(anonymous namespace)::load" },
		{ "Less::operator()(int, int) const", "Less::operator()" },
		{ "operator<<(Out&, Box<int> const&)", "operator<<" },
		{ "A::run() const::{lambda(int)#1}::operator()(int) const",
		  "A::run::{lambda#1}::operator()" },
		{ "main.(*Server).Serve", "main.(*Server).Serve" },
		{ "<File as Read>::read", "<File as Read>::read" },
		{ "open(", "open(" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *name = function_short_name(cases[i][0]);

		assert_string_equal(name, cases[i][1]);
	}
	assert_string_equal(call_path_of("main|Db::open(char const*)"), "Db::open < main\n");
}

TEST(unused_comes_with_how_much_more_it_may_be)
{
	struct record_event populate = { .pid = SCRIPT_PID, .tid = SCRIPT_PID, .pages = 16384 };
	struct script script;
	const char *text;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	script_add(&script, script_file(&script, "/file", 1), 0, populate.pages, "main");
	script_put(&script, (struct record){ .type = RECORD_POPULATE, .event = populate });
	script_close(&script);

	text = cli_run(0, "report").out;
	assert_has(text, " 0 B  loaded, and never touched; may be up to 64.0 MiB\n");
	assert_has(text, "  unused  maybe-used  file\n   64.0 MiB 100.0%         0 B    64.0 MiB  /file");
	assert_has(cli_run(0, "report --metric unused --by function").out, "64.0 MiB  main (app)\n");
	assert_has(cli_run(0, "report --metric unused --format folded").err,
		   "unused is 0 B (may be up to 64.0 MiB)");
	assert_has(cli_run(0, "report --format pprof | gzip -d | tr -d '\\0'").out,
		   "unused is 0 B (may be up to 64.0 MiB)");
	assert_has(cli_run(0, "diff pagetrail.data pagetrail.data").out,
		   "    may be up to     64.0 MiB    64.0 MiB\n");
}

TEST(only_the_figures_that_a_loss_touches_are_marked)
{
	json_t *json = report("--by function");
	json_t *bounds = member(row_named(json, "files", "path", "/data/app.db"), "bounds");
	const char *text = cli_run(0, "report").out;

	/* The 5 lost pages are the database's, and any function may have loaded them. */
	assert_null(json_object_get(bounds, "loaded_bytes"));
	assert_true(json_is_string(member(bounds, "unused_bytes.reason")));
	assert_null(json_object_get(row_named(json, "files", "path", "/lib/libc.so"), "bounds"));
	bounds = member(row_named(json, "functions", "name", "pread"), "bounds.loaded_bytes");
	assert_int_equal(figure(bounds, "low"), PAGES(48));
	assert_int_equal(figure(bounds, "high"), PAGES(53));
	assert_has(text, "  252.0 KiB  92.6%  ~");
	assert_has(text, "   16.0 KiB   5.9%     8.0 KiB ");
	assert_has(cli_run(0, "report --format csv --file app.db").out, " unused_bytes");
	assert_has(cli_run(0, "report --format csv --file libc.so").out, ",\r\n");
}

TEST(text_sums_the_rows_that_it_hides)
{
	struct script script;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	for (u32 i = 0; i < 20; i++) {
		char path[] = { '/', 'a' + i, '\0' };

		script_add(&script, script_file(&script, path, i), 0, 20 - i, "main");
	}
	script_close(&script);
	assert_has(cli_run(0, "report").out, "   60.0 KiB   7.1% ");
	assert_has(cli_run(0, "report").out, "  (5 more: --by file lists all)\n");
	assert_has(cli_run(0, "report --by file").out, "  /t\n");
}

TEST(an_empty_recording_suits_every_format)
{
	static const char *const formats[] = { "csv", "folded", "html", "pprof", "trace" };
	struct script script;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	script_close(&script);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		assert_string_equal(cli_run(0, "report --format %s", formats[i]).err, "");
	assert_json(member(report("--by stack"), "stacks"), "[]");
	assert_has(cli_run(0, "report").out, "record with --cold");
}

TEST(no_name_commands_a_terminal)
{
	static const char *const commands[] = { "report", "diff empty.data pagetrail.data" };
	static const char *const formats[] = { "text", "json", "csv" };
	static const char *const views[] = { "", "--by function", "--by thread", "--by stack" };
	const size_t nr_runs = ARRAY_SIZE(commands) * ARRAY_SIZE(formats) * ARRAY_SIZE(views);
	struct script script;

	script_open(&script, "empty.data", SCRIPT_SEEN_ALL);
	script_close(&script);
	sample_awkward("pagetrail.data");
	for (size_t i = 0; i < nr_runs; i++) {
		const char *out = cli_run(0, "%s --format %s %s", commands[i % 2],
					  formats[i / 2 % 3], views[i / 6]).out;

		assert_null(strpbrk(out, "\033\xff"));
		assert_lacks(out, "\xc2\x9b");
		assert_lacks(out, "two\n");
		assert_has(out, "数据库");
	}
}

TEST(awkward_names_survive)
{
	const char *text;
	json_t *json;

	sample_awkward("pagetrail.data");
	json = report("--by thread");
	for (const char *const *name = awkward_names; *name; name++)
		if (!strchr(*name, '\xff'))
			row_named(json, "threads", "name", *name);
	assert_json(member(row_named(json, "files", "path", "/data/bad\\xff\\xe4"), "path_hex"),
		    "'2f646174612f626164ffe4'");
	assert_int_equal(loaded("--file '/data/back\\slash*[x] 7'"), PAGES(1));

	text = cli_run(0, "report --format csv --by function").out;
	assert_has(text, "\n\"say \"\"hi\"\", twice\",");
	assert_has(text, "\n\"'=SUM(A1)\",");
	assert_has(text, "\n\"a;b;'=1+1\",");
	text = cli_run(0, "report --format folded").out;
	assert_has(text, "main;a\\x3bb\\x3b=1+1 4096\n");
	assert_has(text, "main;two\\x0alines\\x0d 4096\n");
	assert_has(text, "main;\\x1b[2Jcleared\\xc2\\x9b 4096\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(json_keeps_the_contract),
		CLI_TEST(every_view_sums_to_the_totals),
		CLI_TEST(the_innermost_user_frame_pays),
		CLI_TEST(threads_and_stacks_are_named),
		CLI_TEST(loads_have_causes_and_times),
		CLI_TEST(coverage_has_the_reasons),
		CLI_TEST(files_are_picked_by_name_or_number),
		CLI_TEST(a_filter_that_matches_nothing_says_so),
		CLI_TEST(dsos_charges_that_librarys_functions),
		CLI_TEST(unavailable_is_null_and_has_a_reason),
		CLI_TEST(folded_has_each_stack_once),
		CLI_TEST(csv_has_rows_and_losses),
		CLI_TEST(text_explains_the_start),
		CLI_TEST(callers_have_a_table_of_their_own),
		CLI_TEST(call_paths_keep_to_the_gist),
		CLI_TEST(call_paths_drop_the_signatures_of_cplusplus),
		CLI_TEST(unused_comes_with_how_much_more_it_may_be),
		CLI_TEST(only_the_figures_that_a_loss_touches_are_marked),
		CLI_TEST(text_sums_the_rows_that_it_hides),
		CLI_TEST(an_empty_recording_suits_every_format),
		CLI_TEST(no_name_commands_a_terminal),
		CLI_TEST(awkward_names_survive),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
