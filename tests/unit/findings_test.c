// SPDX-License-Identifier: GPL-2.0
/* What is worth a finding and what is not, over times that no guest could run for. */
#include "base/memory.h"
#include "replay.h"

#define LIMIT_32_BITS (4096 * PAGES_IN_MIB)
#define LIMIT_64_BITS (1ULL << 35)

static struct script script;

/* A second after the last. */
static void sample(u64 anon_mib, u64 mapped_mib, u64 limit)
{
	script.time_ns += NSEC_PER_SEC;
	script_put(&script, (struct record){ .type = RECORD_MEMORY, .memory = {
		.pid = SCRIPT_PID,
		.fullest = mapped_mib * PAGES_IN_MIB,
		.limit = limit,
		.anon_rss = anon_mib * PAGES_IN_MIB,
		.address_space = mapped_mib * PAGES_IN_MIB,
	} });
}

static void look(u64 page, bool present)
{
	script_put(&script, (struct record){
		.type = RECORD_ANON_STATE, .anon_state = { SCRIPT_PID, present, page },
	});
}

/* A sample that stands for a MiB. */
static void touch(u64 page, u32 flags, const char *frames)
{
	replay_put(&script, RECORD_ANON, (struct record_event){
		.flags = flags, .index = page, .pages = PAGES_IN_MIB,
	}, frames);
	look(page, true);
}

static const struct model_finding *only_finding(const struct model *model, const char *kind)
{
	assert_int_equal(model->findings.count, 1);
	assert_string_equal(model->findings.items[0].kind, kind);
	return model->findings.items;
}

TEST(steady_growth_has_its_rate)
{
	const struct model *model;

	replay_begin(&script, 0);
	for (u64 second = 0; second < 3600; second++)
		sample(50 + second, 100 + 3 * second, LIMIT_64_BITS);
	model = replay_end(&script);
	assert_in_range(model->growth.anon_rss, MIB - 1, MIB);
	assert_in_range(model->growth.address_space, 3 * MIB - 1, 3 * MIB);
	assert_has(only_finding(model, "growth")->advice, "--anon");
}

TEST(a_start_up_and_a_sawtooth_are_healthy)
{
	replay_begin(&script, SEEN_ANON);
	for (u64 second = 0; second < 600; second++)
		sample(min(20 * second, 200) + second % 30, 500, LIMIT_32_BITS);
	assert_int_equal(replay_end(&script)->findings.count, 0);
}

TEST(freeing_it_all_on_the_way_out_hides_no_growth)
{
	replay_begin(&script, 0);
	for (u64 second = 0; second < 600; second++)
		sample(second, 1000, LIMIT_64_BITS);
	sample(2, 1000, LIMIT_64_BITS);
	only_finding(replay_end(&script), "growth");
}

TEST(the_leak_is_what_stays)
{
	const struct model *model;

	replay_begin(&script, SEEN_ANON);
	for (u64 second = 0; second < 20; second++) {
		touch(second, 0, "main|scratch");
		touch(1000, 0, "main|scratch");
		look(1000, false);
		touch(second, 0, "main|keep|memset@/lib/libc.so.6");
		sample(second, 100, LIMIT_64_BITS);
	}
	model = replay_end(&script);
	assert_int_equal(replay_pages(model, FIELD_ANON, "scratch"), 40 * PAGES_IN_MIB);
	assert_int_equal(replay_pages(model, FIELD_ANON_RESIDENT, "scratch"), 0);
	assert_int_equal(replay_pages(model, FIELD_ANON_RESIDENT, "memset"), 20 * PAGES_IN_MIB);
	assert_has(only_finding(model, "leak")->summary, "by keep");
}

