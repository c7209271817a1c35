// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "cli.h"
#include "source/module/names.h"

enum { MOUNTS_OURS, MOUNTS_TARGETS };

static void set_table(struct mounts *mounts, size_t number, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	vector_at(&mounts->tables, number)->fd = -1;
	mounts->nr_open = mounts->tables.count;
	mounts_parse(mounts, &mounts->tables.items[number], copy);
}

static void begin(struct mounts *mounts, const char *text)
{
	*mounts = (struct mounts){};
	set_table(mounts, MOUNTS_OURS, text);
}

static void assert_named(struct mounts *mounts, u32 kind, u32 minor, const char *path,
			 const char *expected)
{
	const struct pagetrail_file file = { .kind = kind, .major = 999, .minor = minor, .inode = 2 };
	struct record_file record;
	AUTO_FREE char *name = name_file(mounts, &file, path, &record);

	assert_string_equal(name, expected);
}

#define assert_path(mounts, ...) assert_named(mounts, PAGETRAIL_KIND_REGULAR, __VA_ARGS__)

TEST(a_path_goes_through_a_mount_that_shows_it)
{
	struct mounts mounts;

	begin(&mounts,
	      "22 20 999:1 /data /bound rw shared:1 master:2 - f2fs /dev/b rw\n"
	      "20 1 999:0 / / rw - ext4 /dev/a rw\n"
	      "21 20 999:1 / /my\\040disk rw - f2fs /dev/b rw\n"
	      "23 21 0:30 / /my\\040disk/data/hidden rw - tmpfs none rw\n"
	      "24 20 999:2 /etc/hosts /hosts rw - ext4 /dev/c rw\n"
	      "not a mount\n");
	assert_path(&mounts, 0, "/bin/sh", "/bin/sh");
	assert_path(&mounts, 1, "/data/x", "/my disk/data/x");
	assert_path(&mounts, 1, "/data/hidden/x", "/bound/hidden/x");
	assert_path(&mounts, 2, "/etc/hosts", "/hosts");
	assert_path(&mounts, 2, "/etc/hosts2", "[999:2]/etc/hosts2");
	mounts_deinit(&mounts);
}

TEST(the_targets_mounts_and_past_ones_come_second)
{
	struct mounts mounts;

	begin(&mounts, "20 1 999:0 / /was rw - ext4 a rw\n21 1 999:1 / /old rw - ext4 b rw\n");
	set_table(&mounts, MOUNTS_OURS, "20 1 999:1 / /new rw - ext4 b rw\n");
	set_table(&mounts, MOUNTS_TARGETS,
		  "30 1 999:1 / /its rw - ext4 b rw\n31 1 999:2 / /own rw - ext4 c rw\n");
	assert_path(&mounts, 0, "/f", "/was/f");
	assert_path(&mounts, 1, "/f", "/new/f");
	assert_path(&mounts, 2, "/f", "/own/f");
	mounts_deinit(&mounts);
}

/* As Android's IncrementalService mounts it. */
#define INCFS_MOUNTS(top)									\
	"20 1 999:0 / " top "/data rw - f2fs /dev/block/dm-5 rw\n"				\
	"21 20 999:1 / " top "/data/incremental/MT_data_app_vmdl703/mount rw shared:46 - incremental-fs /proc/self/fd/15 rw\n" \
	"22 20 999:1 /st_9_1 " top "/data/app/~~Xy== rw shared:46 - incremental-fs /proc/self/fd/15 rw\n"
#define INCFS_STORE "/incremental/MT_data_app_vmdl703/backing_store"

TEST(a_file_on_incfs_is_named_in_its_apps_folder)
{
	struct mounts mounts;

	begin(&mounts, INCFS_MOUNTS(""));
	assert_path(&mounts, 1, "/st_9_1/com.example-Ab==/base.apk",
		    "/data/app/~~Xy==/com.example-Ab==/base.apk");
	assert_path(&mounts, 1, "/.log", "/data/incremental/MT_data_app_vmdl703/mount/.log");
	mounts_deinit(&mounts);
}

