// SPDX-License-Identifier: GPL-2.0
/* Splitting the bytes of an archive by entry.  Info-ZIP makes the archives. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "cli.h"
#include "model/model.h"
#include "raw.h"

#define FOLDER		"archives"
#define APK		FOLDER "/base.apk"
#define PAGES(count)	((count) * 4096LL)
#define DAMAGED_COPIES	300

static struct raw raw;

/*
 * Headers take well under half a page, so the pages are: 0 to 9 the dex file's,
 * 10 to 29 the library's, and 30 to 33 the picture's.  The tiny one has none.
 */
static u32 begin(const char *zip_options)
{
	raw_shell("rm -rf " FOLDER "; mkdir -p " FOLDER "/lib/arm64 " FOLDER "/sysroot; cd " FOLDER
		  "; yes dex | head -c 40960 >classes.dex; echo hi >tiny"
		  "; yes code | head -c 81920 >lib/arm64/libx.so; head -c 16384 /dev/urandom >a.png"
		  "; echo comment | zip -qX -n .dex:.so:.png %s base.apk classes.dex tiny lib/arm64/libx.so a.png",
		  zip_options);
	raw_open(&raw, &(struct record_info){ .seen = SEEN_PAGE_CACHE | SEEN_FAULTS | SEEN_ACCESSES });
	return raw_file(&raw, raw_fixture(APK));
}

static void put(enum record_type type, u32 file, u64 index, u32 pages)
{
	raw_put(&raw, (struct record){ .type = type, .event = {
		.pid = RAW_PID, .tid = RAW_PID, .cause = CAUSE_READ,
		.file = file, .index = index, .pages = pages,
	} });
}

/* Pages 4 to 31 are loaded, and page 99, which is no entry's. */
static void load_some(u32 file)
{
	put(RECORD_ACCESS, file, 2, 10);
	put(RECORD_ADD, file, 4, 28);
	put(RECORD_ADD, file, 99, 1);
	put(RECORD_FAULT, file, 29, 1);
	put(RECORD_DELETE, file, 28, 3);
	put(RECORD_ACCESS, file, 33, 1);
	raw_put(&raw, (struct record){ .type = RECORD_END, .end.reason = END_TARGET_EXITED });
}

static json_t *report(const char *options)
{
	return cli_run(0, "report %s --format json %s", raw.output, options).json;
}

static json_t *archive_row(const char *options)
{
	return row_named(report(options), "files", "path", raw_fixture(APK));
}

static void expect_entry(json_t *archive, const char *name, s64 loaded, s64 used, s64 evicted,
			 s64 already_cached)
{
	json_t *entry = row_named(archive, "entries", "name", name);

	assert_int_equal(figure(entry, "loaded_bytes"), PAGES(loaded));
	assert_int_equal(figure(entry, "used_bytes"), PAGES(used));
	assert_int_equal(figure(entry, "evicted_bytes"), PAGES(evicted));
	assert_int_equal(figure(entry, "already_cached_bytes"), PAGES(already_cached));
}

static void expect_the_split(void)
{
	json_t *archive = archive_row("");

	assert_int_equal(figure(archive, "loaded_bytes"), PAGES(29));
	assert_int_equal(json_array_size(member(archive, "entries")), 3);
	expect_entry(archive, "classes.dex", 6, 6, 0, 2);
	expect_entry(archive, "lib/arm64/libx.so", 20, 3, 2, 0);
	expect_entry(archive, "a.png", 2, 0, 1, 1);
}

TEST(entries_are_detail_of_the_archives_row)
{
	static const char *const variants[] = { "", "-z", "-fz", "-fd" };

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		json_t *library;
		s64 offset;

		load_some(begin(variants[i]));
		assert_int_equal(raw_finish(&raw, NULL), 0);
		offset = strtol(raw_shell("grep -abo -m1 code " APK " | head -1"), NULL, 10);
		raw_shell("rm " APK);
		expect_the_split();
		library = row_named(archive_row(""), "entries", "name", "lib/arm64/libx.so");
		assert_int_equal(figure(library, "offset"), offset);
		assert_int_equal(figure(library, "size"), 81920);
		raw_close(&raw);
	}
}

