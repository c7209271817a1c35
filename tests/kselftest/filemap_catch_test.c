// SPDX-License-Identifier: GPL-2.0
/* filemap_catch, in a pid namespace that holds stand-ins for Android. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>

#include "lib/report.h"
#include "suite.h"
#include "workloads/android.h"

#define SIZE		pages(8)
#define OUTPUTS		"/data/local/tmp"
#define CAPTURE		OUTPUTS "/filemap.perf.data"
#define INODE_TABLE	OUTPUTS "/filemap_inode.json"
#define CUE		"drop cache done\n"
#define CPU0		"/sys/devices/system/cpu/cpu0"
#define FLOOR		CPU0 "/cpufreq/scaling_min_freq"
/* Of equal length, as a write to a real file does not shorten it. */
#define SLOW		"1000000\n"
#define FAST		"2800000\n"

#define SCRIPT(body)	"#!/bin/sh\necho \"${0##*/}\" \"$@\" >>" LOG "\n" body "\n"
#define STOP		"echo stop ${1:-zygote} >" INIT_FIFO
#define AM		"echo $1 $2 >" ZYGOTE_FIFO

static int our_pids, phones_pids;

static void mount_tmpfs(const char *folder)
{
	mkdir(folder, 0755);
	must(!mount("tmpfs", folder, "tmpfs", 0, NULL));
}

static void install(const char *name, const char *script)
{
	write_text(text(SYSTEM_BIN "/%s", name), script);
}

static void install_system(void)
{
	static const char *const programs[] = {
		"app_process64", "mediaserver64", "audioserver", "light@2.0-service"
	};

	need_filesystem("tmpfs");
	mount_tmpfs(RUN);
	mkdir("/data", 0755);
	mkdir("/data/local", 0755);
	mount_tmpfs(OUTPUTS);
	must(!mkdir(SYSTEM_BIN, 0755) && !mkfifo(INIT_FIFO, 0600) && !mkfifo(ZYGOTE_FIFO, 0600));
	write_text(LOG, "");
	for (size_t i = 0; i < sizeof(programs) / sizeof(*programs); i++)
		must(!symlink(find_program("android"), text(SYSTEM_BIN "/%s", programs[i])));
	must(!symlink(find_program("pagetrail"), SYSTEM_BIN "/filemap_catch"));
	install("getprop", "#!/bin/sh\ncat " PROPERTIES "\n");
	install("stop", SCRIPT(STOP));
	install("start", SCRIPT("echo start ${1:-zygote} >" INIT_FIFO));
	install("am", SCRIPT(AM));
	must(!setenv("PATH", text("%s:%s", absolute(SYSTEM_BIN), getenv("PATH")), 1));
}

static void create_files(void)
{
	char *stems = text("zygote media audio light systemui screenshot notes game");

	for (const char *stem; (stem = strsep(&stems, " "));) {
		create_sparse_file(text("%s.forked", stem), SIZE);
		create_sparse_file(text("%s.renamed", stem), SIZE);
		create_sparse_file(text("%s.data", stem), SIZE);
		create_sparse_file(text("%s.mapped", stem), SIZE);
	}
}

static int logged(const char *line)
{
	return count_occurrences(text("\n%s", read_text(LOG)), text("\n%s\n", line));
}

static void await_up(const char *name, int times)
{
	await(logged(text("up %s", name)) >= times);
}

/* With the umask of su. */
static void enter_phone(void)
{
	must(!unshare(CLONE_NEWNS) && !mount("proc", "/proc", "proc", 0, NULL));
	umask(077);
}

static struct process *start_on_phone(const char *command)
{
	struct process *process;

	must(!setns(phones_pids, CLONE_NEWPID));
	process = start_prepared(enter_phone, "%s", command);
	must(!setns(our_pids, CLONE_NEWPID));
	return process;
}

