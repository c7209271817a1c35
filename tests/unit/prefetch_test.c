// SPDX-License-Identifier: GPL-2.0
/* What prefetch and the pack choose to read.  The kselftests check that it reaches the cache. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "replay.h"

static struct script script;
static char *pack_reader;

static u32 put_file(const char *path, u64 size, u64 mtime_ns)
{
	u32 id = script.counters.count;

	vector_push(&script.counters)->file = id;
	script_put(&script, (struct record){ RECORD_FILE, .file = {
		.id = id, .flags = FILE_HAS_DEVICE | FILE_HAS_INODE, .major = 254, .minor = 12,
		.inode = id + 1, .size = size, .mtime_ns = mtime_ns, .path = path,
	} });
	return id;
}

/* Makes a file of 64 pages in the case's folder, unless it is there. */
static u32 put_real_file(const char *name)
{
	AUTO_FREE char *path = NULL;
	struct stat status;
	int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

	if (fd >= 0) {
		assert_int_equal(ftruncate(fd, 64 * SCRIPT_PAGE), 0);
		close(fd);
	}
	assert_int_equal(stat(name, &status), 0);
	path = realpath(name, NULL);
	return put_file(path, status.st_size,
			status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec);
}

/* Reads those pages, and the kernel reads 4 more for nothing. */
static void use(u32 file, u64 index, u32 pages)
{
	replay_put(&script, RECORD_ACCESS, (struct record_event){
		.file = file, .cause = CAUSE_READ, .index = index, .pages = pages,
	}, "main");
	script_add(&script, file, index, pages + 4, "main");
}

static const char *pack(void)
{
	return cli_run(0, "report --format prefetch-pack | /usr/bin/python3 '%s'", pack_reader).out;
}

TEST(the_pack_has_what_was_used_in_the_order_of_need_and_storage)
{
	u32 a, b, late;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	late = put_file("/late", 1ULL << 33, 1);
	b = put_file("/b", 10000, 1);
	a = put_file("/数据", 1ULL << 30, 1);
	use(a, 100, 1);
	use(b, 0, 3);
	use(a, 10, 2);
	replay_put(&script, RECORD_FAULT,
		   (struct record_event){ .file = a, .index = 12, .pages = 1, .around_after = 1 }, "main");
	use(late, 1 << 20, 256);
	use(a, 0, 1);
	script_add(&script, put_file("/never-used", 4096, 1), 0, 1, "main");
	use(put_file("/not-utf8-\xff", 4096, 1), 0, 1);
	use(put_file("/made-by-the-run", 0, 1), 0, 1);
	script_close(&script);

	/* 65036 is makedev(254, 12).  The last read is needed after 256 KiB of others. */
	assert_string_equal(pack(), "/数据 65036 40960 16384\n"
				    "/数据 65036 409600 4096\n"
				    "/b 65036 0 10000\n"
				    "/late 65036 4294967296 524288\n"
				    "/late 65036 4295491584 524288\n"
				    "/数据 65036 0 4096\n");
	assert_has(cli_run(0, "report -o a.pack").err, "/not-utf8-\\xff is left out");
}

TEST(recordings_are_merged_and_bounded)
{
	script_open(&script, "a", SCRIPT_SEEN_ALL);
	use(put_real_file("one"), 0, 10);
	script_close(&script);
	script_open(&script, "b", SCRIPT_SEEN_ALL);
	use(put_real_file("one"), 5, 10);
	use(put_real_file("two"), 0, 1);
	script_close(&script);

	assert_has(cli_run(0, "prefetch a").err, "asked for 40.0 KiB in 1 file\n");
	assert_has(cli_run(0, "prefetch a b").err, "asked for 64.0 KiB in 2 files\n");
	assert_has(cli_run(0, "prefetch a b --max 21k").err, "asked for 20.0 KiB in 1 file\n");
	assert_has(cli_run(0, "prefetch --max 20K a b").err, "--max left out 44.0 KiB");
	assert_has(cli_run(1, "prefetch missing a").err, "asked for 40.0 KiB");
}

TEST(a_gap_of_two_pages_is_read_and_one_of_three_is_not)
{
	u32 file;

	script_open(&script, "pagetrail.data", SCRIPT_SEEN_ALL);
	file = put_file("/a", MIB, 1);
	replay_put(&script, RECORD_ADD,
		   (struct record_event){ .file = file, .cause = CAUSE_READAHEAD, .pages = 16 }, "main");
	for (u64 index = 0, step = 3; step <= 5; index += step++)
		script_fault(&script, file, index, 0, "main");
	script_close(&script);
	assert_string_equal(pack(), "/a 65036 0 16384\n/a 65036 28672 4096\n");
}

