// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/index.h"
#include "base/text.h"
#include "base/units.h"
#include "cli.h"

TEST(sizes_are_read_as_people_type_them)
{
	static const char *const same[] = {
		"67108864", "65536K", "64M", "64m", "64MB", "64MiB", "64 mib", "0.0625G",
	};
	static const char *const wrong[] = {
		"", "M", "-1", "1e3", "0x10", "64X", "1.2.3", "64M ", "1,024", "9999999999T",
	};
	u64 bytes;

	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		assert_int_equal(parse_size("--size", same[i], &bytes), 0);
		assert_int_equal(bytes, 64 << 20);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(parse_size("--size", wrong[i], &bytes), -1);
}

TEST(times_and_counts_are_too)
{
	static const char *const same[] = { "120", "120s", "2m", "2min", "120000ms" };
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		assert_int_equal(parse_duration("-t", same[i], &value), 0);
		assert_int_equal(value, 120000000000);
	}
	assert_int_equal(parse_duration("-t", "0.3", &value), 0);
	assert_int_equal(value, 300000000);
	assert_int_equal(parse_duration("-t", "0", &value), -1);
	assert_int_equal(parse_duration("-t", "10 days", &value), -1);
	assert_int_equal(parse_count("-p", "12x", 99, &value), -1);
	assert_int_equal(parse_count("-p", "100", 99, &value), -1);
	assert_int_equal(parse_count("-p", "", 99, &value), -1);
}

TEST(figures_are_rounded_for_reading)
{
	assert_string_equal(format_size(1023).text, "1023 B");
	assert_string_equal(format_size(1536).text, "1.5 KiB");
	assert_string_equal(format_size((1 << 20) - 1).text, "1.0 MiB");
	assert_string_equal(format_size(UINT64_MAX).text, "16.0 EiB");
	assert_string_equal(format_count(1234567).text, "1,234,567");
	assert_string_equal(format_duration(12500000).text, "12.5 ms");
}

TEST(text_cannot_command_a_terminal)
{
	FILE *out = fopen("out", "we");

	text_print(out, "数据\033[2J\n\xc2\x9b\xff\xc0\xaf\xed\xa0\x80.db");
	fclose(out);
	assert_string_equal(cli_file("out"),
			    "数据\\x1b[2J\\x0a\\xc2\\x9b\\xff\\xc0\\xaf\\xed\\xa0\\x80.db");
}

TEST(an_index_numbers_keys_in_order_and_keeps_them_in_place)
{
	struct index index = {};
	const char *first = index_intern(&index, "first");
	bool added;

	for (u32 key = 1; key < 50000; key++) {
		assert_int_equal(index_add(&index, &key, sizeof(key), &added), key);
		assert_true(added);
	}
	for (u32 key = 1; key < 50000; key++)
		assert_int_equal(index_find(&index, &key, sizeof(key)), key);
	assert_int_equal(index_find(&index, "absent", 6), NO_ID);
	assert_ptr_equal(index_intern(&index, "first"), first);
	index_free(&index);
}

TEST(a_cursor_stops_at_the_end)
{
	struct cursor in = cursor_over("\xe5\x8e\x26\x34\x12no end", 11);

	assert_int_equal(cursor_uleb128(&in), 624485);
	assert_int_equal(cursor_uint(&in, 2), 0x1234);
	assert_string_equal(cursor_string(&in), "");
	assert_true(in.failed);
	assert_int_equal(in.position, 5);
	assert_int_equal(cursor_uint(&in, 1), 0);
}

static void write_new(const char *path, const char *text, bool commit)
{
	struct new_file file;

	assert_int_equal(new_file_open(&file, path, 0600), 0);
	assert_int_equal(write_all(file.fd, text, strlen(text)), 0);
	if (commit)
		assert_int_equal(new_file_commit(&file), 0);
	new_file_close(&file);
}

TEST(a_new_file_appears_whole_and_follows_no_link)
{
	write_new("victim", "earlier", true);
	write_new("victim", "abandoned", false);
	assert_int_equal(cli_count_files(), 1);

	assert_int_equal(symlink("victim", "link"), 0);
	write_new("link", "later", true);
	assert_string_equal(cli_file("victim"), "earlier");
	assert_string_equal(cli_file("link"), "later");
}

TEST(a_fifo_is_refused_without_blocking)
{
	struct stat status;

	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_int_equal(open_regular("fifo", &status), -1);
	assert_int_equal(new_file_check("fifo"), -1);
}

TEST(macros_evaluate_a_number_once)
{
	struct cursor in = cursor_over("\1\2\3\4\5\6\7\10\11", 9);
	VECTOR(int) numbers = {};

	assert_int_equal(min(cursor_uint(&in, 1), 9), 1);
	assert_int_equal(max(0, min(9, cursor_uint(&in, 1))), 2);
	assert_int_equal(compare(cursor_uint(&in, 1), 3), 0);
	assert_int_equal(DIV_ROUND_UP(9, cursor_uint(&in, 1)), 3);
	*vector_at(&numbers, cursor_uint(&in, 1)) = 1;
	assert_int_equal(numbers.count, 6);
	assert_int_equal(in.position, 5);
	vector_free(&numbers);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(sizes_are_read_as_people_type_them),
		CLI_TEST(times_and_counts_are_too),
		CLI_TEST(figures_are_rounded_for_reading),
		CLI_TEST(text_cannot_command_a_terminal),
		CLI_TEST(an_index_numbers_keys_in_order_and_keeps_them_in_place),
		CLI_TEST(a_cursor_stops_at_the_end),
		CLI_TEST(macros_evaluate_a_number_once),
		CLI_TEST(a_new_file_appears_whole_and_follows_no_link),
		CLI_TEST(a_fifo_is_refused_without_blocking),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