TEST(a_large_buffer_from_the_start_is_not_the_leak)
{
	replay_begin(&script, SEEN_ANON);
	for (u64 page = 0; page < 200; page++)
		touch(1000 + page, 0, "main|load_model");
	for (u64 second = 0; second < 60; second++) {
		touch(second, 0, "main|keep");
		sample(200 + second, 500, LIMIT_64_BITS);
	}
	assert_has(only_finding(replay_end(&script), "leak")->summary, "by keep");
}

TEST(nor_is_it_blamed_when_the_heap_grows)
{
	const struct model_finding *finding;

	replay_begin(&script, SEEN_ANON);
	for (u64 page = 0; page < 200; page++)
		touch(1000 + page, 0, "main|load_model");
	for (u64 second = 0; second < 60; second++) {
		touch(second, EVENT_HEAP, "main|scratch");
		sample(200 + second, 500, LIMIT_64_BITS);
	}
	finding = only_finding(replay_end(&script), "heap-growth");
	assert_int_equal(finding->stack, NO_ID);
	assert_lacks(finding->summary, "scratch");
}

TEST(only_32_bits_run_out)
{
	for (int bits = 32; bits <= 64; bits += 32) {
		const struct model *model;

		replay_begin(&script, 0);
		for (u64 second = 0; second <= 100; second++)
			sample(10, 1096 + 10 * second, bits == 32 ? LIMIT_32_BITS : LIMIT_64_BITS);
		model = replay_end(&script);
		if (bits == 32)
			assert_has(only_finding(model, "address-space")->summary, "lasts 200 s");
		else
			assert_int_equal(model->findings.count, 0);
	}
}

/* Each fault loads 32 pages, and maps the 16 around it. */
static void read_around(const char *path, u32 times, u32 faults_in_each)
{
	u32 file = script_file(&script, path, script.counters.count + 1);

	for (u64 first = 0; first < 32ULL * times; first += 32) {
		replay_put(&script, RECORD_ADD, (struct record_event){
			.file = file, .cause = CAUSE_READAHEAD, .index = first, .pages = 32,
		}, "main|lookup|app+0x40|filemap_fault@[kernel]");
		for (u32 i = 0; i < faults_in_each; i++)
			replay_put(&script, RECORD_FAULT, (struct record_event){
				.file = file, .flags = i ? 0 : EVENT_MAJOR, .index = first + 16ULL * i,
				.pages = 1, .around_after = 15,
			}, "main|lookup");
	}
}

TEST(waste_must_be_large_and_a_large_share)
{
	const struct model_finding *finding;

	replay_begin(&script, SEEN_ACCESSES);
	read_around("/data/small", 8, 1);
	read_around("/data/dense", 512, 2);
	read_around("/data/app.db", 48, 1);
	finding = only_finding(replay_end(&script), "unused");
	assert_has(finding->summary, "app.db");
	assert_has(finding->summary, "read-around from lookup");
	assert_has(finding->advice, "MADV_RANDOM");
}

TEST(the_five_weightiest_are_kept)
{
	const struct model *model;

	replay_begin(&script, SEEN_ACCESSES);
	for (u32 i = 1; i <= 7; i++) {
		AUTO_FREE char *path = xasprintf("/data/%u.db", i);

		read_around(path, 64 * i, 1);
	}
	model = replay_end(&script);
	assert_int_equal(model->findings.count, 5);
	assert_has(model->findings.items[0].summary, "7.db");
	assert_has(model->findings.items[4].summary, "3.db");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(steady_growth_has_its_rate),
		CLI_TEST(a_start_up_and_a_sawtooth_are_healthy),
		CLI_TEST(freeing_it_all_on_the_way_out_hides_no_growth),
		CLI_TEST(the_leak_is_what_stays),
		CLI_TEST(a_large_buffer_from_the_start_is_not_the_leak),
		CLI_TEST(nor_is_it_blamed_when_the_heap_grows),
		CLI_TEST(only_32_bits_run_out),
		CLI_TEST(waste_must_be_large_and_a_large_share),
		CLI_TEST(the_five_weightiest_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
