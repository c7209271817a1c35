// SPDX-License-Identifier: GPL-2.0
/* What lost events make uncertain, and the bounds of the figures. */
#include "model/bounds.h"
#include "replay.h"

#define ALL NO_ID

static struct script script;
static const struct model *model;
static u32 quiet, noisy;

/* Each file has 100 pages loaded, of which one is used and 10 others are evicted. */
static void begin(u32 seen)
{
	replay_begin(&script, SEEN_ACCESSES | seen);
	quiet = script_file(&script, "/data/quiet", 1);
	noisy = script_file(&script, "/data/noisy", 2);
	for (u32 file = quiet; file <= noisy; file++) {
		script_add(&script, file, 0, 100, "main|prefetch");
		script_fault(&script, file, 0, 0, "main|touch");
		script_delete(&script, file, 90, 10);
	}
}

static void lose_use(u32 file, u64 index, u64 pages)
{
	script.totals.lost_records++;
	script.counters.items[file].lost_uses++;
	script.counters.items[file].lost_use_index = index;
	script.counters.items[file].lost_use_pages = pages;
}

static struct bounds bounds_of(const char *metric, u32 file)
{
	u64 sum[NR_FIELDS] = {};

	vector_for_each(cell, &model->cells)
		if (file == ALL || cell->file == file)
			cell_sum(cell, sum);
	return model_bounds(model, metric_find(metric), sum, NULL);
}

static void expect_pages(const char *metric, u32 file, u64 low, u64 high)
{
	struct bounds bounds = bounds_of(metric, file);

	assert_int_equal(bounds.low, low * SCRIPT_PAGE);
	assert_int_equal(bounds.high, high == UNBOUNDED ? UNBOUNDED : high * SCRIPT_PAGE);
	assert_int_equal(!bounds.reason, low == high);
}

TEST(with_no_loss_every_figure_is_exact)
{
	begin(SEEN_LOST_USES);
	model = replay_end(&script);
	expect_pages("loaded", ALL, 200, 200);
	expect_pages("unused", ALL, 198, 198);
	expect_pages("already-cached", ALL, 0, 0);
	assert_int_equal(model->inexact.count, 0);
}

TEST(a_lost_use_concerns_only_its_range_also_if_that_was_evicted)
{
	begin(SEEN_LOST_USES);
	lose_use(noisy, 80, 25);
	model = replay_end(&script);
	expect_pages("unused", quiet, 99, 99);
	expect_pages("unused", noisy, 79, 99);
	expect_pages("used", noisy, 1, 21);
	assert_in_range(bounds_of("already-cached", noisy).high, 5 * SCRIPT_PAGE, 25 * SCRIPT_PAGE);
	assert_null(model->files.items[quiet].inexact_reason);
	assert_has(model->files.items[noisy].inexact_reason, "lost");
	assert_true(model->files.items[noisy].inexact_fields & FIELD_BIT(FIELD_UNUSED));
}

TEST(lost_loads_leave_the_seen_ones_certain)
{
	begin(SEEN_LOST_USES);
	script.dropping = true;
	script_add(&script, noisy, 200, 50, "main|prefetch");
	model = replay_end(&script);
	expect_pages("loaded", noisy, 150, 150);
	expect_pages("unused", noisy, 99, 149);
	expect_pages("reloaded", noisy, 0, 50);
	expect_pages("unused", quiet, 99, 99);
}

TEST(a_stack_may_own_what_was_lost)
{
	u64 sums[2][NR_FIELDS] = {};
	struct bounds bounds;

	begin(SEEN_LOST_USES);
	script.dropping = true;
	script_add(&script, noisy, 200, 50, "main|prefetch");
	model = replay_end(&script);
	vector_for_each(cell, &model->cells)
		cell_sum(cell, sums[cell_is_lost(model, cell)]);
	bounds = model_bounds(model, metric_find("loaded"), sums[false], sums[true]);
	assert_int_equal(bounds.low, 200 * SCRIPT_PAGE);
	assert_int_equal(bounds.high, 250 * SCRIPT_PAGE);
}

TEST(in_format_1_lost_faults_concern_only_their_file)
{
	begin(0);
	script.dropping = true;
	script_fault(&script, noisy, 5, 0, "main|touch");
	script_add(&script, noisy, 200, 50, "main|prefetch");
	model = replay_end(&script);
	expect_pages("unused", quiet, 99, 99);
	expect_pages("unused", noisy, 0, 149);
}

