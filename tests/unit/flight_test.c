// SPDX-License-Identifier: GPL-2.0
/* "recover" on regions that are built here byte by byte, so that the layout cannot drift. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "cli.h"
#include "source/flight/snapshot.h"

#define SLOT		8192
#define PAGE		16384
#define START_NS	(5 * NSEC_PER_SEC)
/* No machine has this device, so its paths cannot be joined. */
#define MAJOR		4000
#define DATABASE	"[4000:1]/data/app.db"

/* Where the sample has what. */
#define AT_CHECKSUM	8
#define AT_SIZE		12
#define AT_VERSION	24
#define AT_PAGE_SIZE	60
#define AT_NR_EVENTS	76
#define AT_NR_FILES	80
#define AT_EVENTS	688
#define AT_FILES	(AT_EVENTS + 3 * 72)

static u8 region[2 * SLOT];

static void put_text(struct buffer *out, const char *text, size_t size)
{
	buffer_append(out, text, strlen(text));
	for (size_t i = strlen(text); i < size; i++)
		buffer_uint(out, 0, 1);
}

static void put_numbers(struct buffer *out, size_t size, const u64 *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_uint(out, numbers[i], size);
}

#define PUT(out, size, ...) \
	put_numbers(out, size, (u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((u64[]){ __VA_ARGS__ })))

static void put_file(struct buffer *out, u32 kind, u64 inode, u64 loaded, u64 evicted)
{
	PUT(out, 4, kind, 0, kind ? MAJOR : 0, !!kind);
	PUT(out, 8, inode, 0, 0, 1 << 30, 0);
	PUT(out, 8, loaded, evicted, loaded - evicted, 2, 3, 1000);
}

static void put_row(struct buffer *out, u32 id, u32 kind, const char *path, u64 loaded, u64 evicted)
{
	size_t path_size = (strlen(path) + 8) / 8 * 8;

	PUT(out, 4, id, path_size);
	put_file(out, kind, 100 + id, loaded, evicted);
	put_text(out, path, path_size);
}

static void put_event(struct buffer *out, u32 type, u32 tid, const char *comm, u32 file, u32 pages)
{
	PUT(out, 2, type, 0);
	PUT(out, 4, 56);
	PUT(out, 8, START_NS + NSEC_PER_SEC);
	PUT(out, 4, tid, tid);
	PUT(out, 8, 0);
	PUT(out, 4, file, pages);
	PUT(out, 8, 0, 0);
	put_text(out, comm, 16);
}

static void store(u8 *at, u32 value)
{
	for (int i = 0; i < 4; i++)
		at[i] = value >> (8 * i);
}

static void seal(u8 *slot, u32 size)
{
	store(slot + AT_SIZE, size);
	store(slot + AT_CHECKSUM, crc32(0, slot + AT_SIZE, size - AT_SIZE));
}

/* Its database has 100 pages for each step of @sequence.  Returns its size. */
static u32 write_sample(u8 *slot, u64 sequence)
{
	CLEANUP(buffer_free) struct buffer out = {};

	put_text(&out, "PTFLIGHT", 16);
	PUT(&out, 8, sequence);
	PUT(&out, 4, 1, 0);
	PUT(&out, 8, START_NS + 3 * NSEC_PER_SEC, 1700000003 * NSEC_PER_SEC, START_NS);
	PUT(&out, 4, 0x7f, PAGE, 42, 0, 0, 3, 2, 5);
	/* The status: 77 other faults, and 999 records that the session's rings lost. */
	PUT(&out, 8, 0, 0, 77, 0, 999, 0, 0, 0, 0, 0, 0, 0);
	put_file(&out, PAGETRAIL_KIND_OTHER, 0, 9, 1);
	put_text(&out, "armv7l", 72);
	put_text(&out, "4.9.84", 72);
	put_text(&out, "player", 256);

	put_event(&out, PAGETRAIL_RECORD_ADD, 42, "player", 3, 8);
	put_event(&out, PAGETRAIL_RECORD_ADD, 43, "decoder", 4, 2);
	put_event(&out, PAGETRAIL_RECORD_DELETE, 7, "sweeper", 3, 5);
	put_row(&out, 3, PAGETRAIL_KIND_REGULAR, "/data/app.db", 100 * sequence, 30);
	put_row(&out, 8, PAGETRAIL_KIND_BLOCK_DEVICE, "", 4, 0);

	memcpy(slot, out.data, out.size);
	seal(slot, out.size);
	return out.size;
}

