// SPDX-License-Identifier: GPL-2.0
/* What becomes of a recording when the power fails, and in a folder that others can write. */
#include <sys/mount.h>

#include "lib/report.h"
#include "suite.h"

#define SIZE pages(16)

/* The image holds only what has reached the loop device, as a card would. */
static bool survives_a_power_cut(void)
{
	static int attempt;
	const char *folder = text("after-%d", attempt), *image = text("after-%d.img", attempt);
	struct process *reader;

	attempt++;
	copy_file("card.img", image);
	mount_image("ext4", image, folder);
	reader = try("pagetrail report -i %s/out --metric faults --format folded --file */data", folder);
	if (reader->status || weight(reader->output, "*") * pages(1) < SIZE)
		return false;
	check_stacks(reader->output, FROM_MAIN NEST "*");
	return true;
}

CASE(power_cut_leaves_what_was_spooled)
{
	struct process *target;

	need_program("mkfs.ext4");
	create_sparse_file("card.img", MiB(8));
	run("mkfs.ext4 -q -F -b 4096 -O ^metadata_csum,^metadata_csum_seed,^orphan_file card.img");
	mount_image("ext4", "card.img", "card");
	/* Neither the journal's timer nor writeback is to do the recorder's work. */
	must(!mount(NULL, "card", NULL, MS_REMOUNT, "commit=3600"));
	change_setting("/proc/sys/vm/dirty_writeback_centisecs", "0");

	create_sparse_file("data", SIZE);
	target = start_paused("nest data pause");
	attach(target, "-o card/out");
	advance(target);
	await_spooled("card/out.spool", "data");
	await(survives_a_power_cut());
}

CASE(failed_run_leaves_the_earlier_recording)
{
	struct process *target, *recorder;

	create_sparse_file("data", SIZE);
	run("pagetrail record -- workload nest data");
	EXPECT_NE(0, try("pagetrail record -- ./no-such-program")->status);
	check_touched(report(""), "data", SIZE);

	target = start_paused("exit 0");
	recorder = attach(target, "");
	await(exists("pagetrail.data.spool"));
	kill_and_finish(recorder, SIGKILL);
	check_touched(report(""), "data", SIZE);
}

CASE(planted_symlinks_are_not_followed)
{
	static const char *const names[] = { "out", "out.spool", "page.html" };

	if (scratch_is_fat())
		skip("FAT has no symlinks");
	write_text("precious", "untouched");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		must(!symlink("precious", names[i]) && !lchown(names[i], NOBODY, NOBODY));
	create_sparse_file("data", SIZE);

	/* It may refuse a spool that is not its own, but must then work without it. */
	if (try("pagetrail record -o out -- workload nest data")->status) {
		must(!unlink("out.spool"));
		run("pagetrail record -o out -- workload nest data");
	}
	run("pagetrail report -i out -o page.html");
	EXPECT_STREQ("untouched", read_text("precious"));
	check_touched(report("-i out"), "data", SIZE);
}

CASE(fifo_in_a_programs_place_blocks_nothing)
{
	struct process *target, *recorder;

	if (scratch_is_fat())
		skip("FAT has no FIFOs");
	copy_file(need_program("workload"), "program");
	must(!chmod("program", 0755));
	create_sparse_file("data", SIZE);
	target = start("./program pause nest data pause");
	await_pause(target);
	recorder = attach(target, "");
	advance(target);
	await(!has_open_tree() || has_open(recorder, file_size("program")));
	must(!mkfifo("fifo", 0666) && !rename("fifo", "program"));
	complete(target);
	succeed(recorder);
	check_touched(report(""), "data", SIZE);
	check_stacks(folded("data", ""), has_open_tree() ? FROM_MAIN NEST "*" : "\\[truncated\\];*");
}

TEST_HARNESS_MAIN