TEST(in_format_1_a_loss_that_may_be_a_read_concerns_every_file)
{
	begin(0);
	script.dropping = true;
	script_fault(&script, noisy, 5, 0, "main|touch");
	script.totals.lost_records++;
	model = replay_end(&script);
	expect_pages("unused", quiet, 0, 99);
	expect_pages("already-cached", quiet, 0, UNBOUNDED);
}

TEST(events_left_out_of_the_spool_concern_their_own_file)
{
	begin(SEEN_LOST_USES);
	lose_use(noisy, 10, 5);
	script.totals.oversize_records = 1;
	model = replay_end(&script);
	expect_pages("unused", quiet, 99, 99);
	expect_pages("unused", noisy, 94, 99);
}

TEST(in_format_1_they_concern_every_file)
{
	begin(0);
	script.totals.lost_records = script.totals.oversize_records = 1;
	model = replay_end(&script);
	expect_pages("unused", quiet, 0, 99);
}

TEST(an_unresolved_fault_may_be_any_files)
{
	begin(SEEN_LOST_USES);
	replay_put(&script, RECORD_UNRESOLVED, (struct record_event){ .value = 700 }, NULL);
	script.totals.unresolved_faults = 1;
	model = replay_end(&script);
	expect_pages("unused", quiet, 10, 99);
	assert_int_equal(bounds_of("faults", quiet).low, 1);
	assert_int_equal(bounds_of("faults", quiet).high, 2);
	assert_int_equal(bounds_of("wait", ALL).high, 700);
	assert_has(bounds_of("wait", ALL).reason, "unknown mapping");
}

TEST(a_cut_recording_has_no_upper_bounds)
{
	begin(SEEN_LOST_USES);
	script.end.reason = END_CUT;
	model = replay_end(&script);
	expect_pages("loaded", ALL, 200, UNBOUNDED);
	expect_pages("unused", ALL, 0, UNBOUNDED);
	assert_has(bounds_of("loaded", ALL).reason, "cut");
}

/* As squashfs does for a file of one page, in a block of 32. */
static void load_past_end(bool lose_add, bool lose_delete)
{
	u64 last = 64 * PAGES_IN_MIB - 1;
	struct record_event drop = { .file = noisy, .cause = CAUSE_PAST_END, .index = last + 1, .pages = 31 };

	script.dropping = lose_add;
	script_add(&script, noisy, last, 32, "main|cat");
	script.dropping = lose_delete;
	if (lose_delete)
		script_delete(&script, noisy, drop.index, drop.pages);
	else
		replay_put(&script, RECORD_DELETE, drop, NULL);
	script.counters.items[noisy].past_end_pages += drop.pages;
}

TEST(pages_past_the_end_are_a_figure_of_their_own_whatever_is_lost)
{
	for (int lost = 0; lost < 4; lost++) {
		begin(SEEN_LOST_USES);
		load_past_end(lost & 1, lost & 2);
		model = replay_end(&script);
		assert_true(model->fields & FIELD_BIT(FIELD_PAST_END));
		expect_pages("past-end", noisy, 31, 31);
		expect_pages("loaded", noisy, 101, 101);
		expect_pages("evicted", noisy, 10, 10);
		expect_pages("resident", noisy, 91, 91);
		expect_pages("unused", noisy, lost & 1 ? 99 : 100, 100);
		assert_int_equal(model->evictions.count, 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(with_no_loss_every_figure_is_exact),
		CLI_TEST(a_lost_use_concerns_only_its_range_also_if_that_was_evicted),
		CLI_TEST(lost_loads_leave_the_seen_ones_certain),
		CLI_TEST(a_stack_may_own_what_was_lost),
		CLI_TEST(in_format_1_lost_faults_concern_only_their_file),
		CLI_TEST(in_format_1_a_loss_that_may_be_a_read_concerns_every_file),
		CLI_TEST(events_left_out_of_the_spool_concern_their_own_file),
		CLI_TEST(in_format_1_they_concern_every_file),
		CLI_TEST(an_unresolved_fault_may_be_any_files),
		CLI_TEST(a_cut_recording_has_no_upper_bounds),
		CLI_TEST(pages_past_the_end_are_a_figure_of_their_own_whatever_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
