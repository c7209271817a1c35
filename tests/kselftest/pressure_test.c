// SPDX-License-Identifier: GPL-2.0
/* Why a service with 40 MiB of files thrashes: for want of memory, or because of another process. */
#include "lib/life.h"
#include "suite.h"

#define HUGE_PAGES "/proc/sys/vm/nr_hugepages"

static struct process *service, *recorder;
/* Of its code, before and after the recorder started.  With little memory, that start evicts some. */
static long long cached_before, cached_after;

/* With no swap, what a hog takes comes out of the page cache. */
static void start_service(long long limit)
{
	create_cgroup(limit);
	if (exists(CGROUP "/memory.swap.max"))
		write_text(CGROUP "/memory.swap.max", "0");
	create_sparse_file("code", MiB(40));
	service = start_paused("sweep 1 code pause sweep 3 code pause");
	confine(service->pid);
	advance(service);
	cached_before = cached_bytes("code");
	recorder = start_recording("-p %d", service->pid);
	cached_after = cached_bytes("code");
}

static struct process *start_hog(void)
{
	struct process *hog = start_paused("hold private %d pause", 58 << 10);

	confine(hog->pid);
	advance(hog);
	return hog;
}

static json_t *thrash(void)
{
	advance(service);
	EXPECT_EQ(0, kill_and_finish(recorder, SIGINT)->status);
	printf("# %s\n", string(finding(report(""), "thrashing"), "advice"));
	return report("");
}

static void check_blames(const json_t *result, const struct process *hog)
{
	const json_t *thrashing = finding(result, "thrashing");
	const json_t *rival = json_object_get(thrashing, "displaced_by");

	EXPECT_STREQ(absolute("code"), string(thrashing, "path"));
	if (kernel_is_at_least(4, 20)) {
		EXPECT_LE(figure(file_row(result, "code"), "cached_at_start_bytes"), cached_before);
		EXPECT_GE(figure(file_row(result, "code"), "cached_at_start_bytes"), cached_after);
	}
	EXPECT_CONTAINS(string(thrashing, "advice"), text("it fitted until workload (pid %d) took ", hog->pid));
	EXPECT_EQ(hog->pid, figure(rival, "pid"));
	/* The kernel's count of RSS lags a little. */
	EXPECT_LT(llabs(figure(rival, "grown_bytes") - MiB(58)), MiB(2));
}

static json_t *worst(const json_t *result)
{
	return json_object_get(json_object_get(result, "pressure"), "worst");
}

CASE(a_hog_in_the_cgroup_is_blamed)
{
	struct process *hog;
	json_t *result;

	need_memory(MiB(200));
	start_service(MiB(80));
	hog = start_hog();
	result = thrash();
	check_blames(result, hog);
	EXPECT_EQ(MiB(40), cached_after);
	EXPECT_EQ(MiB(80), figure(worst(result), "limit_bytes"));
	EXPECT_GT(figure(worst(result), "usage_bytes"), MiB(70));
	EXPECT_STREQ("/pagetrail-test", string(worst(result), "cgroup"));
	/* Android boots with cgroup_disable=pressure, which leaves only the machine's file. */
	EXPECT_EQ(exists(CGROUP "/memory.pressure"), json_is_integer(json_object_get(worst(result), "some_stall_ns")));
}

static long long meminfo(const char *label)
{
	return proc_bytes(read_text("/proc/meminfo"), label);
}

/* Huge pages take the machine's memory away at once, and belong to no process. */
static void leave_available(long long bytes)
{
	long long count = 0, more;

	change_setting(HUGE_PAGES, "0");
	while ((more = (meminfo("MemAvailable") - bytes) / meminfo("Hugepagesize")) > 0) {
		count += more;
		write_text(HUGE_PAGES, text("%lld", count));
		if (strtoll(read_text(HUGE_PAGES), NULL, 10) == count - more)
			skip("the memory is too fragmented for huge pages");
		count = strtoll(read_text(HUGE_PAGES), NULL, 10);
	}
}

CASE(a_hog_on_the_machine_is_blamed)
{
	struct process *hog;
	json_t *result;

	if (!exists(HUGE_PAGES))
		skip("this kernel has no hugetlbfs");
	drop_caches();
	write_text("/proc/sys/vm/compact_memory", "1");
	/* The kernel finds some 20 MiB more than it calls available, in its caches and by swapping. */
	leave_available(MiB(60));
	start_service(MiB(4096));
	hog = start_hog();
	result = thrash();
	check_blames(result, hog);
	EXPECT_TRUE(json_is_false(json_object_get(worst(result), "at_limit")));
}

CASE(a_service_alone_does_not_fit)
{
	const json_t *thrashing;

	start_service(MiB(24));
	thrashing = finding(thrash(), "thrashing");
	EXPECT_CONTAINS(string(thrashing, "advice"), "its own working set does not fit: it needs 40.");
	EXPECT_CONTAINS(string(thrashing, "advice"), "24.0 MiB limit of /pagetrail-test");
	EXPECT_FALSE(json_object_get(thrashing, "displaced_by"));
}

TEST_HARNESS_MAIN