TEST(a_plan_stands_for_its_recordings)
{
	script_open(&script, "a", SCRIPT_SEEN_ALL);
	use(put_real_file("one"), 0, 10);
	use(put_real_file("two"), 0, 1);
	script_close(&script);
	script_open(&script, "b", SCRIPT_SEEN_ALL);
	use(put_real_file("one"), 5, 10);
	script_close(&script);

	assert_has(cli_run(0, "prefetch -o plan a").err, "planned 44.0 KiB in 2 files\n");
	assert_has(cli_run(0, "prefetch --all -o all a").err, "planned 76.0 KiB in 2 files\n");
	assert_has(cli_run(0, "prefetch --max 8K -o few a").err, "planned 8.0 KiB in 1 file\n");
	cli_refuses(2, "prefetch -o ./a a", "would replace ./a");
	cli_refuses(2, "prefetch -o plan a -- true", "only writes a plan");
	cli_refuses(1, "prefetch -o plan b missing", "missing");
	assert_int_equal(unlink("a"), 0);

	assert_has(cli_run(0, "prefetch plan").err, "asked for 44.0 KiB in 2 files\n");
	assert_has(cli_run(0, "prefetch all").err, "asked for 76.0 KiB in 2 files\n");
	assert_has(cli_run(0, "prefetch b plan").err, "asked for 64.0 KiB in 2 files\n");
	assert_has(cli_run(0, "prefetch plan --max 40K").err, "asked for 40.0 KiB in 1 file\n");
	assert_int_equal(truncate("two", MIB), 0);
	assert_has(cli_run(0, "prefetch plan").err, "/two: it has changed");
}

TEST(a_cut_plan_is_refused_and_the_command_runs)
{
	struct stat status;

	script_open(&script, "a", SCRIPT_SEEN_ALL);
	use(put_real_file("one"), 0, 10);
	script_close(&script);
	cli_run(0, "prefetch -o plan a");
	assert_false(stat("plan", &status) || truncate("plan", status.st_size - 1));
	cli_refuses(1, "prefetch plan", "plan is damaged");
	assert_has(cli_run(7, "prefetch plan -- sh -c 'exit 7'").err, "plan is damaged");
}

TEST(more_files_than_can_be_pending_are_all_read)
{
	script_open(&script, "a", SCRIPT_SEEN_ALL);
	for (int i = 0; i < 200; i++) {
		AUTO_FREE char *name = xasprintf("f%d", i);

		use(put_real_file(name), 0, 1);
	}
	script_close(&script);
	assert_int_equal(unlink("f199"), 0);
	assert_has(cli_run(0, "prefetch a").err, "asked for 796.0 KiB in 199 files\n");
	/* The pipe stays open until the process beside the command has got to the last file. */
	assert_has(cli_run(0, "prefetch a -- true 2>&1 | cat").out, "files skipped: 1, such as ");
}

TEST(only_the_recorded_regular_files_are_read)
{
	static const char *const names[] = { "touched", "grown", "gone", "fifo", "same" };
	const struct timespec long_ago[2] = { { .tv_sec = 1 }, { .tv_sec = 1 } };
	const char *said;

	script_open(&script, "a", SCRIPT_SEEN_ALL);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		use(put_real_file(names[i]), 0, 1);
	script_close(&script);
	assert_false(utimensat(AT_FDCWD, "touched", long_ago, 0) || truncate("grown", MIB) ||
		     unlink("gone") || unlink("fifo") || mkfifo("fifo", 0600));

	said = cli_run(0, "prefetch a").err;
	assert_has(said, "files skipped: 4, such as ");
	assert_has(said, "/touched: it has changed since it was recorded");
	assert_has(said, "asked for 4.0 KiB in 1 file\n");
}

TEST(the_command_always_runs_and_has_the_status)
{
	script_open(&script, "a", SCRIPT_SEEN_ALL);
	use(put_real_file("one"), 0, 1);
	script_close(&script);

	assert_string_equal(cli_run(7, "prefetch a -- sh -c 'echo --max; exit 7'").out, "--max\n");
	assert_string_equal(cli_run(0, "prefetch --before a -- true").err, "");
	assert_has(cli_run(7, "prefetch missing -- sh -c 'exit 7'").err, "missing");
	cli_refuses(127, "prefetch a -- ./absent", "cannot run ./absent");
	cli_refuses(2, "prefetch -- true", "needs a recording");
	cli_refuses(2, "prefetch a --", "a COMMAND must follow");
	cli_refuses(2, "prefetch a --max much", "is not a size");
}

TEST(a_recording_with_no_use_is_refused)
{
	script_open(&script, "a", SCRIPT_SEEN_ALL);
	script_close(&script);
	cli_refuses(1, "prefetch a", "record with --cold");
	cli_refuses(1, "report a -o a.pack", "record with --cold");
	script_open(&script, "a", SEEN_FAULTS);
	script_close(&script);
	cli_refuses(1, "prefetch a", "used is unavailable in a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(the_pack_has_what_was_used_in_the_order_of_need_and_storage),
		CLI_TEST(recordings_are_merged_and_bounded),
		CLI_TEST(a_gap_of_two_pages_is_read_and_one_of_three_is_not),
		CLI_TEST(a_plan_stands_for_its_recordings),
		CLI_TEST(a_cut_plan_is_refused_and_the_command_runs),
		CLI_TEST(more_files_than_can_be_pending_are_all_read),
		CLI_TEST(only_the_recorded_regular_files_are_read),
		CLI_TEST(the_command_always_runs_and_has_the_status),
		CLI_TEST(a_recording_with_no_use_is_refused),
	};

	pack_reader = realpath("tests/unit/read-pack.py", NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