static void boot(void)
{
	struct process *init;

	our_pids = open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC);
	if (our_pids < 0)
		skip("the kernel has no pid namespaces, so there can be no stand-in for init");
	install_system();
	create_files();
	must(!unshare(CLONE_NEWPID));
	init = start_prepared(enter_phone, "android init");
	phones_pids = open(text("/proc/%d/ns/pid", init->pid), O_RDONLY | O_CLOEXEC);
	must(phones_pids >= 0 && !setns(our_pids, CLONE_NEWPID));
	await(count_occurrences(read_text(LOG), "up ") == 6 && exists(PROPERTIES));
}

static struct process *catch(const char *options)
{
	return start_on_phone(text("filemap_catch %s", options));
}

static void await_words(struct process *catcher, int fd, const char *words)
{
	await(strstr(read_descriptor(fd), words) || process_state(catcher->pid) == 'Z');
	if (!strstr(read_descriptor(fd), words))
		fail("'%s' ended without saying '%s': %s", catcher->command, words,
		     finish(catcher)->errors);
}

/* Ends it by Ctrl-C once the process has been born again, so that no time limit is raced. */
static json_t *end_when_up(struct process *catcher, const char *name, int times)
{
	await_words(catcher, catcher->errors_fd, text("recording %s", name));
	await_up(name, times);
	succeed(kill_and_finish(catcher, SIGINT));
	return report("-i " CAPTURE);
}

static json_t *catch_rebirth(const char *name, const char *options)
{
	int times = logged(text("up %s", name)) + 1;

	return end_when_up(catch(text("-p %s -t 600 %s", name, options)), name, times);
}

/* What the old process had mapped is only loaded again if that had gone before the drop. */
static void check_cold_start(const json_t *result, const char *stem)
{
	check_touched(result, text("%s.data", stem), SIZE);
	if (has_tracepoints()) {
		EXPECT_EQ(SIZE, loaded(result, text("%s.mapped", stem)));
	}
}

static int mode_of(const char *path)
{
	struct stat status;

	must(!stat(path, &status));
	return status.st_mode & 0777;
}

static const char *dev_inode(const char *path)
{
	struct stat status;

	must(!stat(path, &status));
	return text("%u_%llu", major(status.st_dev) << 20 | minor(status.st_dev),
		    (unsigned long long)status.st_ino);
}

CASE(systemui_with_a_restart_of_android_and_the_inode_table)
{
	struct process *catcher;
	long long began_ms, samples;
	json_t *result;

	boot();
	began_ms = now_ms();
	catcher = succeed(catch("-p " SYSTEMUI " -s -d"));
	EXPECT_GE(now_ms() - began_ms, 10000);
	EXPECT_EQ(1, logged("stop"));
	EXPECT_EQ(1, logged("start"));

	result = report("-i " CAPTURE);
	check_cold_start(result, "systemui");
	check_touched(result, "systemui.renamed", SIZE);
	EXPECT_FALSE(has_row(result, "screenshot.data"));
	EXPECT_FALSE(has_row(result, "zygote.data"));
	samples = has_tracepoints() ? total(result, "loaded_bytes") / pages(1) :
				      total(result, "major_faults") + total(result, "minor_faults");
	EXPECT_STREQ(text(CUE "Samples recorded: %lld. Samples lost: 0.\n", samples), catcher->output);

	EXPECT_EQ(0644, mode_of(CAPTURE));
	EXPECT_EQ(0644, mode_of(INODE_TABLE));
	EXPECT_CONTAINS(read_text(INODE_TABLE), absolute("systemui.data"));
	run("pagetrail report -i " CAPTURE " -o out.html --inode_file " INODE_TABLE);
	if (!scratch_is_fat()) {
		result = report(text("-i " CAPTURE " --dev_inode %s", dev_inode("systemui.data")));
		check_touched(result, "systemui.data", SIZE);
		EXPECT_EQ(1, json_array_size(json_object_get(result, "files")));
	}
}