/* The first slot gets the newer.  Returns their size. */
static u32 write_both(void)
{
	memset(region, 0, sizeof(region));
	write_sample(region + SLOT, 1);
	return write_sample(region, 2);
}

static void fill_with_noise(u8 *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		data[i] = random();
}

static void save_image(size_t size)
{
	int fd = open("image", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	assert_int_equal(write_all(fd, region, size), 0);
	close(fd);
}

static json_t *recover(const char *words, const char *report_options)
{
	save_image(sizeof(region));
	assert_has(cli_run(0, "recover -i image").err, words);
	return cli_run(0, "report --format json %s", report_options).json;
}

static s64 file_figure(const json_t *report, const char *path, const char *field)
{
	return figure(row_named(report, "files", "path", path), field);
}

static void assert_parsed(u64 sequence, bool other_is_damaged)
{
	CLEANUP(snapshot_free) struct snapshot snapshot;

	assert_int_equal(snapshot_parse(&snapshot, (struct bytes){ region, sizeof(region) }, "it"), 0);
	assert_int_equal(snapshot.files.items[0].file.loaded_pages, 100 * sequence);
	assert_int_equal(snapshot.other_is_damaged, other_is_damaged);
}

static void assert_refused(size_t size, const char *words)
{
	save_image(size);
	cli_refuses(1, "recover -i image", words);
	assert_int_equal(cli_count_files(), 1);
}

TEST(a_whole_snapshot_becomes_a_recording)
{
	json_t *report;

	write_both();
	report = recover("files that did not fit: 5", "--by thread");
	assert_int_equal(file_figure(report, DATABASE, "loaded_bytes"), 200 * PAGE);
	assert_int_equal(file_figure(report, DATABASE, "resident_bytes"), 170 * PAGE);
	assert_int_equal(file_figure(report, "[other files]", "loaded_bytes"), 9 * PAGE);
	assert_int_equal(file_figure(report, "[block device 4000:1]", "loaded_bytes"), 4 * PAGE);
	assert_int_equal(figure(report, "totals.loaded_bytes"), 213 * PAGE);
	assert_int_equal(figure(report, "totals.evicted_bytes"), 31 * PAGE);
	assert_int_equal(figure(report, "totals.major_faults"), 6);
	assert_int_equal(figure(report, "totals.other_faults"), 77);
	assert_json(member(report, "totals.unused_bytes"), "null");
	assert_json(member(report, "lost.by_cause"), "{'recovered': 1}");

	assert_json(member(report, "recording.command"), "'player'");
	assert_json(member(report, "recording.kernel"), "'4.9.84'");
	assert_int_equal(figure(report, "recording.duration_ns"), 3 * NSEC_PER_SEC);
	assert_int_equal(figure(report, "recording.start_unix_ms"), 1700000000000);

	assert_int_equal(figure(row_named(report, "threads", "name", "player"), "loaded_bytes"), 8 * PAGE);
	assert_int_equal(figure(row_named(report, "threads", "name", "decoder"), "loaded_bytes"), 2 * PAGE);
	assert_int_equal(figure(row_named(report, "evictions", "task", "sweeper"), "bytes"), 5 * PAGE);
}

TEST(the_newer_wins_in_either_slot)
{
	write_both();
	assert_parsed(2, false);
	write_sample(region + SLOT, 3);
	assert_parsed(3, false);
	memset(region, 0, SLOT);
	assert_parsed(3, false);
}

TEST(a_write_torn_at_any_byte_yields_the_other_snapshot)
{
	u8 next[SLOT] = {};
	u32 size = write_sample(next, 3);

	for (u32 written = AT_CHECKSUM + 1; written <= size; written++) {
		bool whole;

		write_both();
		memcpy(region + SLOT, next, written);
		whole = !memcmp(region + SLOT, next, size);
		assert_parsed(whole ? 3 : 2, !whole);
	}
}

TEST(any_flipped_bit_is_noticed)
{
	u32 size = write_both();

	for (u32 bit = 0; bit < size * 8; bit++) {
		region[bit / 8] ^= 1 << bit % 8;
		assert_parsed(1, true);
		region[bit / 8] ^= 1 << bit % 8;
	}
}

TEST(damage_is_told_by_recover_and_by_the_report)
{
	json_t *report;

	write_both();
	fill_with_noise(region, SLOT);
	report = recover("torn or damaged", "");
	assert_int_equal(file_figure(report, DATABASE, "loaded_bytes"), 100 * PAGE);
	assert_int_equal(figure(report, "lost.by_cause.torn"), 1);
}

TEST(a_right_checksum_does_not_excuse_nonsense)
{
	static const u32 changes[][2] = {
		{ AT_PAGE_SIZE, 0 }, { AT_PAGE_SIZE, 5000 },
		{ AT_NR_EVENTS, UINT32_MAX }, { AT_NR_FILES, UINT32_MAX }, { AT_NR_FILES, 1 },
		{ AT_EVENTS, PAGETRAIL_RECORD_USER_STACK }, { AT_EVENTS + 4, 4096 },
		{ AT_FILES, 0 }, { AT_FILES, 8 }, { AT_FILES, UINT32_MAX },
		{ AT_FILES + 4, 0 }, { AT_FILES + 4, 8 }, { AT_FILES + 4, UINT32_MAX },
	};
	u32 size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		size = write_both();
		store(region + changes[i][0], changes[i][1]);
		seal(region, size);
		assert_parsed(1, true);
	}
	while (--size >= AT_SIZE + 4) {
		write_both();
		seal(region, size);
		assert_parsed(1, true);
	}
}

