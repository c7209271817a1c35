// SPDX-License-Identifier: GPL-2.0
/* What a running target has in the cache when it is attached to, against mincore(). */
#include "lib/life.h"
#include "suite.h"

static void need_cached_at_start(void)
{
	need_tracepoints();
	need_fadvise();
	if (!kernel_is_at_least(4, 20))
		skip("this kernel's page cache is no xarray");
}

static int open_fd;

static void inherit_open_file(void)
{
	must(dup(open_fd) >= 0);
}

/* It maps all of "mapped" but has no page of it in its page tables, and has "open" open. */
static struct process *start_service(const char *steps)
{
	struct process *service;

	create_file("mapped", MiB(4));
	create_file("open", MiB(4));
	create_file("unrelated", MiB(1));
	make_warm("mapped");
	make_warm("open");
	make_warm("unrelated");
	evict("open", MiB(2), 0);
	open_fd = open("open", O_RDONLY | O_CLOEXEC);
	service = start_prepared(inherit_open_file, "workload sweep 0 mapped pause %s", steps);
	await_pause(service);
	return service;
}

CASE(mapped_and_open_files_count)
{
	struct process *service, *recorder;
	json_t *result;

	need_cached_at_start();
	service = start_service("");
	recorder = start_recording("-p %d", service->pid);
	complete(service);
	succeed(recorder);

	result = report("");
	EXPECT_EQ(MiB(4), figure(file_row(result, "mapped"), "cached_at_start_bytes"));
	EXPECT_EQ(MiB(2), cached_bytes("open"));
	EXPECT_EQ(MiB(2), figure(file_row(result, "open"), "cached_at_start_bytes"));
	EXPECT_EQ(0, loaded(result, "open"));
	EXPECT_FALSE(has_row(result, "unrelated"));
	EXPECT_CONTAINS(recorder->output, absolute("mapped"));
}

CASE(their_eviction_and_reload_count)
{
	struct process *service, *recorder;
	json_t *result, *row;
	long long gone;

	need_cached_at_start();
	service = start_service("read-once open");
	recorder = start_recording("-p %d", service->pid);
	make_cold("open");
	evict("mapped", MiB(2), 0);
	gone = MiB(4) - cached_bytes("mapped");
	complete(service);
	succeed(recorder);

	result = report("");
	EXPECT_GT(gone, 0);
	EXPECT_EQ(gone, figure(file_row(result, "mapped"), "start_evicted_bytes"));
	row = file_row(result, "open");
	EXPECT_EQ(MiB(2), figure(row, "start_evicted_bytes"));
	EXPECT_EQ(MiB(4), figure(row, "loaded_bytes"));
	EXPECT_EQ(MiB(2), figure(row, "reloaded_bytes"));
	EXPECT_EQ(0, figure(row, "evicted_bytes"));

	row = row_with(list(result, "start_evictions"), "path", absolute("mapped"));
	EXPECT_STREQ("advice", string(row, "cause"));
	EXPECT_EQ(getpid(), figure(row, "pid"));
}

CASE(top_shows_them)
{
	struct process *service, *top;

	need_cached_at_start();
	service = start_service("");
	top = start("pagetrail top -d 0.2 --sort at-start --file %s -p %d", absolute("open"), service->pid);
	await(strstr(read_descriptor(top->output_fd), absolute("open")));
	complete(service);
	succeed(top);
	EXPECT_CONTAINS(top->output, "total of 1 file");
	EXPECT_CONTAINS(top->output, " 2.0 MiB ");
}

CASE(attaching_loads_nothing)
{
	struct process *service;

	need_cached_at_start();
	service = start_service("");
	make_cold("mapped");
	run("pagetrail record -t 0.1 -p %d", service->pid);
	EXPECT_EQ(0, cached_bytes("mapped"));
	EXPECT_EQ(MiB(2), cached_bytes("open"));
}

CASE(cold_tells_what_stayed_and_who_holds_it)
{
	struct process *holder, *recorder;
	long long mapped;

	need_tracepoints();
	create_sparse_file("held", MiB(24));
	holder = start_paused("sweep 1 held pause");
	advance(holder);
	recorder = run("pagetrail record --cold -- workload exit 0");
	ASSERT_EQ(MiB(24), cached_bytes("held"));
	mapped = proc_bytes(read_text(text("/proc/%d/status", holder->pid)), "RssFile");
	EXPECT_CONTAINS(recorder->errors, text("the most is mapped by workload (pid %d) %.1f MiB", holder->pid,
					       (double)mapped / (double)MiB(1)));
	EXPECT_GE(figure(json_object_get(json_object_get(report(""), "recording"), "conditions"),
			 "undropped_bytes"), MiB(24));
}

TEST_HARNESS_MAIN
