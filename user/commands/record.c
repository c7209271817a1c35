// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "capture/caches.h"
#include "capture/fault_around.h"
#include "capture/signals.h"
#include "capture/watch.h"
#include "commands/commands.h"
#include "commands/complete.h"
#include "commands/target.h"
#include "report/report.h"

#define ANON_SAMPLE_BYTES	(64U << 10)
#define RECORDER_NICE		-10

struct record_options {
	const char *output;
	struct pagetrail_start start;
	u64 limit_ns;
	u64 max_size;
	bool cold;
	bool exact_use;
	bool no_unwind;
};

struct recorder {
	const struct record_options *options;
	struct device device;
	struct target target;
	struct guardian guardian;
	struct spool spool;
	struct capture capture;
};

enum {
	OPT_COLD = 256,
	OPT_BUFFER_SIZE,
	OPT_STACK_SIZE,
	OPT_MAX_SIZE,
	OPT_MAX_FILES,
	OPT_NO_UNWIND,
	OPT_EXACT_USE,
	OPT_ANON,
};

/* Sizes that other tools need are accepted, and capped. */
static int parse_capped(const char *option, const char *text, u32 most, u32 *size)
{
	u64 wanted;

	if (parse_size(option, text, &wanted))
		return -1;
	if (wanted > most)
		notice("%s: using %s, which is the most", option, format_size(most).text);
	*size = max(min(wanted, most), 1);
	return 0;
}

static int parse_option(struct record_options *options, int option)
{
	struct pagetrail_start *start = &options->start;
	u64 count = 0;
	int error = 0;

	switch (option) {
	case 'o':
		options->output = optarg;
		if (!*optarg || !strcmp(optarg, "-"))
			error = fail("-o: a recording needs a file: give its name");
		break;
	case 't':
		return parse_duration("-t", optarg, &options->limit_ns);
	case OPT_COLD:
		options->cold = true;
		break;
	case OPT_BUFFER_SIZE:
		return parse_capped("--buffer-size", optarg, PAGETRAIL_MAX_RING_SIZE, &start->ring_size);
	case OPT_STACK_SIZE:
		return parse_capped("--stack-size", optarg, PAGETRAIL_MAX_STACK_SIZE, &start->stack_size);
	case OPT_MAX_SIZE:
		error = parse_size("--max-size", optarg, &options->max_size);
		if (!error && options->max_size < SPOOL_MIN_LIMIT)
			error = fail("--max-size: %s is too little for a recording: give at least %s",
				     optarg, format_size(SPOOL_MIN_LIMIT).text);
		break;
	case OPT_MAX_FILES:
		error = parse_count("--max-files", optarg, PAGETRAIL_MAX_FILES, &count);
		start->max_files = count;
		break;
	case OPT_NO_UNWIND:
		options->no_unwind = true;
		break;
	case OPT_EXACT_USE:
		options->exact_use = true;
		break;
	case OPT_ANON:
		start->anon_interval = max(ANON_SAMPLE_BYTES / sysconf(_SC_PAGESIZE), 1);
		break;
	}
	return error;
}

static int parse_options(struct record_options *options, struct target *target, int argc, char **argv)
{
	static const struct option names[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "time", required_argument, NULL, 't' },
		{ "cold", no_argument, NULL, OPT_COLD },
		{ "buffer-size", required_argument, NULL, OPT_BUFFER_SIZE },
		{ "stack-size", required_argument, NULL, OPT_STACK_SIZE },
		{ "max-size", required_argument, NULL, OPT_MAX_SIZE },
		{ "max-files", required_argument, NULL, OPT_MAX_FILES },
		{ "no-unwind", no_argument, NULL, OPT_NO_UNWIND },
		{ "exact-use", no_argument, NULL, OPT_EXACT_USE },
		{ "anon", no_argument, NULL, OPT_ANON },
		TARGET_OPTIONS,
		{}
	};
	int option;

	while ((option = next_option(&record_command, argc, argv, "+:o:t:" TARGET_LETTERS, names)) != -1)
		if (parse_target_option(target, option) || parse_option(options, option))
			return -1;
	return parse_target_end(target, &record_command, argv + optind, true);
}

