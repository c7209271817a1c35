// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "commands/commands.h"
#include "model/builder.h"
#include "report/report.h"
#include "source/conditions.h"
#include "source/module/capture.h"
#include "source/spool.h"
#include "system/near_names.h"
#include "system/process.h"

#define MOST_TRIES 20

struct dump_options {
	enum report_format format;
	const char *recording;
	bool stop;
};

static int parse_options(struct dump_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "recording", required_argument, NULL, 'r' },
		{ "stop", no_argument, NULL, 's' },
		{}
	};
	int option;

	while ((option = next_option(&dump_command, argc, argv, ":", names)) != -1) {
		if (option == 'r')
			options->recording = optarg;
		else if (option == 's')
			options->stop = true;
		else if (!strcmp(optarg, "json"))
			options->format = FORMAT_JSON;
		else if (!strcmp(optarg, "text"))
			options->format = FORMAT_TEXT;
		else
			return fail("--format: '%s' is not a format of dump: choose text or json", optarg);
	}
	if (optind < argc)
		return fail("%s: dump takes only options: see 'pagetrail dump --help'", argv[optind]);
	return 0;
}

static const char *target_kind(const struct device *device)
{
	if (device_is_wide(device))
		return *device->info.cgroup ? "cgroup" : "all";
	return *device->info.name ? "name" : "pid";
}

/* A session does not say what was done to the caches, or whether it follows children. */
static int put_conditions(const struct device *device, struct record_sink *sink)
{
	const struct record_condition conditions[] = {
		{ CONDITION_SOURCE, .text = "module" },
		{ CONDITION_TARGET, .text = target_kind(device) },
	};

	return conditions_put(sink, conditions, ARRAY_SIZE(conditions)) ?: conditions_put_system(sink);
}

static int snapshot(struct device *device, struct record_sink *sink, struct spool *spool)
{
	CLEANUP(capture_deinit) struct capture capture = {};
	const struct target target = {};
	struct pagetrail_status status;
	AUTO_FREE char *command = NULL;

	if (device_status(device, &status))
		return -1;
	/* The pid of a process that has gone may be another's by now. */
	if (*device->info.name)
		command = xstrdup(device->info.name);
	else if (device_is_wide(device))
		command = device_describe_target(device);
	else if (status.nr_processes)
		command = describe_process(device->info.target_pid);
	else
		command = xasprintf("pid %d", device->info.target_pid);
	if (capture_init(&capture, device, sink, spool, &target, command) ||
	    put_conditions(device, sink))
		return -1;
	return capture_end(&capture, END_SNAPSHOT);
}

/* Returns 1 if the module has moved some to the row for other files meanwhile. */
static int try_counters(struct device *device, struct model *model)
{
	CLEANUP(builder_deinit) struct builder builder;
	const struct pagetrail_info before = device->info;

	model_free(model);
	builder_init(&builder, model, DEVICE_PATH);
	builder.counters_only = true;
	if (snapshot(device, &builder.sink, NULL) || device_refresh(device))
		return -1;
	builder_complete(&builder);
	return device_has_released(device, &before);
}

static int read_counters(struct device *device, struct model *model)
{
	int result = 1;

	for (int tries = 0; result > 0 && tries < MOST_TRIES; tries++)
		result = try_counters(device, model);
	return result > 0 ? fail("files come and go faster than their counters can be read: add --stop") : result;
}

/* Its counters are all zero, and a recording would replace an earlier one with nothing. */
static int explain_waiting(const struct device *device, const struct dump_options *options)
{
	AUTO_FREE char *near = near_names(device->info.name);

	if (options->recording)
		return fail("no process has taken the name %s yet, so there is nothing to record: wait, or leave out --recording",
			    device->info.name);
	notice("no process has taken the name %s yet%s%s", device->info.name,
	       near ? ": near names are " : "", near ?: "");
	return 0;
}

static int dump(struct device *device, const struct dump_options *options)
{
	const struct report_options report = { .format = options->format, .counters_only = true };
	CLEANUP(model_free) struct model model = {};
	CLEANUP(spool_close) struct spool spool = {};

	if (!device_has_target(device) && explain_waiting(device, options))
		return -1;
	if ((options->recording || options->stop) && device_claim(device))
		return -1;
	if (options->recording && spool_open(&spool, options->recording, 0))
		return -1;
	if (options->stop && device_stop(device))
		return -1;
	if (options->recording && snapshot(device, &spool.sink, &spool))
		return -1;
	/* Before finishing, which reads the binaries. */
	if (read_counters(device, &model) || report_write(stdout, &model, &report))
		return -1;
	if (options->recording && spool_finish(&spool, options->recording, &(struct finish_options){}))
		return -1;

	/* The session has the only copy of the figures until they are out. */
	if (fflush(stdout) || ferror(stdout))
		return fail("cannot write to standard output, so the session is kept: send it elsewhere");
	return options->stop ? device_end(device) : 0;
}

static int run(int argc, char **argv)
{
	CLEANUP(device_close) struct device device = { .fd = -1 };
	struct dump_options options = {};

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	return device_open(&device) || dump(&device, &options) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command dump_command = {
	.name = "dump",
	.summary = "print the counters of the module's session",
	.help = "usage: pagetrail dump [OPTIONS]\n"
		"\n"
		"Prints what has been counted since 'insmod pagetrail.ko pid=PID' (or name=NAME,\n"
		"all=1 or cgroup=PATH), or by a running 'pagetrail record'.\n"
		"\n"
		"  --format text|json\n"
		"  --recording FILE    also move the events, with their stacks, into a recording\n"
		"  --stop              end the session\n",
	.run = run,
};
