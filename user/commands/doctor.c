// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "commands/commands.h"
#include "source/flight/region.h"
#include "source/module/device.h"
#include "source/perf/page_cache.h"
#include "version.h"

static const struct {
	u32 feature;
	const char *name;
	const char *gives;
	const char *remedy;
} features[] = {
	{ PAGETRAIL_FEATURE_PAGE_CACHE, "page cache", "loaded, evicted and resident bytes",
	  "the kernel needs CONFIG_TRACEPOINTS: set CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS" },
	{ PAGETRAIL_FEATURE_FAULTS, "page faults", "their files, offsets and stacks",
	  "the kernel needs CONFIG_PERF_EVENTS" },
	{ PAGETRAIL_FEATURE_FAULT_WAIT, "fault wait", "the time that faults take",
	  "on ARM it needs Linux 5.9 or later" },
	{ PAGETRAIL_FEATURE_ACCESSES, "reads, writes", "which pages were never used",
	  "the kernel needs CONFIG_KPROBES, and tracepoints" },
	{ PAGETRAIL_FEATURE_SIGNALS, "crashes", "the signal, the address and the stack",
	  "the kernel needs tracepoints" },
	{ PAGETRAIL_FEATURE_KERNEL_STACKS, "kernel stacks", "the kernel's part of each stack",
	  "the kernel needs CONFIG_STACKTRACE" },
	{ PAGETRAIL_FEATURE_KERNEL_NAMES, "kernel names", "whatever kptr_restrict says",
	  "the kernel needs CONFIG_KALLSYMS, or give 'report' a --vmlinux" },
};

static void print_session(const struct device *device)
{
	const struct pagetrail_info *info = &device->info;
	AUTO_FREE char *target = device_describe_target(device);

	printf("%-15s", "session");
	if (info->state == PAGETRAIL_STATE_IDLE) {
		puts("none, so no hook is attached");
		return;
	}
	if (info->state == PAGETRAIL_STATE_STOPPED)
		fputs(device_has_target(device) ? "has stopped counting " : "has stopped waiting for ",
		      stdout);
	else
		fputs(device_has_target(device) ? "counts " : "waits for ", stdout);
	text_print(stdout, target);
	if (info->from_parameters) {
		puts(" for the module's parameters: 'pagetrail dump' reads it");
		return;
	}
	printf(" for pid %d (", info->reader_pid);
	text_print(stdout, info->reader_comm);
	puts(")");
}

static void print_flight_recorder(const struct device *device)
{
	struct pagetrail_flight flight = flight_status(device);

	printf("%-15s", "after a reset");
	if (flight.state == PAGETRAIL_FLIGHT_NONE)
		puts("no: the flight recorder needs reserved memory: see docs/flight-recorder.md");
	else if (flight.state == PAGETRAIL_FLIGHT_UNREAD)
		puts("the flight recorder holds unread snapshots, and writes no new ones: run 'pagetrail recover'");
	else
		printf("yes: the flight recorder has %s\n", format_size(flight.size).text);
}

static void print_perf_events(void)
{
	const char *problem = page_cache_problem();

	printf("%-15s", "perf events");
	if (problem)
		printf("no: they cannot take the module's place: %s\n", problem);
	else
		printf("yes: with no module, loads and their stacks, evictions, reloads and faults;\n%-15s%s\n",
		       "", "not which pages were used, fault wait, crashes or anonymous memory");
}

static int run(int argc, char **argv)
{
	CLEANUP(device_close) struct device device = { .fd = -1 };
	struct utsname system = {};

	if (next_option(&doctor_command, argc, argv, ":", (struct option[]){ {} }) != -1 ||
	    optind < argc) {
		notice("%s: doctor takes no arguments: leave it out", argv[argc - 1]);
		return EXIT_USAGE;
	}

	uname(&system);
	printf("%-15s%s, interface %d\n", "tool", PAGETRAIL_VERSION, PAGETRAIL_INTERFACE_VERSION);
	printf("%-15s%s on %s, pages of %s\n", "kernel", system.release, system.machine,
	       format_size(sysconf(_SC_PAGESIZE)).text);
	print_perf_events();
	fflush(stdout);
	if (device_open(&device))
		return EXIT_FAILURE;

	printf("%-15sloaded, interface %u\n", "module", device.info.version);
	print_session(&device);
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		bool has = device.info.features & features[i].feature;

		printf("%-15s%s: %s\n", features[i].name, has ? "yes" : "no",
		       has ? features[i].gives : features[i].remedy);
	}
	print_flight_recorder(&device);
	return EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say what this kernel can give, and how to get the rest",
	.help = "usage: pagetrail doctor\n"
		"\n"
		"Says what this kernel can give, and how to get the rest.  The exit status is 0\n"
		"if the module is ready for use.\n",
	.run = run,
};