/* The caches are dropped once the session is counting, so that no reload goes unseen. */
static int begin(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct pagetrail_start start = options->start;
	AUTO_FREE char *description = target_describe(&recorder->target);

	if (options->exact_use && fault_around_disable(&recorder->guardian, &recorder->device.info))
		return -1;
	start.fault_around_pages = fault_around_pages(recorder->device.info.page_size);
	if (options->cold)
		sync();
	if (target_start(&recorder->target, &recorder->device, &start) ||
	    spool_open(&recorder->spool, options->output, options->max_size))
		return -1;
	if (capture_init(&recorder->capture, &recorder->device, &recorder->spool.sink,
			 &recorder->spool, description) || (options->cold && caches_drop()))
		goto nothing_recorded;

	/* On one CPU, the rings are only drained if we get to run. */
	setpriority(PRIO_PROCESS, 0, RECORDER_NICE);
	if (recorder->target.pid)
		notice("recording pid %d", recorder->device.info.target_pid);
	if (!target_release(&recorder->target))
		return 0;

nothing_recorded:
	spool_remove(&recorder->spool);
	return -1;
}

static int capture_target(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	enum end_reason reason;
	int signals;

	if (device_open(&recorder->device) || device_check_idle(&recorder->device))
		return -1;
	/* Before the signals and the priority change, as the command would inherit them. */
	if (target_prepare(&recorder->target))
		return -1;
	signals = signals_open();
	if (signals < 0 || begin(recorder) ||
	    watch(&recorder->capture, &recorder->target.child, signals, options->limit_ns, &reason) ||
	    device_stop(&recorder->device))
		return -1;
	return capture_end(&recorder->capture, reason);
}

static int summarize(const struct record_options *options)
{
	CLEANUP(model_free) struct model model = {};

	if (options->no_unwind) {
		notice("wrote %s with raw stacks: 'pagetrail report -i %s --sysroot DIR' unwinds them",
		       options->output, options->output);
		return 0;
	}
	if (model_load(&model, options->output, &(struct model_options){}))
		return -1;
	report_summary(stdout, &model);
	fflush(stdout);
	notice("wrote %s: for the flame graph, run 'pagetrail report -i %s -o pagetrail.html'",
	       options->output, options->output);
	return 0;
}

static int record(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	int error = capture_target(recorder);

	/* Finishing needs the memory more, and the next recorder the device. */
	capture_deinit(&recorder->capture);
	guardian_restore(&recorder->guardian);
	device_close(&recorder->device);
	child_terminate(&recorder->target.child);
	setpriority(PRIO_PROCESS, 0, 0);

	if (!error)
		error = complete_recording(&recorder->spool, &recorder->device.info, options->output,
					   options->no_unwind);
	spool_close(&recorder->spool);
	return error ?: summarize(options);
}

static int run(int argc, char **argv)
{
	struct record_options options = { .output = DEFAULT_RECORDING };
	struct recorder recorder = { .options = &options, .device.fd = -1 };

	if (parse_options(&options, &recorder.target, argc, argv))
		return EXIT_USAGE;
	return target_exit_status(&recorder.target, record(&recorder));
}

const struct command record_command = {
	.name = "record",
	.summary = "record what a process loads, with the stacks that load it",
	.help = "usage: pagetrail record [OPTIONS] -- COMMAND [ARGUMENT...]\n"
		"       pagetrail record [OPTIONS] -p PID\n"
		"\n"
		"Records until the target and its children have exited, or Ctrl-C.\n"
		"\n"
		"  -o FILE             the recording (" DEFAULT_RECORDING ")\n"
		"  -p PID              attach to a running process\n"
		"  -t SECONDS          end after this long; a COMMAND then gets SIGTERM\n"
		"  --cold              sync and drop the caches first\n"
		"  --exact-use         turn fault-around off, system-wide, to narrow maybe-used\n"
		"  --anon              also sample anonymous memory, to find what grows\n"
		"  --no-children       do not follow the processes that the target starts\n"
		"  --buffer-size SIZE  the buffer for each CPU (512K)\n"
		"  --stack-size SIZE   the most to copy from a user stack (128K)\n"
		"  --max-size SIZE     bound the spool; past it, only totals are kept\n"
		"  --max-files N       how many files get rows of their own (16384)\n"
		"  --no-unwind         keep raw stacks, to unwind on another machine\n",
	.run = run,
};
