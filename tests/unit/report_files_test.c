// SPDX-License-Identifier: GPL-2.0
/* What "pagetrail report" reads, writes and leaves behind. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "samples.h"

#define DATA	"pagetrail.data"
#define SPOOL	DATA ".spool"

#define X86_64_REGISTERS	17
#define X86_64_SP		7
#define X86_64_IP		16

/* Three pages of a file, loaded by a program that is gone if @needs_binary. */
static void write_spool(bool needs_binary)
{
	static const u8 block[STACK_BLOCK], changed = 1;
	const u64 registers[X86_64_REGISTERS] = { [X86_64_SP] = 0x70000, [X86_64_IP] = 0x1800 };
	const u32 flags = needs_binary ? EVENT_USER_STACK : EVENT_IN_EXEC;
	const struct record records[] = {
		{ RECORD_INFO, .info = { .raw = 1, .seen = SEEN_PAGE_CACHE, .page_size = 4096,
					 .pid = 1, .anchor_name = "", .machine = "x86_64",
					 .kernel = "", .command = "" } },
		{ RECORD_FILE, .file = { .size = 16384, .mtime_ns = 1, .path = "/gone/program" } },
		{ RECORD_MAPPING, .mapping = { .pid = 1, .start = 0x1000, .end = 0x2000 } },
		{ RECORD_USER_STACK,
		  .user_stack = { .pid = 1, .tid = 1, .nr_blocks = 1, .base = 0x70000,
				  .registers = { (const u8 *)registers, sizeof(registers) },
				  .changed = { &changed, 1 },
				  .blocks = { block, sizeof(block) } } },
		{ RECORD_ADD, .event = { .pid = 1, .tid = 1, .pages = 3,
					 .flags = flags } },
		{ RECORD_COUNTERS, .counters = { .loaded_pages = 3 } },
	};
	struct writer writer;

	writer_init(&writer, creat(SPOOL, 0600), WRITE_FAST);
	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		if (needs_binary || records[i].type != RECORD_USER_STACK)
			assert_int_equal(writer_put(&writer, &records[i]), 0);
	assert_int_equal(writer_flush(&writer), 0);
	close(writer.fd);
	writer_deinit(&writer);
}

static const char *report_spool(const char *options)
{
	struct outcome outcome = cli_run(0, "report --format json %s", options);

	assert_int_equal(figure(outcome.json, "totals.loaded_bytes"), PAGES(3));
	assert_int_equal(figure(outcome.json, "lost.by_cause.cut"), 1);
	return outcome.err;
}

static void assert_alone(const char *path)
{
	assert_int_equal(access(path, F_OK), 0);
	assert_int_equal(cli_count_files(), 1);
}

TEST(an_orphaned_spool_is_finished)
{
	write_spool(false);
	assert_has(report_spool(""), "finishing " SPOOL);
	assert_alone(DATA);
	assert_string_equal(report_spool(""), "");
}

TEST(a_spool_stays_while_a_binary_is_missing)
{
	write_spool(true);
	assert_has(report_spool(""), SPOOL " is kept");
	assert_int_equal(cli_count_files(), 2);
}

TEST(a_running_recorders_spool_is_left)
{
	int fd;

	write_spool(false);
	fd = open(SPOOL, O_RDONLY | O_CLOEXEC);
	assert_int_equal(flock(fd, LOCK_EX), 0);
	assert_has(report_spool(""), "still being recorded");
	close(fd);
	assert_alone(SPOOL);
}

TEST(a_raw_recording_by_name_is_left)
{
	write_spool(false);
	report_spool("-i " SPOOL);
	report_spool(SPOOL);
	assert_alone(SPOOL);
}

TEST(a_damaged_spool_is_left)
{
	write_spool(false);
	assert_int_equal(truncate(SPOOL, 20), 0);
	assert_has(cli_run(1, "report").err, SPOOL);
	assert_alone(SPOOL);
}

TEST(a_full_disk_leaves_the_spool_and_names_it)
{
	const char *said;

	write_spool(false);
	/* The limit is for files, and not for the pipe that the messages go through. */
	said = cli_run(0, "--version; (trap '' XFSZ; ulimit -f 0; \"$PAGETRAIL\" report) 2>&1 | cat").out;
	assert_has(said, "reading " SPOOL);
	assert_has(said, SPOOL " is kept, and opens if TMPDIR names a disk with room");
	assert_alone(SPOOL);
}

TEST(a_later_spool_is_mentioned)
{
	const struct timespec long_ago[2] = { { .tv_sec = 1 }, { .tv_sec = 1 } };

	sample_start(DATA, SCRIPT_SEEN_ALL);
	write_spool(false);
	assert_int_equal(utimensat(AT_FDCWD, DATA, long_ago, 0), 0);
	assert_has(cli_run(0, "report").err, SPOOL " is from a later run");
	assert_int_equal(utimensat(AT_FDCWD, SPOOL, long_ago, 0), 0);
	assert_string_equal(cli_run(0, "report").err, "");
}

