// SPDX-License-Identifier: GPL-2.0
/*
 * The flight recorder, as far as it needs no reset: unloading the module in the
 * middle of a session leaves unread snapshots too.  Only the MiB at
 * $PAGETRAIL_SPARE_MEMORY is written to, never a board's own region.
 */
#include <glob.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>

#include "lib/report.h"
#include "suite.h"
#include "uapi/pagetrail_flight.h"

#define SIZE pages(48)

static const char *region_at(unsigned long long address, long long size)
{
	return text("flight_address=%#llx flight_size=%lld", address, size);
}

static unsigned long long need_spare_memory(void)
{
	const char *address = getenv("PAGETRAIL_SPARE_MEMORY");

	if (!address)
		skip("PAGETRAIL_SPARE_MEMORY is not the address of a reserved MiB");
	return strtoull(address, NULL, 0);
}

/* Loads the module with an erased region, and returns the parameters for it. */
static const char *need_region(long long size)
{
	const char *region = region_at(need_spare_memory(), size);

	module_reload("%s", region);
	run("pagetrail recover --discard");
	return region;
}

static int call(unsigned long command, void *argument)
{
	int fd = device_open(), error = error_of(ioctl(fd, command, argument));

	close(fd);
	return error;
}

static struct pagetrail_flight status(void)
{
	struct pagetrail_flight flight = {};

	must(!call(PAGETRAIL_IOC_FLIGHT_READ, &flight));
	return flight;
}

static char *copy_region(void)
{
	struct pagetrail_flight flight = status();
	char *copy = malloc(flight.size);

	flight.buffer = (unsigned long)copy;
	must(copy && !call(PAGETRAIL_IOC_FLIGHT_READ, &flight));
	return copy;
}

static void save_region(const char *path)
{
	FILE *file = fopen(path, "we");

	must(file && fwrite(copy_region(), status().size, 1, file) == 1 && !fclose(file));
}

static int release(unsigned long long generation)
{
	return call(PAGETRAIL_IOC_FLIGHT_RELEASE, &(struct pagetrail_flight_release){ generation });
}

/* The first may have been under way already. */
static void await_snapshots(unsigned int count)
{
	unsigned long long generation = status().generation;

	await(status().generation > generation + count);
}

/* Returns the counters as they were before the module was unloaded and loaded again. */
static json_t *leave_unread(const char *region, const char *steps)
{
	struct process *target = start_paused("%s pause", steps);
	json_t *counters;

	module_reload("%s pid=%d", region, target->pid);
	advance(target);
	counters = dump("");
	module_reload("%s", region);
	complete(target);
	return counters;
}

/* Files of one page, named 0 to @count - 1.  Returns the steps that touch them. */
static const char *create_small_files(int count)
{
	const char *steps = "";

	for (int i = 0; i < count; i++) {
		create_sparse_file(text("%d", i), pages(1));
		steps = text("%s touch %d", steps, i);
	}
	return steps;
}

/* Leaves the module with no region, as the other programs expect it. */
#define FLIGHT_CASE(name)			\
	static void name(void);			\
	CASE(name)				\
	{					\
		name();				\
		module_reload("%s", "");	\
	}					\
	static void name(void)

CASE(without_a_region_nothing_changes)
{
	glob_t nodes;

	if (!glob("/proc/device-tree/reserved-memory/flight-recorder*", 0, NULL, &nodes))
		skip("the device tree has a region");
	module_reload("pid=%d", getpid());
	EXPECT_EQ(PAGETRAIL_FLIGHT_NONE, status().state);
	EXPECT_EQ(0, status().size);
	EXPECT_EQ(ENODEV, release(0));
	EXPECT_FALSE(strstr(read_text("/proc/iomem"), "pagetrail"));
	refused(start("pagetrail recover"), 1, "flight_address=");
	EXPECT_FALSE(exists("pagetrail.data"));
}

