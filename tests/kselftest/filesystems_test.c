// SPDX-License-Identifier: GPL-2.0
/* Filesystems with large folios, or with caches of their own. */
#include <sys/mount.h>

#include "lib/report.h"
#include "suite.h"

static void check_against_mincore(const char *path, long long size)
{
	struct process *recorder;
	json_t *row;

	ASSERT_EQ(0, cached_bytes(path));
	recorder = start("pagetrail record -- workload read %s pause", path);
	await_pause(recorder);
	ASSERT_EQ(size, cached_bytes(path));
	/* Off any large folio's boundary. */
	evict(path, size / 4 + pages(3), size / 2);
	ASSERT_LT(cached_bytes(path), size);
	complete(recorder);

	row = file_row(report(""), path);
	EXPECT_EQ(size, figure(row, "loaded_bytes"));
	EXPECT_EQ(cached_bytes(path), figure(row, "resident_bytes"));
	EXPECT_EQ(size, weight(folded(path, ""), FROM_MAIN "run_step;step_read;*"));
}

static void need_room(void)
{
	need_tracepoints();
	need_fadvise();
	need_memory(MiB(256));
}

CASE(xfs_equals_mincore)
{
	need_room();
	mount_new("xfs", MiB(320), "disk");
	create_file("disk/data", MiB(64));
	check_against_mincore("disk/data", MiB(64));
}

CASE(truncation_splits_a_large_folio)
{
	const long long kept = MiB(3) + pages(5);
	struct process *recorder;
	json_t *row;

	need_room();
	mount_new("xfs", MiB(320), "disk");
	create_sparse_file("disk/data", MiB(8));
	recorder = start("pagetrail record -- workload read disk/data pause");
	await_pause(recorder);
	must(!truncate("disk/data", kept));
	/* Whatever stayed cached beyond the end is now in mincore()'s sight. */
	must(!truncate("disk/data", MiB(8)));
	complete(recorder);

	row = file_row(report(""), "disk/data");
	EXPECT_EQ(MiB(8), figure(row, "loaded_bytes"));
	EXPECT_EQ(cached_bytes("disk/data"), figure(row, "resident_bytes"));
}

CASE(erofs_equals_mincore)
{
	need_room();
	need_program("mkfs.erofs");
	need_filesystem("erofs");
	must(!mkdir("tree", 0755));
	create_sparse_file("tree/data", MiB(64));
	run("mkfs.erofs image tree");
	mount_image("erofs", "image", "disk");
	check_against_mincore("disk/data", MiB(64));
}

static void write_image(const char *name, long long size)
{
	must(!mkdir(name, 0755));
	create_file(text("%s/%s", name, name), size);
	run("mkfs.erofs new-image %s", name);
	run("dd if=new-image of=image conv=notrunc,fsync");
	drop_caches();
}

/* As when a script runs two AppImages. */
CASE(two_images_on_one_device_have_their_own_files)
{
	struct process *recorder;
	const char *device;
	json_t *result;

	need_tracepoints();
	need_program("mkfs.erofs");
	need_filesystem("erofs");
	create_sparse_file("image", MiB(1));
	device = attach_loop("image");
	must(!mkdir("disk", 0755));
	write_image("first", pages(3));
	must(!mount(device, "disk", "erofs", MS_RDONLY, NULL));
	recorder = start("pagetrail record -- workload touch disk/first pause touch disk/other pause");
	await_pause(recorder);
	await_spooled("pagetrail.data.spool", "disk/first");

	must(!umount("disk"));
	write_image("other", pages(5));
	must(!mount(device, "disk", "erofs", MS_RDONLY, NULL));
	advance(recorder);
	complete(recorder);

	result = report("");
	EXPECT_EQ(pages(3), loaded(result, "disk/first"));
	EXPECT_EQ(pages(5), loaded(result, "disk/other"));
}

CASE(f2fs_equals_mincore)
{
	need_room();
	mount_new("f2fs", MiB(512), "disk");
	create_file("disk/data", MiB(8));
	check_against_mincore("disk/data", MiB(8));
}

TEST_HARNESS_MAIN
