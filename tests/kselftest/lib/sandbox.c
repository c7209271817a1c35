// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <libgen.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/module.h"
#include "lib/process.h"
#include "lib/sandbox.h"
#include "lib/system.h"

static const char *folder;
static struct setting {
	const char *path;
	const char *old_value;
} changed[4];
static size_t nr_changed;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	remove(path);
	return 0;
}

static void remove_folder(void)
{
	nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void add_workloads_to_path(void)
{
	char *program = realpath("/proc/self/exe", NULL);

	must(program);
	must(!setenv("PATH", text("%s/workloads:%s", dirname(program), getenv("PATH") ?: ""), 1));
}

static bool is_on_a_disk(const char *path)
{
	struct statfs status;

	return !statfs(path, &status) && status.f_type != TMPFS_MAGIC &&
	       (unsigned int)status.f_type != RAMFS_MAGIC;
}

static void enter_folder(void)
{
	const char *scratch = getenv("PAGETRAIL_SCRATCH") ?: "/var/tmp";

	if (!is_on_a_disk(scratch))
		skip("%s is no folder on a disk: set PAGETRAIL_SCRATCH", scratch);
	folder = text("%s/pagetrail-%d", realpath(scratch, NULL), getpid());
	remove_folder();
	must(!mkdir(folder, 0755) && !chdir(folder));
	must(!unsetenv("PWD"));

	must(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

void sandbox_enter(void)
{
	if (geteuid())
		skip("needs root");
	add_workloads_to_path();
	if (!find_program("pagetrail"))
		fail("pagetrail is not on PATH");
	module_reset();
	enter_folder();
}

static void unmount_all_inside(void)
{
	char *mounts = read_text("/proc/self/mounts");

	while ((mounts = strstr(mounts, text(" %s/", folder)))) {
		mounts++;
		umount2(strsep(&mounts, " "), MNT_DETACH);
	}
}

void sandbox_leave(void)
{
	static bool leaving;

	/* A helper that fails in here comes back through the teardown. */
	if (leaving)
		return;
	leaving = true;

	kill_all_started();
	for (size_t i = nr_changed; i; i--)
		write_text(changed[i - 1].path, changed[i - 1].old_value);
	unmount_all_inside();
	remove_folder();
	module_end_session();
}

void change_setting(const char *path, const char *value)
{
	const char *old_value = read_text(path);

	must(nr_changed < sizeof(changed) / sizeof(*changed));
	changed[nr_changed++] = (struct setting){ path, old_value };
	write_text(path, value);
}

void use_small_readahead(void)
{
	if (readahead_setting())
		change_setting(readahead_setting(), "128");
}
