// SPDX-License-Identifier: GPL-2.0
/* Memory over time, against /proc and the workloads' own account of their leaks. */
#include "lib/life.h"
#include "suite.h"
#include "workloads/leaks.h"

#define EXPECT_NEAR(expected, seen, margin) do {	\
	EXPECT_GE(seen, (expected) - (margin));		\
	EXPECT_LE(seen, (expected) + (margin));		\
} while (0)

static json_t *last_of(const json_t *array)
{
	return json_array_get(array, json_array_size(array) - 1);
}

CASE(series_agrees_with_proc)
{
	/* The kernel lets each CPU keep a batch of its counts to itself. */
	const long long margin = pages(64) * sysconf(_SC_NPROCESSORS_ONLN);
	struct process *target;
	const char *before, *status;
	json_t *sample;

	create_sparse_file("data", MiB(4));
	target = start_paused("hold private 12288 hold shared 8192 sweep 1 data pause");
	advance(target);
	before = read_text(text("/proc/%d/status", target->pid));
	run("pagetrail record -t 1 -p %d", target->pid);
	status = read_text(text("/proc/%d/status", target->pid));

	sample = last_of(list(report(""), "memory"));
	/* The kernel may unmap a file's pages at any time. */
	EXPECT_LE(figure(sample, "file_rss_bytes"), proc_bytes(before, "RssFile") + margin);
	EXPECT_GE(figure(sample, "file_rss_bytes"), proc_bytes(status, "RssFile") - margin);
	EXPECT_NEAR(proc_bytes(status, "RssAnon"), figure(sample, "anon_rss_bytes"), margin);
	EXPECT_NEAR(proc_bytes(status, "RssShmem"), figure(sample, "shared_rss_bytes"), margin);
	EXPECT_EQ(proc_bytes(status, "VmSize"), figure(sample, "address_space_bytes"));
}

CASE(resident_series_rises_and_falls)
{
	struct process *recorder;
	json_t *series, *point;
	long long peak = 0, start_ms = now_ms();
	size_t i;

	need_tracepoints();
	need_fadvise();
	create_sparse_file("data", MiB(4));
	recorder = start("pagetrail record -- workload read-once data pause");
	await_pause(recorder);
	/* The series has 20 steps, and the peak must outlast one however slow the machine is. */
	usleep((now_ms() - start_ms + 300) * 1000);
	evict("data", MiB(2), 0);
	complete(recorder);

	series = list(file_row(report(""), "data"), "resident_series");
	json_array_foreach(series, i, point)
		if (figure(point, "bytes") > peak)
			peak = figure(point, "bytes");
	EXPECT_EQ(MiB(4), peak);
	EXPECT_EQ(cached_bytes("data"), figure(last_of(series), "bytes"));
}

static const char *need_32_bit_workload(void)
{
	if (sizeof(long) == 4)
		return "workload";
	return need_workload(find_program("workload-compat") ? "workload-compat" : "workload-i386");
}