TEST(with_nothing_whole_it_says_what_is_there)
{
	u32 size;

	memset(region, 0, sizeof(region));
	assert_refused(sizeof(region), "is empty");
	fill_with_noise(region, sizeof(region));
	assert_refused(sizeof(region), "only noise");

	size = write_both();
	region[size - 1] = region[SLOT + size - 1] = 1;
	assert_refused(sizeof(region), "no whole snapshot");

	write_both();
	store(region + AT_VERSION, 2);
	seal(region, size);
	assert_refused(sizeof(region), "version 2");
}

TEST(a_cut_image_yields_what_is_whole)
{
	u32 size = write_both();

	assert_refused(0, "size of a region");
	assert_refused(7, "only noise");
	assert_refused(size - 1, "no whole snapshot");
	save_image(SLOT + size - 1);
	assert_has(cli_run(0, "recover -i image").err, "torn or damaged");
	assert_int_equal(file_figure(cli_run(0, "report --format json").json, DATABASE, "loaded_bytes"),
			 200 * PAGE);
}

TEST(bad_arguments_get_one_line)
{
	write_both();
	save_image(sizeof(region));
	cli_refuses(1, "recover -i missing", "missing");
	cli_refuses(1, "recover -i /dev/null", "not a regular file");
	cli_refuses(1, "recover -i image -o image", "would replace");
	cli_refuses(1, "recover -i image -o no/folder", "cannot write");
	cli_refuses(2, "recover --discard -o file", "--discard");
	cli_refuses(2, "recover image", "only options");
	assert_int_equal(truncate("image", 1 << 30), 0);
	cli_refuses(1, "recover -i image", "larger than a region");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(a_whole_snapshot_becomes_a_recording),
		cmocka_unit_test(the_newer_wins_in_either_slot),
		cmocka_unit_test(a_write_torn_at_any_byte_yields_the_other_snapshot),
		cmocka_unit_test(any_flipped_bit_is_noticed),
		CLI_TEST(damage_is_told_by_recover_and_by_the_report),
		cmocka_unit_test(a_right_checksum_does_not_excuse_nonsense),
		CLI_TEST(with_nothing_whole_it_says_what_is_there),
		CLI_TEST(a_cut_image_yields_what_is_whole),
		CLI_TEST(bad_arguments_get_one_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
