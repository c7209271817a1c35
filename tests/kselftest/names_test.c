// SPDX-License-Identifier: GPL-2.0
/* One row for each file, under a path that the user can open. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(8)

static void make_folder(const char *path)
{
	must(!mkdir(path, 0755));
}

static bool is_deleted(const json_t *result, const char *path)
{
	return json_is_true(json_object_get(file_row(result, path), "deleted"));
}

/* As on Android's kernel.  The small kernels that have no seccomp have no handles either. */
static void lose_file_handles(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_open_by_handle_at, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ ARRAY_SIZE(code), code });
}

static void check_renamed_and_deleted(void (*prepare)(void), const char *folder)
{
	const char *renamed = text("%s/renamed", folder), *deleted = text("%s/deleted", folder);
	struct process *recorder;
	json_t *result;

	create_file(renamed, SIZE);
	create_file(deleted, SIZE);
	recorder = start_prepared(prepare, "pagetrail record -- workload touch %s touch %s pause",
				  renamed, deleted);
	await_pause(recorder);
	must(!rename(renamed, text("%s/new name", folder)) && !unlink(deleted));
	complete(recorder);

	result = report("");
	check_touched(result, renamed, SIZE);
	EXPECT_FALSE(is_deleted(result, renamed));
	if (has_tracepoints()) {
		EXPECT_TRUE(is_deleted(result, deleted));
	}
}

CASE(renamed_file_is_not_called_deleted)
{
	make_folder("with");
	make_folder("without");
	check_renamed_and_deleted(NULL, "with");
	check_renamed_and_deleted(lose_file_handles, "without");
}

CASE(renamed_file_on_fat_is_not_called_deleted)
{
	mount_new("vfat", MiB(8), "card");
	check_renamed_and_deleted(NULL, "card");
}

CASE(deleted_file_keeps_its_name)
{
	json_t *result;

	create_file("data", SIZE);
	run("pagetrail record -- workload touch data remove data");
	result = report("");
	check_touched(result, "data", SIZE);
	if (has_tracepoints()) {
		EXPECT_TRUE(is_deleted(result, "data"));
		EXPECT_EQ(0, figure(file_row(result, "data"), "resident_bytes"));
	}
}

CASE(new_file_on_a_freed_inode_has_its_own_row)
{
	json_t *result;

	need_tracepoints();
	run("pagetrail record -- workload append 3 old remove old append 5 new");
	result = report("");
	EXPECT_EQ(pages(3), loaded(result, "old"));
	EXPECT_EQ(pages(5), loaded(result, "new"));
}

CASE(long_path_is_whole)
{
	const char *path = ".";

	for (int depth = 0; depth < 30; depth++) {
		path = text("%s/%0100d", path, depth);
		make_folder(path);
	}
	path = text("%s/data", path + strlen("./"));
	create_file(path, SIZE);
	run("pagetrail record -- workload touch %s", path);
	check_touched(report(""), path, SIZE);
}

CASE(odd_names_stay_text)
{
	const char *odd = "a \"b\"\n\033[31m<é>\\";
	json_t *result, *row;
	int with_hex = 0;
	size_t i;

	if (scratch_is_fat())
		skip("FAT refuses such names");
	create_file(odd, SIZE);
	create_file("\xff", SIZE);
	run("pagetrail record -- workload touch '%s' touch \xff", odd);

	result = report("");
	check_touched(result, odd, SIZE);
	json_array_foreach(json_object_get(result, "files"), i, row) {
		const char *hex = json_string_value(json_object_get(row, "path_hex"));

		with_hex += hex && !strcmp(hex + strlen(hex) - 4, "2fff");
	}
	EXPECT_EQ(1, with_hex);
	EXPECT_NULL(strchr(run("pagetrail report")->output, '\033'));
}

/* Requires so many rows named "data", each a file of its own that can be opened. */
static void check_rows_named_data(int expected, long long loaded_each)
{
	json_t *result = report(""), *row;
	int count = 0;
	size_t i;

	json_array_foreach(json_object_get(result, "files"), i, row) {
		const char *path = string(row, "path");

		if (strcmp(basename(path), "data") != 0)
			continue;
		count++;
		EXPECT_EQ(SIZE, file_size(path));
		EXPECT_EQ(row, file_row(result, path));
		if (has_tracepoints()) {
			EXPECT_EQ(loaded_each, loaded(result, path));
		}
	}
	EXPECT_EQ(expected, count);
}

CASE(bind_mount_is_one_file)
{
	make_folder("real");
	make_folder("bound");
	create_file("real/data", SIZE);
	must(!mount("real", "bound", NULL, MS_BIND, NULL));
	run("pagetrail record -- workload touch bound/data touch real/data");
	check_rows_named_data(1, SIZE);
}

