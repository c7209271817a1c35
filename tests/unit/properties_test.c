// SPDX-License-Identifier: GPL-2.0
/*
 * What holds for any recording, tried on random ones.  A failure names its seed,
 * and $SEED runs that one alone.
 */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli.h"
#include "report/group.h"
#include "script.h"

#define NR_SEEDS	40
#define NR_STEPS	300
#define NR_FILES	4
#define NR_PAGES	96
#define ENTRY_PAGES	10
/* The header and INFO. */
#define LEAST_SIZE	150

/* The generator's own account of what it did. */
struct account {
	u32 random;
	bool cached[NR_FILES][NR_PAGES];
	u64 totals[NR_FIELDS];
};

static u32 seed;

static u32 below(struct account *account, u32 limit)
{
	return rand_r(&account->random) % limit;
}

static char *random_stack(struct account *account)
{
	static const char *const roots[] = { "_start", "[exec]", "[truncated]a", "[truncated]b" };
	static const char *const callees[] = { "f", "g", "f@/lib/a.so", "h@/lib/a.so", "i@/lib/b.so" };
	char *stack = xstrdup(roots[below(account, ARRAY_SIZE(roots))]);

	for (u32 left = below(account, 6); left; left--) {
		AUTO_FREE char *outer = stack;
		bool kernel = left == 1 && below(account, 2);

		stack = xasprintf("%s|%s", outer,
				  kernel ? "k@[kernel]" : callees[below(account, ARRAY_SIZE(callees))]);
	}
	return stack;
}

/* Loads a run of pages that are not cached, or evicts a run of those that are. */
static void flip_pages(struct account *account, struct script *script, u32 file, u32 index,
		       const char *stack)
{
	bool *cached = account->cached[file], evicting = cached[index];
	u32 most = 1 + below(account, 24), end = index;

	while (end < NR_PAGES && end - index < most && cached[end] == evicting)
		cached[end++] = !evicting;
	if (evicting)
		script_delete(script, file, index, end - index);
	else
		script_add(script, file, index, end - index, stack);
	account->totals[evicting ? FIELD_EVICTED : FIELD_LOADED] += (end - index) * SCRIPT_PAGE;
}

static void take_step(struct account *account, struct script *script)
{
	u32 file = below(account, NR_FILES), index = below(account, NR_PAGES), what = below(account, 8);
	AUTO_FREE char *stack = random_stack(account);
	u64 wait_ns = below(account, 2) * below(account, 1000000);

	/* Every other recording loses events. */
	script->dropping = seed % 2 && !below(account, 10);
	if (what == 0) {
		script_thread(script, SCRIPT_PID + below(account, 3), "thread");
	} else if (what < 3) {
		script_fault(script, file, index, wait_ns, stack);
		account->totals[wait_ns ? FIELD_MAJOR_FAULTS : FIELD_MINOR_FAULTS]++;
		account->totals[FIELD_FAULT_WAIT] += wait_ns;
	} else {
		flip_pages(account, script, file, index, stack);
	}
}

static struct account generate(void)
{
	struct account account = { .random = seed };
	struct script script;

	script_open(&script, "data", SCRIPT_SEEN_ALL);
	script_file(&script, "/base.apk", 1);
	script_file(&script, "/a", 2);
	script_file(&script, "/b", 3);
	script_file(&script, "[metadata]", 4);
	for (u32 index = 0; index < NR_PAGES; index += ENTRY_PAGES)
		script_put(&script, (struct record){ .type = RECORD_ENTRY, .entry = {
			.index = index, .pages = 1 + below(&account, ENTRY_PAGES), .name = "entry",
		} });
	for (int step = 0; step < NR_STEPS; step++)
		take_step(&account, &script);
	script_close(&script);
	account.totals[FIELD_RESIDENT] = account.totals[FIELD_LOADED] - account.totals[FIELD_EVICTED];
	return account;
}

static void expect(const char *what, enum field field, u64 found, u64 wanted)
{
	if (found != wanted)
		fail_msg("seed %u: %s has %llu %s, not %llu", seed, what, (unsigned long long)found,
			 fields[field].name, (unsigned long long)wanted);
}

/* Requires that every view has the same totals, and gives them. */
static void load_totals(u64 totals[NR_FIELDS], bool whole)
{
	struct selection selection;
	struct filter filter = {};
	struct model model;

	assert_int_equal(model_load(&model, "data", &(struct model_options){ .nr_slices = 7 }), 0);
	assert_int_equal(model.end_reason, whole ? END_TARGET_EXITED : END_CUT);
	selection_init(&selection, &model, &filter, metric_find("loaded"));
	selection_fill(&selection);
	memcpy(totals, selection.totals.values, sizeof(selection.totals.values));
	for (int by = 0; by < NR_GROUPINGS; by++) {
		struct rows rows = group_rows(&selection, by);
		u64 sum[NR_FIELDS] = {};

		vector_for_each(row, &rows.list)
			values_add(sum, row_figures(&rows, row).values);
		for (int field = 0; field < NR_FIELDS; field++)
			expect(groupings[by].name, field, sum[field], totals[field]);
		rows_free(&rows);
	}
	selection_free(&selection);
	model_free(&model);
}

static void for_seeds(u32 count, void (*check)(void))
{
	const char *chosen = getenv("SEED");
	u32 first = chosen ? strtoul(chosen, NULL, 10) : 1;

	for (seed = first; seed < first + (chosen ? 1 : count); seed++)
		check();
}

static void check_totals(void)
{
	static const enum field exact[] = {
		FIELD_LOADED, FIELD_EVICTED, FIELD_RESIDENT, FIELD_MAJOR_FAULTS, FIELD_MINOR_FAULTS,
		FIELD_FAULT_WAIT,
	};
	struct account account = generate();
	u64 totals[NR_FIELDS];

	load_totals(totals, true);
	for (size_t i = 0; i < ARRAY_SIZE(exact); i++)
		expect("the model", exact[i], totals[exact[i]], account.totals[exact[i]]);
}

TEST(every_view_sums_to_what_was_done)
{
	for_seeds(NR_SEEDS, check_totals);
}

static void check_cuts(void)
{
	u64 most = generate().totals[FIELD_LOADED], totals[NR_FIELDS];
	struct stat status;

	assert_int_equal(stat("data", &status), 0);
	for (off_t size = status.st_size - 1; size >= LEAST_SIZE; size -= 1 + size % 29) {
		assert_int_equal(truncate("data", size), 0);
		load_totals(totals, false);
		expect("a shorter cut", FIELD_LOADED, max(totals[FIELD_LOADED], most), most);
		most = totals[FIELD_LOADED];
	}
	expect("the shortest cut", FIELD_LOADED, most, 0);
}

TEST(cut_anywhere_the_views_still_agree)
{
	for_seeds(4, check_cuts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(every_view_sums_to_what_was_done),
		CLI_TEST(cut_anywhere_the_views_still_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