TEST(a_backing_file_is_named_after_the_apps_file)
{
	struct pagetrail_file file = {
		.kind = PAGETRAIL_KIND_REGULAR, .major = 999, .flags = PAGETRAIL_FILE_BACKING,
	};
	struct record_file record;
	struct mounts mounts;
	char *name;

	begin(&mounts, INCFS_MOUNTS(""));
	name = name_file(&mounts, &file, INCFS_STORE "/st_9_1/com.example-Ab==/base.apk", &record);
	assert_string_equal(name, "[incfs backing file of /data/app/~~Xy==/com.example-Ab==/base.apk]");
	assert_int_equal(record.kind, FILE_METADATA);
	free(name);
	name = name_file(&mounts, &file, "/other/backing_store/x", &record);
	assert_string_equal(name, "[backing file /data/other/backing_store/x]");
	free(name);
	mounts_deinit(&mounts);
}

TEST(a_file_on_incfs_that_was_met_under_its_id_gets_its_apps_name)
{
	struct pagetrail_file file = { .kind = PAGETRAIL_KIND_REGULAR, .major = 999, .minor = 1 };
	const char *apk = "./data/app/~~Xy==/com.example-Ab==/base.apk";
	struct record_file record;
	struct mounts mounts;
	struct stat status;
	char *name;

	for (const char *slash = apk + 1; (slash = strchr(slash + 1, '/'));) {
		AUTO_FREE char *folder = xasprintf("%.*s", (int)(slash - apk), apk);

		assert_int_equal(mkdir(folder, 0755), 0);
	}
	assert_int_equal(mknod("data/app/~~Xy==/other", S_IFREG | 0644, 0), 0);
	assert_int_equal(mknod(apk, S_IFREG | 0644, 0), 0);
	assert_int_equal(stat(apk, &status), 0);
	file.inode = status.st_ino;
	begin(&mounts, INCFS_MOUNTS("."));
	name = name_file_again(&mounts, &file, "/.index/0123456789abcdef0123456789abcdef", &record);
	assert_string_equal(name, apk);
	assert_int_equal(record.flags & FILE_DELETED, 0);
	free(name);

	file.minor = 0;
	file.flags = PAGETRAIL_FILE_BACKING;
	name = name_file_again(&mounts, &file, INCFS_STORE "/.index/0123456789abcdef0123456789abcdef", &record);
	assert_string_equal(name, "[incfs backing file of ./data/app/~~Xy==/com.example-Ab==/base.apk]");
	free(name);
	mounts_deinit(&mounts);
}

TEST(metadata_gets_a_label)
{
	struct mounts mounts;

	begin(&mounts, "20 1 999:0 / /data rw - f2fs a rw\n");
	assert_named(&mounts, PAGETRAIL_KIND_INTERNAL, 0, "", "[f2fs metadata of /data: inode 2]");
	assert_named(&mounts, PAGETRAIL_KIND_DIRECTORY, 0, "/", "[directory /data]");
	assert_named(&mounts, PAGETRAIL_KIND_BLOCK_DEVICE, 5, "", "[block device 999:5]");
	assert_named(&mounts, PAGETRAIL_KIND_OTHER, 0, "", "[other files]");
	mounts_deinit(&mounts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_path_goes_through_a_mount_that_shows_it),
		cmocka_unit_test(the_targets_mounts_and_past_ones_come_second),
		cmocka_unit_test(a_file_on_incfs_is_named_in_its_apps_folder),
		cmocka_unit_test(a_backing_file_is_named_after_the_apps_file),
		CLI_TEST(a_file_on_incfs_that_was_met_under_its_id_gets_its_apps_name),
		cmocka_unit_test(metadata_gets_a_label),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
