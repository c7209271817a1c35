// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "android/wrap.h"
#include "base/message.h"
#include "base/units.h"
#include "commands/repeat.h"
#include "commands/runs.h"
#include "commands/target.h"
#include "report/report.h"
#include "source/heap/source.h"
#include "source/recorder.h"

struct record_options {
	struct recorder_options recorder;
	struct target target;
	u64 nr_runs;		/* 0 without --repeat */
	bool quiet;
};

enum {
	OPT_COLD = 256,
	OPT_REPEAT,
	OPT_QUIET,
	OPT_BUFFER_SIZE,
	OPT_STACK_SIZE,
	OPT_MAX_SIZE,
	OPT_MAX_FILES,
	OPT_NO_UNWIND,
	OPT_EXACT_USE,
	OPT_ANON,
	OPT_HEAP,
	OPT_HEAP_INTERVAL,
	OPT_SOURCE,
	OPT_CPU,
	OPT_FREQ,
	OPT_PERIOD,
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

static int parse_option(struct recorder_options *options, int option)
{
	struct source_options *source = &options->source;
	u64 count = 0;
	int error = 0;

	switch (option) {
	case 'o':
		return parse_recording_name(optarg, &options->output);
	case 't':
		return parse_duration("-t", optarg, &options->limit_ns);
	case OPT_BUFFER_SIZE:
		return parse_capped("--buffer-size", optarg, SOURCE_MAX_BUFFER_SIZE, &source->buffer_size);
	case OPT_STACK_SIZE:
		return parse_capped("--stack-size", optarg, SOURCE_MAX_STACK_SIZE, &source->stack_size);
	case OPT_MAX_SIZE:
		error = parse_size("--max-size", optarg, &options->max_size);
		if (!error && options->max_size < SPOOL_MIN_LIMIT)
			error = fail("--max-size: %s is too little for a recording: give at least %s",
				     optarg, format_size(SPOOL_MIN_LIMIT).text);
		break;
	case OPT_MAX_FILES:
		error = parse_count("--max-files", optarg, SOURCE_MAX_FILES, &count);
		source->max_files = count;
		break;
	case OPT_NO_UNWIND:
		options->finish.no_unwind = true;
		break;
	case OPT_EXACT_USE:
		source->exact_use = true;
		break;
	case OPT_ANON:
		source->anon = true;
		break;
	case OPT_HEAP:
		source->heap = true;
		break;
	case OPT_HEAP_INTERVAL:
		return parse_capped("--heap-interval", optarg, HEAP_MAX_INTERVAL, &source->heap_interval);
	case OPT_SOURCE:
		return parse_source(optarg, &source->source);
	case OPT_CPU:
		source->cpu = true;
		break;
	case OPT_FREQ:
		return parse_count("--freq", optarg, SOURCE_MAX_FREQUENCY, &source->frequency);
	case OPT_PERIOD:
		return parse_count("--period", optarg, INT64_MAX, &source->period);
	}
	return error;
}

static int check_measures(const struct source_options *options)
{
	const char *about_memory = options->exact_use ? "--exact-use" :
				   options->anon ? "--anon" :
				   options->heap ? "--heap" :
				   options->max_files ? "--max-files" : NULL;

	if (options->heap_interval && !options->heap)
		return fail("--heap-interval is for sampling the heap: add --heap, or leave it out");
	if ((options->heap || options->anon) && target_is_wide(options->target))
		return fail("%s follows the memory of single programs: give a COMMAND or -n NAME, and leave out -a and --cgroup",
			    options->heap ? "--heap" : "--anon");
	if (options->heap && options->target->nr_pids)
		return fail("--heap cannot load its library into a running process: give the command after --, or an Android app with -n, or record with --anon");
	if (options->heap && options->source == SOURCE_PERF)
		return fail("--heap records alone or beside the module, not beside perf events: leave out --source");
	if (options->frequency && options->period)
		return fail("--freq and --period both say how often to sample: give one");
	if (!options->cpu && (options->frequency || options->period))
		return fail("%s is for CPU sampling: add --cpu, or leave it out",
			    options->period ? "--period" : "--freq");
	if (options->cpu && options->source == SOURCE_MODULE)
		return fail("--cpu samples with perf events, not with the module: leave out --source");
	if (options->cpu && about_memory)
		return fail("%s is about memory, which --cpu does not record: leave out one of them",
			    about_memory);
	return 0;
}

static int parse_options(struct record_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "time", required_argument, NULL, 't' },
		{ "cold", no_argument, NULL, OPT_COLD },
		{ "repeat", required_argument, NULL, OPT_REPEAT },
		{ "quiet", no_argument, NULL, OPT_QUIET },
		{ "buffer-size", required_argument, NULL, OPT_BUFFER_SIZE },
		{ "stack-size", required_argument, NULL, OPT_STACK_SIZE },
		{ "max-size", required_argument, NULL, OPT_MAX_SIZE },
		{ "max-files", required_argument, NULL, OPT_MAX_FILES },
		{ "no-unwind", no_argument, NULL, OPT_NO_UNWIND },
		{ "exact-use", no_argument, NULL, OPT_EXACT_USE },
		{ "anon", no_argument, NULL, OPT_ANON },
		{ "heap", no_argument, NULL, OPT_HEAP },
		{ "heap-interval", required_argument, NULL, OPT_HEAP_INTERVAL },
		{ "source", required_argument, NULL, OPT_SOURCE },
		{ "cpu", no_argument, NULL, OPT_CPU },
		{ "freq", required_argument, NULL, OPT_FREQ },
		{ "period", required_argument, NULL, OPT_PERIOD },
		TARGET_OPTIONS,
		{}
	};
	int option;

	while ((option = next_option(&record_command, argc, argv, "+:o:t:" TARGET_LETTERS,
				     names)) != -1) {
		options->recorder.cold |= option == OPT_COLD || option == OPT_REPEAT;
		if (option == OPT_REPEAT && parse_count("--repeat", optarg, MAX_RUNS, &options->nr_runs))
			return -1;
		options->quiet |= option == OPT_QUIET;
		if (parse_target_option(&options->target, option) ||
		    parse_option(&options->recorder, option))
			return -1;
	}
	if (options->nr_runs && optind == argc)
		return fail("--repeat has to start the program itself: give -- COMMAND");
	return check_measures(&options->recorder.source) ?:
	       parse_target_end(&options->target, &record_command, argv + optind, true);
}

