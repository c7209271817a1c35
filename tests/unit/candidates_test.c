// SPDX-License-Identifier: GPL-2.0
/* Finishing the spool of a session that waited for a name. */
#include "cli.h"
#include "raw.h"

#define WINNER		7
#define LOSER		8
#define START_NS	(5 * NSEC_PER_SEC)

static struct raw raw;

static void put_add(u64 time_ns, u32 pid, u32 candidate, u32 file, u32 pages)
{
	raw_put(&raw, (struct record){ .type = RECORD_THREAD, .time_ns = time_ns, .thread = {
		.pid = pid, .tid = pid, .name = pid == WINNER ? "winner" : "loser",
	} });
	raw_put(&raw, (struct record){ .type = RECORD_ADD, .time_ns = time_ns, .event = {
		.pid = pid, .tid = pid, .file = file, .pages = pages,
		.flags = EVENT_IN_EXEC | candidate << EVENT_CANDIDATE_SHIFT,
	} });
}

/* Candidate 1 is first another process, and then the one that takes the name. */
static void write_spool(enum found found)
{
	raw_open(&raw, &(struct record_info){
		.seen = SEEN_PAGE_CACHE, .wall_ns = 1000 * NSEC_PER_SEC, .command = "name",
	});
	raw_put(&raw, (struct record){ .type = RECORD_FILE, .file = { .id = 1, .path = "/other" } });
	raw_put(&raw, (struct record){ .type = RECORD_FILE, .file = { .id = 2, .path = "/own" } });
	put_add(START_NS - 1, LOSER, 1, 1, 100);
	put_add(START_NS, WINNER, 1, 2, 1);
	put_add(START_NS + 1, LOSER, 2, 1, 200);
	put_add(START_NS + 2, WINNER, 1, 2, 2);
	if (found)
		raw_put(&raw, (struct record){ .type = RECORD_TARGET, .time_ns = START_NS + 9, .target = {
			WINNER, 1, found, START_NS, "name --flag",
		} });
	raw_put(&raw, (struct record){
		.type = RECORD_END, .time_ns = START_NS + 10, .end.reason = END_TIME_LIMIT,
	});
}

static json_t *finish(void)
{
	json_t *json;

	assert_int_equal(raw_finish(&raw, NULL), 0);
	json = cli_run(0, "report %s --format json --by thread", raw.output).json;
	raw_close(&raw);
	return json;
}

static void expect_only_the_winner(void)
{
	json_t *json = finish();

	assert_int_equal(figure(json, "totals.loaded_bytes"), 3 * 4096);
	assert_int_equal(figure(row_named(json, "threads", "name", "winner"), "loaded_bytes"), 3 * 4096);
	assert_int_equal(figure(json, "recording.pid"), WINNER);
	assert_int_equal(figure(json, "recording.start_unix_ms"), 1005000);
	assert_int_equal(figure(json, "recording.duration_ns"), 10);
	assert_json(member(json, "recording.command"), "'name --flag'");
	assert_json(member(json, "recording.found"), "'at exec'");
	assert_json(member(json, "warnings"), "[]");
}

TEST(only_the_winners_number_from_its_start)
{
	write_spool(FOUND_AT_EXEC);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_int_equal(raw.counts[RECORD_FILE], 1);
	assert_int_equal(raw.counts[RECORD_THREAD], 2);
	expect_only_the_winner();
}

TEST(likewise_when_it_is_unwound_later)
{
	write_spool(FOUND_AT_EXEC);
	assert_int_equal(raw_finish(&raw, &(struct finish_options){ .no_unwind = true }), 0);
	assert_int_equal(raw.counts[RECORD_ADD], 2);
	raw_advance(&raw);
	expect_only_the_winner();
}

TEST(with_no_winner_nothing_stays)
{
	write_spool(FOUND_NOT);
	assert_int_equal(raw_finish(&raw, NULL), 0);
	assert_int_equal(raw.counts[RECORD_FILE] + raw.counts[RECORD_THREAD], 0);
	assert_int_equal(figure(finish(), "totals.loaded_bytes"), 0);
}

TEST(found_late_is_inexact)
{
	write_spool(FOUND_LATE);
	assert_has(json_string_value(member(finish(), "inexact.loaded_bytes")), "found late");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(only_the_winners_number_from_its_start),
		CLI_TEST(likewise_when_it_is_unwound_later),
		CLI_TEST(with_no_winner_nothing_stays),
		CLI_TEST(found_late_is_inexact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