CASE(large_leak_is_named_with_its_crash)
{
	struct process *recorder;
	json_t *result, *leak, *crash;
	long long blocks, kept;
	const char *stacks;

	need_memory(MiB(48));
	recorder = try("pagetrail record --anon -- %s leak-large", need_32_bit_workload());
	ASSERT_EQ(128 + SIGSEGV, recorder->status) TH_LOG("%s", recorder->errors);
	blocks = count_occurrences(recorder->output, LARGE_LINE);
	kept = blocks * LARGE_TOUCHED;
	result = report("--metric anon-resident --by stack");

	leak = json_array_get(list(result, "findings"), 0);
	ASSERT_TRUE(leak);
	EXPECT_STREQ("leak", string(leak, "kind"));
	EXPECT_CONTAINS(string(leak, "summary"), "leak_block");
	check_stacks(stack_of(leak), "*;step_leak_large;leak_block");
	EXPECT_CONTAINS(string(finding(result, "address-space"), "summary"), "32-bit");
	EXPECT_STREQ("[anonymous]",
		     string(json_array_get(list(result, "growing_mappings"), 0), "name"));

	/* One page in every 64 KiB is a sample. */
	EXPECT_STREQ("leak_block", json_string_value(last_of(
		list(json_array_get(list(result, "stacks"), 0), "frames"))));
	stacks = run("pagetrail report --format folded --metric anon-resident")->output;
	EXPECT_NEAR(kept, weight(stacks, "*;leak_block*"), kept / 4);
	EXPECT_LT(weight(stacks, "*;borrow_block*"), kept / 10);
	stacks = run("pagetrail report --format folded --metric anon")->output;
	EXPECT_GT(weight(stacks, "*;borrow_block*"), weight(stacks, "*;leak_block*"));

	if (!has_tracepoints())
		return;
	ASSERT_EQ(1, json_array_size(list(result, "crashes")));
	crash = json_array_get(list(result, "crashes"), 0);
	EXPECT_EQ(SIGSEGV, figure(crash, "signal"));
	EXPECT_STREQ("0x0", string(crash, "address"));
	check_stacks(stack_of(crash), FROM_MAIN "run_step;step_leak_large;leak_block");
	EXPECT_NEAR(blocks * LARGE_BLOCK,
		    figure(json_object_get(crash, "memory"), "address_space_bytes"), MiB(16));
}

CASE(small_leak_has_a_rate_and_no_culprit)
{
	struct process *recorder;
	json_t *result, *growth, *heap;
	long long rate;

	recorder = run("pagetrail record --anon -- %s leak-small", need_32_bit_workload());
	rate = strtoll(recorder->output, NULL, 10);
	result = report("");

	growth = json_object_get(result, "growth");
	printf("# leaked %lld bytes a second: %s\n", rate, json_dumps(growth, 0));
	EXPECT_NEAR(rate, figure(growth, "anon_rss_bytes_per_s"), rate / 4);
	EXPECT_NEAR(rate, figure(growth, "address_space_bytes_per_s"), rate / 4);
	EXPECT_NEAR(0, figure(growth, "file_rss_bytes_per_s"), rate / 10);
	heap = json_array_get(list(result, "growing_mappings"), 0);
	EXPECT_STREQ("[heap]", string(heap, "name"));
	EXPECT_NEAR(rate, figure(heap, "rss_bytes_per_s"), rate / 4);

	heap = finding(result, "heap-growth");
	EXPECT_TRUE(json_is_null(json_object_get(heap, "stack")));
	EXPECT_CONTAINS(string(heap, "advice"), "--heap");
	EXPECT_FALSE(strstr(json_dumps(list(result, "findings"), 0), "_block"));
	EXPECT_CONTAINS(run("pagetrail report --metric anon-resident")->output, "first toucher");
}

CASE(first_toucher_in_a_reserved_heap_is_not_its_owner)
{
	const char *stacks;
	json_t *result;

	need_kprobes();
	run("pagetrail record --anon -- workload leak-in-own-heap");
	result = report("");

	finding(result, "heap-growth");
	EXPECT_FALSE(strstr(json_dumps(list(result, "findings"), 0), "_piece"));
	stacks = run("pagetrail report --format folded --metric anon-resident")->output;
	EXPECT_EQ(0, weight(stacks, "*_piece*"));
	EXPECT_NEAR(OWN_HEAP_TOTAL, weight(stacks, "\\[heap, owner unknown\\]"), OWN_HEAP_TOTAL / 4);
}

CASE(memory_that_was_given_back_has_no_owner)
{
	const char *stacks;

	need_memory(MiB(48));
	ASSERT_EQ(128 + SIGKILL, try("pagetrail record --anon -- workload leak-fast")->status);

	stacks = run("pagetrail report --format folded --metric anon-resident")->output;
	/* With no kprobes, the figures are those of the last look at pagemap. */
	EXPECT_LE(weight(stacks, "*;return_mapping*"), has_kprobes() ? 0 : FAST_RETURNED * 5 / 4);
	if (has_kprobes()) {
		EXPECT_NEAR(FAST_ROUNDS * FAST_LEAKED, weight(stacks, "*;leak_mapping*"), MiB(2));
	}
}

TEST_HARNESS_MAIN