CASE(an_app_is_counted_from_the_fork_of_a_zygote_that_is_itself_new)
{
	boot();
	check_touched(catch_rebirth(SYSTEMUI, "-s -f zygote64"), "systemui.forked", SIZE);
	check_touched(catch_rebirth(SYSTEMUI, "-s -f zygote64 -b"), "systemui.forked", SIZE);
	check_cold_start(report("-i " CAPTURE), "systemui");
	EXPECT_FALSE(exists(INODE_TABLE));
}

CASE(zygote64_is_caught_although_the_shell_dies)
{
	struct process *catcher;
	json_t *result;

	boot();
	install("stop", SCRIPT("kill -HUP $PPID; " STOP));
	catcher = catch("-p zygote64 -s -t 600 --no-children");
	result = end_when_up(catcher, "zygote64", 2);
	check_cold_start(result, "zygote");
	EXPECT_FALSE(has_row(result, "systemui.data"));

	/* It has loaded much as app_process64 by the time it takes its name. */
	check_touched(catch_rebirth("zygote64", "-s -f 1"), "zygote.forked", SIZE);
}

CASE(the_capture_is_written_although_nobody_reads_the_messages)
{
	struct process *shell;

	boot();
	shell = start_on_phone("sh -c 'filemap_catch -p " GAME " -t 600 2>&1 | true'");
	await(device_info().state == PAGETRAIL_STATE_WAITING);
	run("am start " GAME);
	finish(shell);
	check_touched(report("-i " CAPTURE), "game.data", SIZE);
}

CASE(services_that_outlive_stop_are_caught)
{
	boot();
	check_cold_start(catch_rebirth("mediaserver64", "-s"), "media");
	EXPECT_EQ(1, logged("stop media"));
	check_cold_start(catch_rebirth("audioserver", "-s -k -f 1 -b"), "audio");
	EXPECT_EQ(0, logged("stop audioserver"));
	EXPECT_EQ(2, logged("start"));
}

CASE(a_service_is_stopped_under_inits_name_for_it_or_killed)
{
	boot();
	check_cold_start(catch_rebirth("light@2.0-service", "-m 1048576 -u 4096M"), "light");
	EXPECT_EQ(1, logged("stop vendor.light"));
	check_cold_start(catch_rebirth("mediaserver64", "-k -f 1"), "media");
	EXPECT_EQ(1, count_occurrences(read_text(LOG), "stop"));
}

CASE(an_app_is_force_stopped_and_started_on_the_cue)
{
	struct process *catcher;

	boot();
	run("am start " NOTES);
	await_up(NOTES, 1);
	catcher = catch("-p " NOTES " -t 600 -e filemap:mm_filemap_add_to_page_cache -m 1048576");
	await_words(catcher, catcher->output_fd, CUE);
	EXPECT_EQ(1, logged("am force-stop " NOTES));
	EXPECT_EQ(MiB(2), device_info().ring_size);
	run("am start " NOTES);
	check_cold_start(end_when_up(catcher, NOTES, 2), "notes");
	EXPECT_EQ(0, logged("stop"));
}

CASE(an_app_that_is_back_before_am_returns_is_caught_and_the_old_one_is_not)
{
	boot();
	install("am", SCRIPT(AM "; echo start $2 >" ZYGOTE_FIFO "\n"
			     "until [ $(grep -cx \"up $2\" " LOG ") = 2 ]; do sleep 0.1; done"));
	check_touched(catch_rebirth(SYSTEMUI, ""), "systemui.data", SIZE);
	check_touched(catch_rebirth(SCREENSHOT, "-k"), "screenshot.data", SIZE);
}

CASE(cpu_cycles_are_sampled_from_birth)
{
	struct process *catcher;
	char *stacks;

	boot();
	module_unload();
	catcher = catch("-p " GAME " -t 600 -e cpu-cycles -n f500 -o game.data");
	await_words(catcher, catcher->output_fd, CUE);
	run("am start " GAME);
	EXPECT_CONTAINS(succeed(catcher)->output, CUE "Samples recorded: ");
	EXPECT_FALSE(strstr(catcher->output, "recorded: 0."));
	stacks = run("pagetrail report -i game.data --format folded")->output;
	EXPECT_GT(weight(stacks, "*;step_play*") * 2, weight(stacks, "*")) TH_LOG("%.2000s", stacks);
}

