// SPDX-License-Identifier: GPL-2.0
/* Who is accused of a leak, in heaps whose shape over time is given. */
#include "cli.h"
#include "script.h"

#define SECONDS		100
#define BLOCK		(64 << 10)

/* It allocates @pace blocks a second from @start to @end, and frees the oldest beyond @most. */
struct caller {
	const char *frames;
	int start;
	int end;
	u32 pace;
	u32 most;
};

#define LEAK(frames, pace)	{ frames, 0, SECONDS, pace, UINT32_MAX }
#define START_UP(end)		{ "main|load|get", 0, end, 20, UINT32_MAX }
#define CACHE(most)		{ "main|cache|get", 0, SECONDS, 10, most }
#define SCRATCH			{ "main|scratch|get", 0, SECONDS, 50, 0 }

struct life {
	struct caller callers[5];
	int pause_start;
	int pause_end;
	bool cleans_up;
	bool is_32_bit;
};

static void put_block(struct script *script, enum heap_change change, size_t caller, u32 number, u32 stack)
{
	script_put(script, (struct record){
		.type = RECORD_HEAP,
		.time_ns = script->time_ns,
		.heap = {
			change, 1, SCRIPT_PID, stack ? SCRIPT_PID : 0, stack,
			.address = ((u64)caller << 20 | number) * BLOCK,
			.size = stack ? BLOCK : 0,
			.interval = 1,
		},
	});
}

static json_t *findings_of(struct life life)
{
	u32 allocated[ARRAY_SIZE(life.callers)] = {}, freed[ARRAY_SIZE(life.callers)] = {};
	struct script script;

	script_open(&script, "pagetrail.data", SEEN_HEAP);
	for (int second = 0; second < SECONDS; second++, script.time_ns += NSEC_PER_SEC) {
		for (size_t i = 0; life.callers[i].frames; i++) {
			const struct caller *caller = &life.callers[i];
			bool runs = second >= caller->start && second < caller->end &&
				    (second < life.pause_start || second >= life.pause_end);

			for (u32 n = 0; runs && n < caller->pace; n++)
				put_block(&script, HEAP_ALLOCATED, i, allocated[i]++,
					  script_stack(&script, caller->frames));
			while (allocated[i] - freed[i] > (life.cleans_up && second == SECONDS - 1 ? 0 : caller->most))
				put_block(&script, HEAP_RELEASED, i, freed[i]++, 0);
		}
	}
	if (life.is_32_bit)
		script_put(&script, (struct record){
			.type = RECORD_MEMORY,
			.time_ns = script.time_ns,
			.memory = { .pid = SCRIPT_PID, .fullest = (1 << 30) / SCRIPT_PAGE, .limit = (3U << 30) / SCRIPT_PAGE },
		});
	script_close(&script);
	return member(cli_run(0, "report --format json").json, "findings");
}

#define FINDINGS(...) findings_of((struct life){ .callers = __VA_ARGS__ })

static void assert_only(const json_t *findings, const char *words)
{
	assert_int_equal(json_array_size(findings), 1);
	assert_has(json_string_value(member(json_array_get(findings, 0), "summary")), words);
}

TEST(caches_start_ups_and_scratch_memory_are_no_leaks)
{
	assert_json(FINDINGS({ START_UP(10), CACHE(200), SCRATCH }), "[]");
	assert_json(FINDINGS({ START_UP(70), CACHE(700), SCRATCH }), "[]");
	assert_json(FINDINGS({ START_UP(70) }), "[]");
	assert_json(FINDINGS({ SCRATCH, { "main|open_level|get", 90, 92, 500, UINT32_MAX } }), "[]");
}

TEST(the_caller_beyond_a_shared_wrapper_is_named)
{
	json_t *findings = FINDINGS({ START_UP(10), CACHE(200), SCRATCH, LEAK("main|run|leak|get", 2) });

	assert_only(findings, "that leak allocates");
	assert_only(findings, "12.5 MiB in 200 blocks was never freed");
}

TEST(a_function_whose_callers_all_leak_is_named_itself)
{
	assert_only(FINDINGS({ LEAK("main|a|decode|xmalloc", 1), LEAK("main|b|decode|xmalloc", 3) }),
		    "that decode allocates");
	assert_only(FINDINGS({ LEAK("main|decode|operator new(unsigned long)", 1) }), "that decode allocates");
	assert_only(FINDINGS({ LEAK("main|decode|dbMalloc@/lib/db.so|db.so+0x40@/lib/db.so", 1) }),
		    "that decode allocates");
	assert_only(FINDINGS({ LEAK("main|app+0x20|app+0x40", 1) }), "that app+0x40 allocates");
}

TEST(two_leaks_come_in_the_order_of_their_rates)
{
	json_t *findings = FINDINGS({ LEAK("main|slow|get", 1), LEAK("main|fast|get", 3), SCRATCH });

	assert_int_equal(json_array_size(findings), 2);
	assert_has(json_string_value(member(json_array_get(findings, 0), "summary")), "that fast allocates");
	assert_has(json_string_value(member(json_array_get(findings, 1), "summary")), "that slow allocates");
}

TEST(a_pause_hides_no_leak)
{
	assert_only(FINDINGS({ SCRATCH, LEAK("main|leak|get", 2) }, .pause_start = 52, .pause_end = 72),
		    "that leak allocates");
	assert_only(FINDINGS({ SCRATCH, LEAK("main|leak|get", 2) }, .pause_start = 82, .pause_end = SECONDS),
		    "that leak allocates");
}

/* Only with the little that the other adds at the end does the wrapper's heap grow steadily. */
TEST(a_wrapper_is_not_named_for_one_callers_growth)
{
	assert_only(FINDINGS({ SCRATCH, { "main|leak|get", 0, 87, 10, UINT32_MAX },
			       { "main|other|get", 97, 98, 40, UINT32_MAX } }), "that leak allocates");
}

TEST(a_clean_up_at_the_end_hides_no_growth)
{
	assert_only(FINDINGS({ LEAK("main|log", 2) }, .cleans_up = true), "was freed only at the end");
}

/* 2 GiB are left, at 64 KiB a second. */
TEST(the_end_of_a_32_bit_address_space_is_foretold)
{
	assert_only(FINDINGS({ LEAK("main|leak", 1) }, .is_32_bit = true), "runs out within 9 hours");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLI_TEST(caches_start_ups_and_scratch_memory_are_no_leaks),
		CLI_TEST(the_caller_beyond_a_shared_wrapper_is_named),
		CLI_TEST(a_function_whose_callers_all_leak_is_named_itself),
		CLI_TEST(two_leaks_come_in_the_order_of_their_rates),
		CLI_TEST(a_pause_hides_no_leak),
		CLI_TEST(a_wrapper_is_not_named_for_one_callers_growth),
		CLI_TEST(a_clean_up_at_the_end_hides_no_growth),
		CLI_TEST(the_end_of_a_32_bit_address_space_is_foretold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
