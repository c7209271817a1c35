// SPDX-License-Identifier: GPL-2.0
/* Used, unused and already cached, for orders of events that a guest gives only by chance. */
#include "replay.h"

static struct script script;

static void begin(u32 seen)
{
	replay_begin(&script, seen);
	script_file(&script, "/data/app.db", 1);
}

static void put(enum record_type type, enum cause cause, u64 index, u32 pages, const char *frames)
{
	replay_put(&script, type,
		   (struct record_event){ .cause = cause, .index = index, .pages = pages }, frames);
}

static void prefetch(u64 index, u32 pages)
{
	put(RECORD_ADD, CAUSE_ADVICE, index, pages, "main|prefetch");
}

static void fault(u64 index, u32 before, u32 after)
{
	replay_put(&script, RECORD_FAULT, (struct record_event){
		.index = index, .pages = 1, .around_before = before, .around_after = after,
	}, "main|touch");
}

static const struct model *expect(u64 used, u64 maybe_used, u64 unused, u64 already_cached)
{
	const struct model *model = replay_end(&script);

	assert_int_equal(replay_pages(model, FIELD_USED, NULL), used);
	assert_int_equal(replay_pages(model, FIELD_MAYBE_USED, NULL), maybe_used);
	assert_int_equal(replay_pages(model, FIELD_UNUSED, NULL), unused);
	assert_int_equal(replay_pages(model, FIELD_LOADED, NULL), used + maybe_used + unused);
	assert_int_equal(replay_pages(model, FIELD_ALREADY_CACHED, NULL), already_cached);
	return model;
}

TEST(use_is_charged_to_the_load)
{
	begin(SEEN_ACCESSES);
	prefetch(0, 32);
	fault(20, 4, 11);
	put(RECORD_ACCESS, CAUSE_READ, 2, 3, "main|read");
	assert_int_equal(replay_pages(expect(4, 15, 13, 0), FIELD_USED, "prefetch"), 4);
}

/* A fault at page 8 maps the first 16.  Page 3 has its access flag, and page 5 may have been pinned. */
static void map_and_touch(u32 pages, u32 order, bool complete)
{
	begin(SEEN_ACCESSES);
	replay_put(&script, RECORD_ADD,
		   (struct record_event){ .cause = CAUSE_READAHEAD, .pages = pages, .order = order }, "main");
	fault(8, 8, 7);
	replay_put(&script, RECORD_TOUCHED, (struct record_event){ .pages = 9, .value = 1 << 8 | 1 << 3 }, NULL);
	replay_put(&script, RECORD_TOUCHED,
		   (struct record_event){ .flags = EVENT_POPULATED, .pages = 6, .value = 1 << 5 }, NULL);
	script.totals.touches_complete = complete;
}

TEST(access_flags_prove_waste_only_if_all_were_read)
{
	map_and_touch(32, 0, true);
	expect(2, 1, 29, 0);
	map_and_touch(32, 0, false);
	expect(2, 14, 16, 0);
}

TEST(access_flags_prove_nothing_of_a_huge_folio)
{
	map_and_touch(512, 9, true);
	expect(2, 510, 0, 0);
}

TEST(a_fault_may_map_its_whole_folio)
{
	begin(SEEN_ACCESSES);
	replay_put(&script, RECORD_ADD,
		   (struct record_event){ .cause = CAUSE_READAHEAD, .pages = 32, .order = 3 }, "main");
	fault(10, 0, 0);
	expect(1, 7, 24, 0);
}

TEST(each_load_of_a_page_is_judged_alone)
{
	begin(SEEN_ACCESSES);
	prefetch(0, 4);
	fault(0, 0, 1);
	put(RECORD_DELETE, CAUSE_KSWAPD, 0, 4, NULL);
	prefetch(0, 6);
	assert_int_equal(replay_pages(expect(1, 1, 8, 0), FIELD_RELOADED, NULL), 4);
}

TEST(a_read_uses_what_it_loads_and_finds_the_rest)
{
	begin(SEEN_ACCESSES);
	put(RECORD_ACCESS, CAUSE_READ, 0, 8, "main|read");
	put(RECORD_ADD, CAUSE_READ, 3, 5, "main|read");
	put(RECORD_ADD, CAUSE_READAHEAD, 8, 16, "main|read");
	put(RECORD_ACCESS, CAUSE_READ, 0, 2, "main|again");
	assert_int_equal(replay_pages(expect(5, 0, 16, 3), FIELD_ALREADY_CACHED, "read"), 3);
}

