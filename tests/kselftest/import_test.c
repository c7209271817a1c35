// SPDX-License-Identifier: GPL-2.0
/* What Linux perf records here, against our own recording of the same work. */
#include <sys/sysmacros.h>

#include "lib/report.h"
#include "suite.h"

#define PERF		"perf record --quiet --no-buildid-cache --no-bpf-event -m 8M"
#define FILEMAP		"-e filemap:mm_filemap_add_to_page_cache"

static struct stat status_of(const char *path)
{
	struct stat status;

	must(!stat(path, &status));
	return status;
}

static const char *table_row(const char *path)
{
	struct stat status = status_of(path);

	return text("{\"dev\": \"%u:%u\", \"inode\": \"%llu\", \"path\": \"%s\"}", major(status.st_dev),
		    minor(status.st_dev), (unsigned long long)status.st_ino, absolute(path));
}

static const char *dev_inode(const char *path)
{
	struct stat status = status_of(path);

	return text("%u_%llu", major(status.st_dev) << 20 | minor(status.st_dev),
		    (unsigned long long)status.st_ino);
}

static void need_perf(void)
{
	need_tracepoints();
	need_fadvise();
	need_memory(MiB(256));
	need_program("perf");
}

static void compare_with_ours(const char *perf_options)
{
	const char *work = "workload read disk/read nest disk/touched stride normal disk/strided";
	const char *const paths[] = { "disk/read", "disk/touched", "disk/strided", NULL };
	json_t *ours, *perfs;

	create_file("disk/read", MiB(2));
	create_file("disk/touched", pages(24));
	create_sparse_file("disk/strided", MiB(2));
	run("pagetrail record -- %s", work);
	for (const char *const *path = paths; *path; path++)
		make_cold(*path);
	module_unload();
	run(PERF " " FILEMAP " %s -o capture -- %s", perf_options, work);
	write_text("table", text("{\"pagetrail_inodes\": 1, \"files\": [%s, %s, %s]}",
				 table_row(paths[0]), table_row(paths[1]), table_row(paths[2])));

	ours = report("");
	perfs = report("-i capture --inode-file table");
	ASSERT_EQ(0, figure(json_object_get(perfs, "lost"), "records"));
	for (const char *const *path = paths; *path; path++) {
		EXPECT_EQ(cached_bytes(*path), loaded(perfs, *path));
		EXPECT_EQ(loaded(ours, *path), loaded(perfs, *path));
	}
	EXPECT_EQ(pages(24), weight(folded("disk/touched", "-i capture --inode_file table"),
				    FROM_MAIN NEST ";*"));
}

CASE(a_filemap_capture_has_our_bytes_and_stacks)
{
	json_t *row;

	need_perf();
	must(!mkdir("disk", 0755));
	compare_with_ours("--call-graph dwarf,4096");

	row = row_with(json_object_get(report("-i capture"), "files"), "path", dev_inode("disk/read"));
	EXPECT_EQ(MiB(2), figure(row, "loaded_bytes"));
	EXPECT_EQ(MiB(2), total(report(text("--inode_file table --dev_inode %s", dev_inode("disk/read"))),
				"loaded_bytes"));
}

CASE(large_folios_count_whole_in_a_compressed_capture)
{
	need_perf();
	mount_new("xfs", MiB(320), "disk");
	compare_with_ours("--call-graph dwarf,4096 -z");
}

CASE(a_piped_cpu_capture_has_perfs_own_count)
{
	long long samples;

	need_perf();
	run("sh -c '" PERF " -e cpu-clock -c 2000000 --call-graph dwarf -o - -- spinner early >capture'");
	samples = count_occurrences(run("perf script -i capture -G -F period")->output, "2000000");
	ASSERT_GT(samples, 0);
	EXPECT_EQ(samples * 2000000, total(report("-i capture"), "cpu_events"));
	EXPECT_GT(weight(run("pagetrail report -i capture --format folded")->output,
			 FROM_MAIN "run_step;early;spin;hot_loop"), 0);
}

TEST_HARNESS_MAIN
