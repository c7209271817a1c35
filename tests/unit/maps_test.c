// SPDX-License-Identifier: GPL-2.0
/* Where in a file and when things happened, and the limits that keep that small. */
#include "model/events.h"
#include "replay.h"

static struct script script;

/* One event a millisecond: a load of 8 pages, a fault, and an eviction of the last two. */
static const struct model *short_story(struct model_options options)
{
	replay_begin(&script, SEEN_ACCESSES);
	script_file(&script, "/data/app.db", 1);
	script_add(&script, 0, 4, 8, "main|prefetch");
	replay_put(&script, RECORD_FAULT,
		   (struct record_event){ .index = 5, .pages = 1, .around_after = 2 }, "main|touch");
	script_delete(&script, 0, 10, 2);
	return replay_end_with(&script, options);
}

TEST(exact_ranges_say_what_became_of_each_page)
{
	/* First page, pages, used, maybe used, unused, evicted. */
	static const u64 expected[][6] = {
		{ 4, 1, 0, 0, 1, 0 }, { 5, 1, 1, 0, 0, 0 }, { 6, 2, 0, 2, 0, 0 },
		{ 8, 2, 0, 0, 2, 0 }, { 10, 2, 0, 0, 2, 2 },
	};
	const struct model *model = short_story((struct model_options){ .max_ranges = EXACT_RANGES });

	assert_int_equal(model->ranges.count, ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const struct model_range *range = &model->ranges.items[i];
		const u64 bytes[] = {
			range->offset, range->size, range->used, range->maybe_used, range->unused,
			range->evicted,
		};

		for (size_t j = 0; j < ARRAY_SIZE(bytes); j++)
			assert_int_equal(bytes[j], expected[i][j] * SCRIPT_PAGE);
		assert_string_equal(replay_leaf(model, range->stack), "prefetch");
		assert_int_equal(range->load_ns, NSEC_PER_MSEC);
		assert_int_equal(range->use_ns, range->used ? 2 * NSEC_PER_MSEC : NEVER);
		assert_int_equal(range->evict_ns, range->evicted ? 3 * NSEC_PER_MSEC : NEVER);
	}
}

TEST(evictions_have_their_own_time)
{
	const struct model *model = short_story((struct model_options){ .nr_slices = 3, .nr_steps = 3 });

	assert_int_equal(model->changes.count, 2);
	assert_int_equal(model->changes.items[0].step, 0);
	assert_int_equal(model->changes.items[0].loaded, 8 * SCRIPT_PAGE);
	assert_int_equal(model->changes.items[1].step, 2);
	assert_int_equal(model->changes.items[1].evicted, 2 * SCRIPT_PAGE);
	assert_int_equal(model->evictions.items[0].slice, 2);
	assert_int_equal(replay_pages(model, FIELD_EVICTED, "prefetch"), 2);
	vector_for_each(cell, &model->cells)
		assert_true(!cell_value(cell, FIELD_EVICTED) || cell->slice == 2);
}

static void check_event(void *context, const struct record *event, u32 entry)
{
	static const enum record_type types[] = { RECORD_ADD, RECORD_FAULT, RECORD_DELETE };
	u32 *count = context;

	assert_int_equal(event->type, types[*count % 3]);
	assert_int_equal(event->time_ns, (*count % 3 + 1) * NSEC_PER_MSEC);
	assert_int_equal(event->event.stack == NO_ID, event->type == RECORD_DELETE);
	assert_int_equal(entry, 0);
	++*count;
}

TEST(events_can_be_streamed_again_and_again)
{
	const struct model *model = short_story((struct model_options){ .events = true });
	u32 count = 0;

	model_stream_events(model, check_event, &count);
	model_stream_events(model, check_event, &count);
	assert_int_equal(count, 6);
}

TEST(a_long_recording_gets_coarser_and_keeps_its_totals)
{
	enum { FILES = 200, ROUNDS = 600, PEAK = 12345 };
	u64 in_ranges = 0, in_changes = 0, peak = 0, small_file_ranges = 0;
	const struct model *model;

	replay_begin(&script, SEEN_ACCESSES);
	for (u32 file = 0; file <= FILES; file++)
		script_file(&script, "/data/file", file + 1);
	for (u32 i = 0; i < 20; i++)
		script_add(&script, FILES, 2ULL * i, 1, "main");
	for (u32 i = 0; i < FILES * ROUNDS; i++) {
		script_add(&script, i % FILES, 2ULL * (i / FILES), 1, "main");
		script_put(&script, (struct record){
			.type = RECORD_MEMORY, .memory.anon_rss = i == 777 ? PEAK : 1,
		});
	}
	model = replay_end_with(&script, (struct model_options){
		.nr_slices = 1000, .nr_steps = 1000, .max_ranges = 10000,
	});

	vector_for_each(range, &model->ranges) {
		in_ranges += range->unused;
		small_file_ranges += range->file == FILES;
	}
	vector_for_each(change, &model->changes)
		in_changes += change->loaded;
	vector_for_each(sample, &model->memory)
		peak = max(peak, sample->anon_rss);
	assert_int_equal(replay_pages(model, FIELD_UNUSED, NULL), FILES * ROUNDS + 20);
	assert_int_equal(in_ranges / SCRIPT_PAGE, FILES * ROUNDS + 20);
	assert_int_equal(in_changes, in_ranges);
	assert_int_equal(peak, PEAK * SCRIPT_PAGE);
	assert_int_equal(small_file_ranges, 20);
	assert_in_range(model->ranges.count, 2000, 10000);
	assert_in_range(model->cells.count, 10000, 101000);
	assert_in_range(model->changes.count, 10000, 66000);
	assert_in_range(model->memory.count, 1000, 4096);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(exact_ranges_say_what_became_of_each_page),
		CLI_TEST(evictions_have_their_own_time),
		CLI_TEST(events_can_be_streamed_again_and_again),
		CLI_TEST(a_long_recording_gets_coarser_and_keeps_its_totals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