/* Each round of sendfile() asks for all that is left, and takes a pipe's worth. */
TEST(what_a_short_read_did_not_reach_was_not_found)
{
	begin(SEEN_ACCESSES);
	for (u32 done = 0; done < 64; done += 16) {
		put(RECORD_ACCESS, CAUSE_READ, done, 64 - done, "main|sendfile");
		if (done != 16)
			put(RECORD_ADD, CAUSE_READ, done, 16, "main|sendfile");
	}
	expect(48, 0, 0, 16);
}

TEST(a_page_that_a_read_asks_for_is_not_unused_if_another_thread_gave_up_on_it)
{
	begin(SEEN_ACCESSES);
	put(RECORD_ACCESS, CAUSE_READ, 0, 8, "main|read");
	script_thread(&script, 101, "poller");
	put(RECORD_ACCESS, CAUSE_READ, 4, 2, "poll|read_nowait");
	put(RECORD_ACCESS, CAUSE_WRITE, 100, 1, "poll|write");
	script.tid = SCRIPT_PID;
	put(RECORD_ADD, CAUSE_READ, 0, 8, "main|read");
	assert_int_equal(replay_pages(replay_end(&script), FIELD_USED, NULL), 8);
}

TEST(a_prefetch_long_after_a_read_is_not_its_use)
{
	begin(SEEN_ACCESSES);
	put(RECORD_ACCESS, CAUSE_READ, 0, 4, "main|read");
	prefetch(0, 4);
	expect(0, 0, 4, 4);
}

TEST(already_cached_counts_distinct_pages)
{
	const struct model *model;

	begin(SEEN_ACCESSES);
	fault(4, 4, 11);
	fault(4, 4, 11);
	fault(9, 9, 6);
	prefetch(15, 1);
	model = expect(0, 0, 1, 2);
	assert_int_equal(replay_pages(model, FIELD_MAYBE_ALREADY_CACHED, "touch"), 13);
}

TEST(populating_makes_its_range_maybe_used)
{
	begin(SEEN_ACCESSES);
	prefetch(0, 10);
	put(RECORD_POPULATE, CAUSE_OTHER, 6, 8, NULL);
	replay_put(&script, RECORD_ADD, (struct record_event){
		.flags = EVENT_POPULATED, .cause = CAUSE_ADVICE, .index = 10, .pages = 4,
	}, "main|mlock");
	expect(0, 8, 6, 0);
}

TEST(an_unresolved_fault_may_have_used_what_was_cached_then)
{
	begin(SEEN_ACCESSES);
	prefetch(0, 10);
	put(RECORD_DELETE, CAUSE_ADVICE, 0, 3, NULL);
	put(RECORD_UNRESOLVED, CAUSE_OTHER, 0, 0, NULL);
	prefetch(10, 2);
	expect(0, 7, 5, 0);
}

TEST(nothing_is_unused_after_a_loss_in_an_unknown_file)
{
	begin(SEEN_ACCESSES);
	prefetch(0, 10);
	fault(0, 0, 0);
	script.totals.lost_records = 1;
	expect(1, 9, 0, 0);
}

TEST(unused_is_null_without_kprobes)
{
	begin(0);
	prefetch(0, 10);
	fault(0, 0, 0);
	assert_int_equal(expect(1, 9, 0, 0)->unavailable_fields,
			 FIELD_BIT(FIELD_UNUSED) | FIELD_BIT(FIELD_READ_WAIT));
}

static void end_access(void)
{
	put(RECORD_ACCESS_END, CAUSE_OTHER, 0, 0, NULL);
}

static void begin_long_read(u32 seen)
{
	begin(SEEN_ACCESSES | seen);
	script.end.reason = END_TIME_LIMIT;
	prefetch(90, 10);
	put(RECORD_ACCESS, CAUSE_READ, 0, 100, "main|read");
	put(RECORD_ADD, CAUSE_READ, 0, 20, "main|read");
	put(RECORD_DELETE, CAUSE_KSWAPD, 0, 5, NULL);
}

TEST(a_read_that_has_not_ended_proves_nothing)
{
	begin_long_read(SEEN_ENDS);
	assert_int_equal(replay_pages(expect(0, 30, 0, 0), FIELD_MAYBE_ALREADY_CACHED, "read"), 70);
}

TEST(a_read_that_has_ended_proves_its_use)
{
	begin_long_read(SEEN_ENDS);
	end_access();
	expect(30, 0, 0, 70);
}