/* The caches are dropped once the session is counting, so that no reload goes unseen. */
static int capture_target(struct recorder *recorder, bool quiet)
{
	const struct source_options *source = &recorder->options->source;
	bool wraps_app = source->heap && recorder->target->name;
	bool cold = recorder->options->cold;
	CLEANUP(wrap_deinit) struct wrap wrap = {};

	if ((wraps_app && wrap_plan(&wrap, recorder->target)) ||
	    recorder_open(recorder, sources_choose(source)) ||
	    (wraps_app && wrap_stop_app(&wrap, heap_source_folder(recorder->second ?: recorder->first))))
		return -1;
	if (cold)
		sync();
	if (recorder_start(recorder) || (cold && recorder_drop_caches(recorder, quiet)))
		return -1;
	return (wraps_app ? wrap_launch_app(&wrap, recorder) : 0) ?: recorder_run(recorder);
}

static int summarize(const struct recorder_options *options)
{
	CLEANUP(model_free) struct model model = {};

	if (options->finish.no_unwind) {
		notice("wrote %s with raw stacks: 'pagetrail report -i %s --sysroot DIR' unwinds them",
		       options->output, options->output);
		return 0;
	}
	if (model_load(&model, options->output, &(struct model_options){}))
		return -1;
	/* With a command, standard output is the command's own. */
	report_summary(options->source.target->command ? stderr : stdout, &model);
	fflush(stdout);
	notice("wrote %s: for the flame graph, run 'pagetrail report -i %s -o pagetrail.html'",
	       options->output, options->output);
	return 0;
}

static int record(void *context, const char *output)
{
	struct record_options *options = context;
	struct recorder recorder;
	int error;

	options->recorder.output = output;
	recorder_init(&recorder, &options->recorder);
	error = capture_target(&recorder, options->quiet || options->nr_runs);
	error = recorder_close(&recorder, error);
	if (!error && !options->quiet && !options->nr_runs)
		error = summarize(&options->recorder);
	return target_exit_status(&options->target, error);
}

static int run(int argc, char **argv)
{
	struct record_options options = { .recorder.source.target = &options.target };

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	if (options.nr_runs)
		return repeat_recording(options.recorder.output ?: DEFAULT_RUNS, options.nr_runs, record,
					&options);
	return record(&options, options.recorder.output ?: DEFAULT_RECORDING);
}

const struct command record_command = {
	.name = "record",
	.summary = "record what a process loads, with the stacks that load it",
	.help = "usage: pagetrail record [OPTIONS] TARGET\n"
		"\n"
		"Records until the target and its children have exited, or Ctrl-C.\n"
		"\n"
		TARGET_HELP
		"\n"
		"  -o FILE             the recording (" DEFAULT_RECORDING ")\n"
		"  -t SECONDS          end this long after the target was found; a COMMAND then\n"
		"                      gets SIGTERM\n"
		"  --cold              sync and drop the caches first\n"
		"  --quiet             print no summary\n"
		"  --repeat N          make N cold runs of a COMMAND, for diff; -o then names a\n"
		"                      folder (" DEFAULT_RUNS ")\n"
		"  --source SOURCE     module or perf; by default, perf events are used only if\n"
		"                      the module is not loaded\n"
		"  --exact-use         turn fault-around off, system-wide, to narrow maybe-used\n"
		"  --anon              also sample anonymous memory, to find what grows\n"
		"  --heap              also sample malloc, new and mmap, to find what leaks; needs\n"
		"                      no module, but a COMMAND, or an Android app to restart\n"
		"  --heap-interval SIZE  the mean bytes between samples (32K); 1 takes all\n"
		"  --cpu               sample CPU time instead, which needs no module\n"
		"  --freq HZ           with --cpu: samples a second (1000), or\n"
		"  --period N          one sample for every N events\n"
		"  --buffer-size SIZE  the buffer for each CPU (512K)\n"
		"  --stack-size SIZE   the most to copy from a user stack (128K)\n"
		"  --max-size SIZE     bound the spool; past it, only totals are kept\n"
		"  --max-files N       how many files get rows of their own (16384)\n"
		"  --no-unwind         keep raw stacks, to unwind on another machine\n",
	.run = run,
};