CASE(bind_mount_is_the_only_way_to_the_file)
{
	mount_new("ext4", MiB(8), "disk");
	make_folder("disk/folder");
	make_folder("bound here");
	create_file("disk/folder/data", SIZE);
	must(!mount("disk/folder", "bound here", NULL, MS_BIND, NULL) && !umount("disk"));
	run("pagetrail record -- workload touch 'bound here/data'");
	check_touched(report(""), "bound here/data", SIZE);
}

CASE(filesystem_that_comes_and_goes_is_named)
{
	struct process *recorder = start("pagetrail record -- workload pause touch disk/data pause");

	await_pause(recorder);
	mount_new("ext4", MiB(8), "disk");
	create_file("disk/data", SIZE);
	advance(recorder);
	await_spooled("pagetrail.data.spool", "disk/data");
	/* A reference held by the module would make this fail, or the kernel complain. */
	ASSERT_EQ(0, error_of(umount("disk")));
	complete(recorder);
	check_touched(report(""), "disk/data", SIZE);
}

CASE(overlayfs_before_and_after_copy_up)
{
	need_filesystem("overlay");
	if (scratch_is_fat())
		skip("overlayfs cannot write to FAT");
	make_folder("lower");
	make_folder("upper");
	make_folder("work");
	make_folder("merged");
	create_file("lower/data", SIZE);
	must(!mount("overlay", "merged", "overlay", 0, "lowerdir=lower,upperdir=upper,workdir=work"));

	run("pagetrail record -- workload touch merged/data");
	check_rows_named_data(1, SIZE);

	make_cold("lower/data");
	run("pagetrail record -- workload touch merged/data append 0 merged/data touch merged/data");
	ASSERT_TRUE(exists("upper/data"));
	check_rows_named_data(2, SIZE);
}

CASE(btrfs_subvolumes_with_one_inode_number)
{
	struct stat first, second;
	json_t *result;

	need_program("btrfs");
	mount_new("btrfs", MiB(256), "disk");
	run("btrfs subvolume create disk/first");
	run("btrfs subvolume create disk/second");
	create_file("disk/first/data", SIZE);
	create_file("disk/second/data", 2 * SIZE);
	must(!stat("disk/first/data", &first) && !stat("disk/second/data", &second));
	ASSERT_EQ(first.st_ino, second.st_ino);

	run("pagetrail record -- workload touch disk/first/data touch disk/second/data");
	result = report("");
	check_touched(result, "disk/first/data", SIZE);
	check_touched(result, "disk/second/data", 2 * SIZE);
}

CASE(fat_file_is_one_row_across_drop_caches)
{
	struct stat before, after;
	struct process *recorder;

	mount_new("vfat", MiB(8), "card");
	create_file("card/data", SIZE);
	must(!stat("card/data", &before));
	recorder = start("pagetrail record -- workload touch card/data pause touch card/data");
	await_pause(recorder);
	/* Each stat() gives the dentry, and then the inode, a second chance. */
	await((drop_caches(), drop_caches(), drop_caches(),
	       !stat("card/data", &after) && after.st_ino != before.st_ino));
	complete(recorder);
	check_touched(report(""), "card/data", 2 * SIZE);
}

static const char *device_number(const char *device)
{
	struct stat status;

	must(!stat(device, &status));
	return text("%u:%u", major(status.st_rdev), minor(status.st_rdev));
}

/* Requires one row with a label for the cache of that block device, and returns its bytes. */
static long long loaded_from_device(const char *device)
{
	const char *number = device_number(device);
	json_t *row, *found = NULL;
	json_t *rows = json_object_get(report(""), "files");
	size_t i;

	json_array_foreach(rows, i, row) {
		if (!strcmp(json_string_value(json_object_get(row, "dev")) ?: "", number)) {
			ASSERT_NULL(found);
			found = row;
		}
	}
	EXPECT_STREQ("metadata", string(found, "kind"));
	EXPECT_EQ('[', *string(found, "path"));
	return figure(found, "loaded_bytes");
}

CASE(block_device_has_a_label)
{
	const char *device;

	need_tracepoints();
	create_sparse_file("image", MiB(1));
	device = attach_loop("image");
	run("pagetrail record -- workload read %s", device);
	EXPECT_EQ(MiB(1), cached_bytes(device));
	EXPECT_EQ(MiB(1), loaded_from_device(device));
}

CASE(filesystem_metadata_has_a_label)
{
	const char *device;

	need_tracepoints();
	mount_new("ext4", MiB(8), "disk");
	make_folder("disk/folder");
	for (int i = 0; i < 200; i++)
		write_text(text("disk/folder/%0100d", i), "");
	must(!umount("disk"));
	device = attach_loop("disk.img");
	must(!mount(device, "disk", "ext4", MS_RDONLY, NULL));

	run("pagetrail record -- workload list disk/folder");
	/* mincore() misses pages whose buffers were read one by one, but the names were read. */
	EXPECT_GE(loaded_from_device(device), 200 * 100);
}

TEST_HARNESS_MAIN