TEST(a_later_read_ends_the_last)
{
	begin_long_read(SEEN_ENDS);
	put(RECORD_ACCESS, CAUSE_READ, 200, 1, "main|read");
	expect(30, 0, 0, 70);
}

TEST(in_format_1_a_read_that_still_waits_has_not_ended)
{
	begin(SEEN_ACCESSES);
	script.end.reason = END_TIME_LIMIT;
	put(RECORD_ACCESS, CAUSE_READ, 0, 100, "main|read");
	put(RECORD_ADD, CAUSE_READ, 0, 20, "main|read");
	expect(0, 20, 0, 0);
}

TEST(another_threads_prefetch_after_a_read_is_not_its_use)
{
	begin(SEEN_ACCESSES | SEEN_ENDS);
	put(RECORD_ACCESS, CAUSE_READ, 0, 4, "main|read");
	end_access();
	script_thread(&script, 101, "prefetcher");
	prefetch(0, 4);
	expect(0, 0, 4, 4);
}

TEST(the_end_of_a_short_read_does_not_find_the_rest)
{
	begin(SEEN_ACCESSES | SEEN_ENDS);
	for (u32 done = 0; done < 64; done += 16) {
		put(RECORD_ACCESS, CAUSE_READ, done, 64 - done, "main|sendfile");
		if (done != 16)
			put(RECORD_ADD, CAUSE_READ, done, 16, "main|sendfile");
		end_access();
	}
	expect(48, 0, 0, 16);
}

TEST(reads_of_threads_long_gone_still_count)
{
	begin(SEEN_ACCESSES | SEEN_ENDS);
	for (u32 i = 0; i < 20000; i++) {
		script_thread(&script, 1000 + i, "worker");
		put(RECORD_ACCESS, CAUSE_READ, 2ULL * i, 2, "run|read");
		put(RECORD_ADD, CAUSE_READ, 2ULL * i, 1, "run|read");
		end_access();
	}
	assert_in_range(expect(20000, 0, 0, 20000)->threads.count, 16384, 16385);
}

/* Far more blocks of pages than are kept unpacked. */
TEST(pages_are_remembered_across_a_large_file)
{
	begin(SEEN_ACCESSES);
	for (u64 i = 0; i < 10000; i++)
		put(RECORD_ADD, CAUSE_ADVICE, i * 1000, 5, i % 2 ? "main|odd" : "main|even");
	for (u64 i = 0; i < 10000; i++)
		fault(i * 1000 + 1, 0, i % 2);
	for (u64 i = 0; i < 10000; i += 2)
		put(RECORD_DELETE, CAUSE_KSWAPD, i * 1000, 2, NULL);
	put(RECORD_UNRESOLVED, CAUSE_OTHER, 0, 0, NULL);
	assert_int_equal(replay_pages(expect(10000, 35000, 5000, 0), FIELD_EVICTED, "even"), 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(use_is_charged_to_the_load),
		CLI_TEST(access_flags_prove_waste_only_if_all_were_read),
		CLI_TEST(access_flags_prove_nothing_of_a_huge_folio),
		CLI_TEST(a_fault_may_map_its_whole_folio),
		CLI_TEST(each_load_of_a_page_is_judged_alone),
		CLI_TEST(a_read_uses_what_it_loads_and_finds_the_rest),
		CLI_TEST(what_a_short_read_did_not_reach_was_not_found),
		CLI_TEST(a_page_that_a_read_asks_for_is_not_unused_if_another_thread_gave_up_on_it),
		CLI_TEST(a_prefetch_long_after_a_read_is_not_its_use),
		CLI_TEST(already_cached_counts_distinct_pages),
		CLI_TEST(populating_makes_its_range_maybe_used),
		CLI_TEST(an_unresolved_fault_may_have_used_what_was_cached_then),
		CLI_TEST(nothing_is_unused_after_a_loss_in_an_unknown_file),
		CLI_TEST(unused_is_null_without_kprobes),
		CLI_TEST(a_read_that_has_not_ended_proves_nothing),
		CLI_TEST(a_read_that_has_ended_proves_its_use),
		CLI_TEST(a_later_read_ends_the_last),
		CLI_TEST(in_format_1_a_read_that_still_waits_has_not_ended),
		CLI_TEST(another_threads_prefetch_after_a_read_is_not_its_use),
		CLI_TEST(the_end_of_a_short_read_does_not_find_the_rest),
		CLI_TEST(reads_of_threads_long_gone_still_count),
		CLI_TEST(pages_are_remembered_across_a_large_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