CASE(a_misshapen_region_fails_the_load)
{
	unsigned long long address = need_spare_memory();

	module_unload();
	EXPECT_EQ(EINVAL, module_try_load(region_at(address, 0)));
	EXPECT_EQ(EINVAL, module_try_load(region_at(address, KiB(8))));
	EXPECT_EQ(EINVAL, module_try_load(region_at(address, MiB(17))));
	EXPECT_EQ(EINVAL, module_try_load(region_at(address, KiB(64) + 8)));
	EXPECT_EQ(EINVAL, module_try_load(region_at(address + 8, KiB(64))));
	EXPECT_EQ(EINVAL, module_try_load(region_at(-KiB(64), KiB(128))));
	EXPECT_EQ(EINVAL, module_try_load("flight_size=65536"));
}

/* With no session, even a load that wrongly succeeded would write nothing. */
CASE(system_ram_and_devices_are_refused)
{
	char *lines = read_text("/proc/iomem"), *line;
	int tried = 0;

	need_spare_memory();
	module_unload();
	while ((line = strsep(&lines, "\n"))) {
		unsigned long long first = strtoull(line, &line, 16);
		unsigned long long end = *line ? strtoull(line + 1, NULL, 16) + 1 : 0;

		if (!first || (first | end) % pages(1) ||
		    !(strstr(line, ": System RAM") || strstr(line, ": PCI Bus") || strstr(line, "pl011")))
			continue;
		EXPECT_EQ(EBUSY, module_try_load(region_at(first, KiB(64)))) TH_LOG("%s", line);
		/* Half in it, which memremap() would warn of. */
		EXPECT_EQ(EBUSY, module_try_load(region_at(end - KiB(64), KiB(128)))) TH_LOG("%s", line);
		tried++;
	}
	EXPECT_GT(tried, 0);
}

FLIGHT_CASE(the_counters_and_the_latest_events_are_recovered)
{
	const char *region = need_region(MiB(1));
	json_t *recovered;

	create_file("data", SIZE);
	leave_unread(region, "touch data");
	EXPECT_CONTAINS(read_text("/proc/iomem"), "pagetrail");
	EXPECT_EQ(PAGETRAIL_FLIGHT_UNREAD, status().state);
	EXPECT_CONTAINS(run("pagetrail recover")->errors, "unloaded");

	check_touched(report(""), "data", SIZE);
	recovered = report("--by thread --file data");
	EXPECT_STREQ("workload", string(json_object_get(recovered, "recording"), "command"));
	EXPECT_EQ(1, json_array_size(json_object_get(recovered, "threads")));
	row_with(json_object_get(recovered, "threads"), "name", "workload");

	EXPECT_EQ(PAGETRAIL_FLIGHT_READY, status().state);
	refused(start("pagetrail recover"), 1, "empty");
}

FLIGHT_CASE(nothing_overwrites_unread_snapshots)
{
	const char *region = need_region(KiB(64));
	const char *before;

	create_file("data", SIZE);
	create_file("later", SIZE);
	leave_unread(region, "touch data");
	before = copy_region();

	leave_unread(region, "touch later");
	run("pagetrail record -o other.data -- workload touch later");
	refused(start("pagetrail recover -o missing/file"), 1, "cannot write");
	must(!mkdir("memory", 0755));
	if (!mount("memory", "memory", "tmpfs", 0, NULL)) {
		EXPECT_CONTAINS(run("pagetrail recover -o memory/file")->errors, "kept");
	}
	module_reload("%s pid=%d", region, getpid());
	EXPECT_EQ(PAGETRAIL_FLIGHT_UNREAD, status().state);
	EXPECT_EQ(0, memcmp(before, copy_region(), KiB(64)));

	run("pagetrail recover");
	EXPECT_EQ(PAGETRAIL_FLIGHT_WRITING, status().state);
	await_snapshots(1);
	refused(start("pagetrail recover -o other.data"), 1, "pagetrail dump");
	EXPECT_EQ(EBUSY, release(status().generation));
	check_touched(report(""), "data", SIZE);
	EXPECT_FALSE(has_row(report(""), "later"));
}

FLIGHT_CASE(a_session_by_name_writes_once_it_has_its_target)
{
	const char *region = need_region(KiB(64));

	need_tracepoints();
	module_reload("%s name=nobody-has-it", region);
	module_reload("%s name=workload", region);
	EXPECT_EQ(PAGETRAIL_FLIGHT_WRITING, status().state);
	create_file("data", SIZE);
	run("workload touch data");
	module_reload("%s name=workload", region);
	EXPECT_EQ(PAGETRAIL_FLIGHT_UNREAD, status().state);

	run("pagetrail recover");
	check_touched(report(""), "data", SIZE);
	EXPECT_STREQ("workload", string(json_object_get(report(""), "recording"), "command"));
}