TEST(entries_are_picked_listed_and_compared)
{
	json_t *json;

	load_some(begin(""));
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_int_equal(figure(archive_row("--file 'base.apk!/lib/*'"), "loaded_bytes"), PAGES(20));
	assert_int_equal(figure(archive_row("--file '*.dex'"), "loaded_bytes"), PAGES(6));
	assert_int_equal(figure(archive_row("--file base.apk"), "loaded_bytes"), PAGES(29));
	assert_int_equal(sum_rows(report("--file libx.so"), "evictions", "bytes"), PAGES(2));

	json = report("--by entry");
	assert_int_equal(sum_rows(json, "entries", "loaded_bytes"), PAGES(29));
	assert_int_equal(figure(row_named(json, "entries", "path", raw_fixture(APK)), "loaded_bytes"),
			 PAGES(1));
	assert_has(cli_run(0, "report %s", raw.output).out, "80.0 KiB  69.0%  lib/arm64/libx.so\n");
	assert_has(cli_run(0, "report %s --by entry --format csv", raw.output).out,
		   "base.apk!/classes.dex\",file,,false,24576,");

	assert_int_equal(rename(raw.output, "before"), 0);
	raw_close(&raw);
	put(RECORD_ADD, begin(""), 10, 5);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	json = cli_run(0, "diff before %s --format json --by entry", raw.output).json;
	assert_int_equal(figure(row_named(json, "entries", "path",
					  raw_fixture(APK "!/lib/arm64/libx.so")),
				"loaded_bytes.delta"), PAGES(-15));
	raw_close(&raw);
}

TEST(a_changed_archive_stays_whole_unless_the_sysroot_has_it)
{
	load_some(begin(""));
	raw_shell("cp " APK " " FOLDER "/sysroot; touch -d 2001-01-01 " APK);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_has(raw.messages, "not split by entry: 1, such as");
	assert_null(json_object_get(archive_row(""), "entries"));

	assert_int_equal(raw_finish(&raw, &(struct finish_options){
		.sysroot = raw_fixture(FOLDER "/sysroot"),
	}), 0);
	expect_the_split();
	raw_close(&raw);
}

TEST(entries_travel_with_a_raw_recording)
{
	load_some(begin(""));
	assert_int_equal(raw_finish(&raw, &(struct finish_options){ .no_unwind = true }), 0);
	raw_advance(&raw);
	raw_shell("rm " APK);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_string_equal(raw.messages, "");
	expect_the_split();
	raw_close(&raw);
}

TEST(a_damaged_directory_loses_no_bytes)
{
	struct buffer contents = {};
	struct stat status;
	u32 seed = 1;
	int fd;

	load_some(begin("-fz"));
	fd = open(raw_fixture(APK), O_RDWR);
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(read_rest(fd, &contents), 0);
	for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
		struct model model;
		u64 loaded = 0;

		assert_int_equal(pwrite(fd, contents.data, contents.size, 0), contents.size);
		for (int i = 0; i < 4; i++)
			assert_int_equal(pwrite(fd, &(u8){ rand_r(&seed) }, 1,
						contents.size - 1 - rand_r(&seed) % 400), 1);
		assert_int_equal(futimens(fd, (struct timespec[]){ status.st_atim, status.st_mtim }), 0);
		assert_int_equal(raw_finish(&raw, NULL), 0);
		assert_int_equal(model_load(&model, raw.output, &(struct model_options){}), 0);
		vector_for_each(cell, &model.cells)
			loaded += cell_value(cell, FIELD_LOADED);
		assert_int_equal(loaded, PAGES(29));
		model_free(&model);
	}
	close(fd);
	buffer_free(&contents);
	raw_close(&raw);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(entries_are_detail_of_the_archives_row),
		CLI_TEST(entries_are_picked_listed_and_compared),
		CLI_TEST(a_changed_archive_stays_whole_unless_the_sysroot_has_it),
		CLI_TEST(entries_travel_with_a_raw_recording),
		CLI_TEST(a_damaged_directory_loses_no_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
