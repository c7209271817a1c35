// SPDX-License-Identifier: GPL-2.0
/* What top and stream make of things that the module counted for no file. */
#include <string.h>

#include "base/memory.h"
#include "cli.h"
#include "live/lines.h"
#include "live/view.h"
#include "system/string_stream.h"

/* Expects each row's columns, from loaded to read-wait, as '~' for a marked one and '.' for another. */
static void assert_marks(struct pagetrail_status status, const char *loaded, const char *cached)
{
	struct table_row rows[] = {
		{ "/loaded", .figures = { [COLUMN_LOADED] = 4096, [COLUMN_RESIDENT] = 4096 } },
		{ "/cached", .figures = { [COLUMN_FAULTS] = 1 } },
	};
	const struct table table = { .rows = { .items = rows, .count = 2 }, .status = status };
	const char *expected[] = { loaded, loaded, cached };
	struct view view = { .features = ~0U, .nr_rows = 2 };
	struct string_stream stream;
	AUTO_FREE char *text = NULL;
	const char *line;

	view_print(string_open(&stream), &view, &table);
	text = string_close(&stream);
	line = text;
	for (size_t row = 0; row < ARRAY_SIZE(expected); row++) {
		char marks[COLUMN_INITIAL + 1] = {};

		line = strchr(line, '\n') + 1;
		for (size_t column = 0; column < COLUMN_INITIAL; column++)
			marks[column] = memchr(line + 11 * column, '~', 11) ? '~' : '.';
		assert_string_equal(marks, expected[row]);
	}
}

TEST(top_marks_only_what_may_be_wrong)
{
	assert_marks((struct pagetrail_status){ .lost_records = 9 }, "...........", "...........");
	assert_marks((struct pagetrail_status){ .untracked_pages = 1 }, "..~~~......", "...........");
	assert_marks((struct pagetrail_status){ .unresolved_faults = 1 }, "......~~~~.", "......~~~~.");
	assert_marks((struct pagetrail_status){ .late_cpus = 1 }, "......~~~~.", "......~~~~.");
	assert_marks((struct pagetrail_status){ .untracked_processes = 1 }, "~~~~~.~~~~~", "~~~~~.~~~~~");
}

TEST(stream_says_which_lines_may_be_missing)
{
	const struct gaps gaps =
		gaps_find(&(struct pagetrail_status){ .untracked_pages = 1500, .late_cpus = 1 });
	AUTO_FREE char *words = gaps_describe(&gaps), *text = NULL;
	struct string_stream stream;

	lines_print_gaps(string_open(&stream), &gaps);
	text = string_close(&stream);
	assert_string_equal(text,
			    "{\"event\": \"unseen\", \"cause\": \"pool_full\", \"count\": 1500, \"missing\": [\"delete\"]}\n"
			    "{\"event\": \"unseen\", \"cause\": \"cpu_online\", \"count\": 1, \"missing\": [\"fault\"]}\n");
	assert_string_equal(words, "pages whose eviction is not seen: 1,500; CPUs that came online: 1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(top_marks_only_what_may_be_wrong),
		cmocka_unit_test(stream_says_which_lines_may_be_missing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