FLIGHT_CASE(a_normal_end_can_be_recovered_but_holds_nothing_up)
{
	const char *region = need_region(KiB(64));
	unsigned long long generation;

	create_file("first", SIZE);
	create_file("second", SIZE);
	run("pagetrail record -o other.data -- workload touch first");
	module_reload("%s", region);
	EXPECT_EQ(PAGETRAIL_FLIGHT_READY, status().state);
	generation = status().generation;

	run("pagetrail record -o other.data -- workload touch second");
	EXPECT_EQ(ESTALE, release(generation));
	EXPECT_CONTAINS(run("pagetrail recover")->errors, "normal end");
	check_touched(report(""), "second", SIZE);
	EXPECT_FALSE(has_row(report(""), "first"));
}

FLIGHT_CASE(when_not_all_fit_the_largest_keep_their_names_and_totals_stay_exact)
{
	static const char *const fields[] = { "major_faults", "minor_faults", "loaded_bytes" };
	const char *region, *steps;
	json_t *counters, *recovered;

	if (pages(1) > KiB(16))
		skip("the smallest region has room for all the files");
	region = need_region(KiB(16));
	steps = create_small_files(100);
	create_file("early", SIZE);
	create_file("late", SIZE);
	counters = leave_unread(region, text("touch early %s touch late", steps));
	EXPECT_CONTAINS(run("pagetrail recover")->errors, "did not fit");

	recovered = report("");
	check_touched(recovered, "early", SIZE);
	check_touched(recovered, "late", SIZE);
	row_with(json_object_get(recovered, "files"), "kind", "other");
	for (int i = 0; i < (has_tracepoints() ? 3 : 2); i++) {
		EXPECT_EQ(total(counters, fields[i]), total(recovered, fields[i]));
	}
}

FLIGHT_CASE(a_damaged_snapshot_gives_way_to_the_whole_one)
{
	const char *region = need_region(KiB(512));
	struct process *target;

	/* With an event for each of its faults, a snapshot reaches past the first page. */
	create_sparse_file("data", pages(pages(1) / 64));
	target = start_paused("touch data pause");
	module_reload("%s pid=%d", region, target->pid);
	advance(target);
	await_snapshots(2);

	module_reload("%s", region_at(need_spare_memory() + pages(1), KiB(64)));
	run("pagetrail recover --discard");
	module_reload("%s", region);
	EXPECT_EQ(PAGETRAIL_FLIGHT_UNREAD, status().state);
	EXPECT_CONTAINS(run("pagetrail recover")->errors, "torn or damaged");
	check_touched(report(""), "data", file_size("data"));
}

FLIGHT_CASE(paths_follow_a_filesystem_to_its_new_device_and_mount_point)
{
	const char *region = need_region(KiB(64));
	struct stat old;
	const char *label;

	mount_new("ext4", MiB(16), "before");
	create_file("before/data", SIZE);
	must(!stat("before", &old));
	label = text("[%u:%u]/data", major(old.st_dev), minor(old.st_dev));
	leave_unread(region, "touch before/data");
	save_region("image");
	must(!umount("before"));

	run("pagetrail recover -i image");
	row_with(json_object_get(report(""), "files"), "path", label);
	/* The first loop device is still attached, so this is another. */
	mount_image("ext4", "before.img", "after");
	run("pagetrail recover");
	check_touched(report(""), "after/data", SIZE);
}

FLIGHT_CASE(a_bad_buffer_is_refused)
{
	struct pagetrail_flight flight = { .buffer = 8, .size = KiB(64) - 1 };

	need_region(KiB(64));
	EXPECT_EQ(ERANGE, call(PAGETRAIL_IOC_FLIGHT_READ, &flight));
	flight.size++;
	EXPECT_EQ(EFAULT, call(PAGETRAIL_IOC_FLIGHT_READ, &flight));
}

TEST_HARNESS_MAIN