/* Android is down and the clock is up when "stop" does this to its caller. */
static struct process *disturb(const char *stop)
{
	int times = logged("up " SYSTEMUI) + 1;
	struct process *catcher;

	install("stop", text(SCRIPT("cp " FLOOR " " RUN "/floor; %s"), stop));
	catcher = finish(catch("-p " NOTES " -s -c 0_0 --wait 0.1"));
	await_up(SYSTEMUI, times);
	EXPECT_STREQ(FAST, read_text(RUN "/floor"));
	await(!strcmp(read_text(FLOOR), SLOW));
	EXPECT_STREQ("earlier", read_text(CAPTURE));
	return catcher;
}

CASE(android_and_the_clocks_come_back_whatever_happens)
{
	boot();
	mount_tmpfs(CPU0);
	must(!mkdir(CPU0 "/cpufreq", 0755));
	write_text(FLOOR, SLOW);
	write_text(CPU0 "/cpufreq/scaling_max_freq", FAST);
	write_text(CAPTURE, "earlier");

	EXPECT_CONTAINS(disturb(STOP)->errors, "gave up after");
	EXPECT_CONTAINS(disturb(STOP "; echo no luck; exit 1")->errors, "'stop' failed: no luck");
	EXPECT_CONTAINS(disturb(STOP "; kill -INT $PPID")->errors, "interrupted");
	/* The restorer's "start" must wait for this "stop". */
	EXPECT_EQ(128 + SIGKILL, disturb("kill -KILL $PPID; sleep 1; " STOP)->status);
	EXPECT_EQ(4, logged("start"));
}

CASE(nothing_is_stopped_for_a_run_that_cannot_succeed)
{
	boot();
	refused(catch("-s"), 2, "-p");
	refused(catch("-p a -s -m 1000"), 2, "power of two");
	refused(catch("-p a -s -e cache-misses"), 2, "cpu-cycles");
	refused(catch("-p a -s -n 4000"), 2, "f4000");
	refused(catch("-p a -s -c 4,5_"), 2, "4,5_6,7");
	refused(catch("-p a -s -x"), 2, "see 'filemap_catch --help'");
	refused(catch("-p a -s -c 0_1000"), 1, "CPU 1000");
	refused(catch("-p a -s -o absent/capture"), 1, "absent/capture");
	EXPECT_EQ(0, logged("stop"));
	EXPECT_CONTAINS(succeed(catch("-h"))->output, CAPTURE);
}

CASE(the_module_beside_it_is_loaded)
{
	boot();
	module_unload();
	must(!unlink(SYSTEM_BIN "/filemap_catch") && !symlink("tool", SYSTEM_BIN "/filemap_catch"));
	copy_file(find_program("pagetrail"), SYSTEM_BIN "/tool");
	refused(catch("--source module -p audioserver"), 1, "no pagetrail.ko beside");

	copy_file(getenv("PAGETRAIL_MODULE"), SYSTEM_BIN "/pagetrail.ko");
	must(!chown(SYSTEM_BIN "/pagetrail.ko", NOBODY, NOBODY));
	refused(catch("-p audioserver"), 1, "belongs neither");
	must(!chown(SYSTEM_BIN "/pagetrail.ko", 0, 0));
	check_cold_start(catch_rebirth("audioserver", ""), "audio");
}

CASE(with_no_module_perf_events_record_an_app_from_its_fork)
{
	json_t *result;

	need_tracepoints();
	boot();
	module_unload();
	result = catch_rebirth("com.android.systemui", "-f zygote64 -s -d");
	check_cold_start(result, "systemui");
	check_touched(result, "systemui.forked", SIZE);
	EXPECT_FALSE(has_row(result, "screenshot.data"));
	EXPECT_CONTAINS(read_text(INODE_TABLE), absolute("systemui.data"));
}

TEST_HARNESS_MAIN