TEST(bad_input_gets_one_line)
{
	cli_refuses(1, "report", DATA);
	cli_refuses(1, "report -i \"$PAGETRAIL\"", "recording");
	cli_refuses(2, "report a b", "one recording");
	cli_refuses(2, "report --format svg", "ranges or prefetch-pack");
	cli_refuses(2, "report --by", "a value is missing");
	sample_start(DATA, SCRIPT_SEEN_ALL);
	cli_refuses(1, "report --vmlinux missing.map", "missing.map");
	assert_alone(DATA);
}

TEST(the_extension_picks_the_format)
{
	static const char *const expected[][2] = {
		{ "a.txt", "\nTotals\n" },
		{ "a.JSON", "\"files\": [" },
		{ "a.csv", "path,kind," },
		{ "a.folded", "[lost] 20480\n" },
		{ "a.html", "</script>" },
		{ "a.pb.gz", "\x1f\x8b" },
		{ "a.trace.json", "\"traceEvents\"" },
	};

	sample_start(DATA, SCRIPT_SEEN_ALL);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_string_equal(cli_run(0, "report -o %s", expected[i][0]).out, "");
		assert_has(cli_file(expected[i][0]), expected[i][1]);
	}
	cli_refuses(2, "report -o a.SVG", "cannot write .SVG: use .html");
	assert_int_equal(access("a.SVG", F_OK), -1);
	cli_run(0, "report -o a.2024-05");
	cli_run(0, "report --format folded -o b.json");
	assert_has(cli_file("b.json"), "[lost] 20480\n");
}

TEST(others_may_read_as_the_umask_allows)
{
	mode_t before = umask(027);
	struct stat status;

	sample_start(DATA, SCRIPT_SEEN_ALL);
	cli_run(0, "report -o a.txt");
	umask(before);
	assert_int_equal(stat("a.txt", &status), 0);
	assert_int_equal(status.st_mode & 0777, 0640);
}

TEST(streams_are_written_in_place)
{
	sample_start(DATA, SCRIPT_SEEN_ALL);
	assert_has(cli_run(0, "report -o -").out, "Totals");
	assert_has(cli_run(0, "report -o /dev/stdout").out, "Totals");
	assert_has(cli_run(0, "report -o /dev/fd/3 3>&1").out, "Totals");
	assert_alone(DATA);
	assert_int_equal(mkfifo("pipe", 0600), 0);
	assert_has(cli_run(0, "report -o pipe & timeout 60 cat pipe; wait $!").out, "Totals");
}

TEST(a_recording_is_never_overwritten)
{
	sample_start(DATA, SCRIPT_SEEN_ALL);
	assert_int_equal(symlink(DATA, "link"), 0);
	cli_refuses(1, "report -o ./" DATA, "it is a recording");
	cli_refuses(1, "report -i link -o " DATA, "it is a recording");
	cli_refuses(1, "diff link link -o " DATA, "it is a recording");
	assert_has(cli_run(0, "report").out, "/data/app.db");
}

TEST(a_failure_leaves_the_older_report)
{
	struct rlimit before, small;

	sample_start(DATA, SCRIPT_SEEN_ALL);
	cli_run(0, "report -o a.txt");
	cli_refuses(1, "report -o a.txt --metric cpu", "unavailable");
	cli_refuses(1, "report -o missing/a.txt", "cannot write missing/a.txt");

	getrlimit(RLIMIT_FSIZE, &before);
	small = (struct rlimit){ 512, before.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &small), 0);
	cli_refuses(1, "report -o a.txt --format json", "cannot write a.txt: File too large");
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);

	assert_has(cli_file("a.txt"), "\nTotals\n");
	assert_int_equal(cli_count_files(), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(an_orphaned_spool_is_finished),
		CLI_TEST(a_spool_stays_while_a_binary_is_missing),
		CLI_TEST(a_running_recorders_spool_is_left),
		CLI_TEST(a_raw_recording_by_name_is_left),
		CLI_TEST(a_damaged_spool_is_left),
		CLI_TEST(a_full_disk_leaves_the_spool_and_names_it),
		CLI_TEST(a_later_spool_is_mentioned),
		CLI_TEST(bad_input_gets_one_line),
		CLI_TEST(the_extension_picks_the_format),
		CLI_TEST(others_may_read_as_the_umask_allows),
		CLI_TEST(streams_are_written_in_place),
		CLI_TEST(a_recording_is_never_overwritten),
		CLI_TEST(a_failure_leaves_the_older_report),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
