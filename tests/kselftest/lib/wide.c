// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/module.h"
#include "lib/system.h"
#include "lib/wide.h"

const char *with_kernel_frames(const json_t *report, const char *pattern)
{
	const json_t *conditions = json_object_get(json_object_get(report, "recording"), "conditions");
	bool has_kernel_frames = strcmp(string(conditions, "source"), "perf") != 0 || perf_gives_kernel_stacks();

	return has_kernel_frames ? text("%s;*", pattern) : pattern;
}

void check_nested(const json_t *report, const char *path, long long size)
{
	const char *stacks = folded(path, "");

	if (cached_bytes(path) != size)
		fail("%lld bytes of %s are cached, not %lld", cached_bytes(path), path, size);
	check_touched(report, path, size);
	if (weight(stacks, with_kernel_frames(report, FROM_MAIN NEST)) != size)
		fail("%s should have %lld bytes under " NEST ", but has:\n%.3000s", path, size, stacks);
}

/* A kernel thread reads a loop device's image. */
void check_all_is_every_task_but_the_recorder(const char *source, long long size)
{
	struct process *earlier, *recorder;
	char page[4096];
	json_t *result;

	create_file("earliers", size);
	create_file("laters", size);
	create_file("image", MiB(1));
	earlier = start_paused("nest earliers");
	recorder = start_recording("--source %s -a", source);
	complete(earlier);
	run("workload nest laters");
	must(read(open(attach_loop("image"), O_RDONLY), page, sizeof(page)) == sizeof(page));
	await(file_size("pagetrail.data.spool"));
	must(!kill(recorder->pid, SIGINT));
	succeed(recorder);

	result = report("");
	check_nested(result, "earliers", size);
	check_nested(result, "laters", size);
	if (!cached_bytes("image") || cached_bytes("image") != loaded(result, "image"))
		fail("%lld bytes of the image are cached, and %lld were recorded", cached_bytes("image"),
		     loaded(result, "image"));
	check_stacks(folded("image", ""), with_kernel_frames(result, "\\[kernel\\]"));
	if (has_row(result, "pagetrail.data.spool"))
		fail("the recorder has counted its own spool");
}

void check_command_only_ends_the_recording(const char *source, long long size)
{
	struct process *other, *recorder;
	json_t *result;

	create_file("commands", size);
	create_file("others", size);
	other = start_paused("nest others");
	recorder = start("pagetrail record --source %s -a -- workload pause nest commands exit 7", source);
	await_pause(recorder);
	complete(other);
	resume(recorder);
	if (finish(recorder)->status != 7)
		fail("the status is %d, not the command's: %s", recorder->status, recorder->errors);

	result = report("");
	check_nested(result, "commands", size);
	check_nested(result, "others", size);
}
