// SPDX-License-Identifier: GPL-2.0
/* The command line of the simpleperf wrapper that pagetrail replaces on phones. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "android/cpus.h"
#include "android/loader.h"
#include "android/restart.h"
#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "commands/target.h"
#include "report/group.h"
#include "report/inodes.h"
#include "source/recorder.h"
#include "system/caches.h"
#include "system/signals.h"

#define DEFAULT_CAPTURE		"/data/local/tmp/filemap.perf.data"
#define INODE_TABLE		"/data/local/tmp/filemap_inode.json"
#define FILEMAP_EVENT		"filemap:mm_filemap_add_to_page_cache"
#define CPU_EVENT		"cpu-cycles"
#define DEFAULT_SECONDS		10
/* All of Android may have to start first. */
#define DEFAULT_WAIT_SECONDS	120
#define DEFAULT_BUFFER_PAGES	65536
/* For each CPU.  Ours holds no repeated stacks, and totals do not depend on it. */
#define MAX_BUFFER_SIZE		(2U << 20)

enum { OPT_SOURCE = 256 };

struct catch_options {
	struct recorder_options recorder;
	struct target target;
	struct cpus cpus;
	u64 buffer_pages;
	bool pinned;
	bool inode_table;
	bool restart_android;
	bool kill;
	bool start_first;
};

struct sample_counts {
	u64 recorded;
	u64 lost;
};

struct catcher {
	const struct catch_options *options;
	struct recorder recorder;
	struct restart restart;
	struct idle_work draining;
	int drain_error;
};

static int parse_event(struct source_options *options, const char *event)
{
	options->cpu = !strcmp(event, CPU_EVENT);
	if (!options->cpu && strcmp(event, FILEMAP_EVENT) != 0)
		return fail("-e: '%s' is not an event that can be recorded: choose " FILEMAP_EVENT " or " CPU_EVENT,
			    event);
	return 0;
}

static int parse_rate(struct source_options *options, const char *rate)
{
	options->frequency = 0;
	options->period = 0;
	if (*rate == 'c')
		return parse_count("-n c", rate + 1, INT64_MAX, &options->period);
	if (*rate == 'f')
		return parse_count("-n f", rate + 1, SOURCE_MAX_FREQUENCY, &options->frequency);
	return fail("-n: '%s' is not a rate: write c100000 for one sample every 100000 events, or f4000 for 4000 a second",
		    rate);
}

static int parse_pages(const char *text, u64 *pages)
{
	if (parse_count("-m", text, INT64_MAX, pages))
		return -1;
	if (*pages & (*pages - 1))
		return fail("-m: %s is not a power of two: give one such as %d", text,
			    DEFAULT_BUFFER_PAGES);
	return 0;
}

static int parse_option(struct catch_options *options, int option)
{
	struct recorder_options *recorder = &options->recorder;
	u64 unneeded;

	switch (option) {
	case 'p':
		return parse_target_name("-p", optarg, &options->target.name);
	case 'f':
		return parse_target_parent("-f", optarg, &options->target);
	case 't':
		return parse_duration("-t", optarg, &recorder->limit_ns);
	case 'o':
		return parse_recording_name(optarg, &recorder->output);
	case 'e':
		return parse_event(&recorder->source, optarg);
	case 'n':
		return parse_rate(&recorder->source, optarg);
	case 'm':
		return parse_pages(optarg, &options->buffer_pages);
	case 'u':
		/* Events go straight to the spool. */
		return parse_size("-u", optarg, &unneeded);
	case 'c':
		options->pinned = true;
		return cpus_parse("-c", optarg, &options->cpus);
	case 'd':
		options->inode_table = true;
		return 0;
	case 's':
		options->restart_android = true;
		return 0;
	case 'k':
		options->kill = true;
		return 0;
	case 'b':
		options->start_first = true;
		return 0;
	case OPT_SOURCE:
		return parse_source(optarg, &recorder->source.source);
	default:
		return parse_target_option(&options->target, option);
	}
}

static int parse_options(struct catch_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "source", required_argument, NULL, OPT_SOURCE },
		{ "wait", required_argument, NULL, OPT_WAIT },
		{ "no-children", no_argument, NULL, OPT_NO_CHILDREN },
		{}
	};
	struct source_options *source = &options->recorder.source;
	int option;

	while ((option = next_option(&filemap_catch_command, argc, argv, ":p:t:o:de:n:skf:bm:u:c:",
				     names)) != -1)
		if (parse_option(options, option))
			return -1;
	if (optind < argc)
		return fail("%s: filemap_catch takes only options: see 'filemap_catch --help'",
			    argv[optind]);
	if (!options->target.name)
		return fail("the target is missing: give its process name with -p");
	if (!source->cpu && (source->frequency || source->period))
		notice("-n is for -e " CPU_EVENT ": every page that is loaded is counted");
	return 0;
}

static int choose_source(struct catch_options *options, const char *called_as)
{
	struct source_options *source = &options->recorder.source;
	u64 page_size = sysconf(_SC_PAGESIZE), most;

	if (!source->cpu && source->source != SOURCE_PERF &&
	    load_module_beside(called_as, source->source == SOURCE_MODULE))
		return -1;
	most = sources_choose(source).types[0]->large_buffer_size ?: MAX_BUFFER_SIZE;
	source->buffer_size = min(options->buffer_pages, most / page_size) * page_size;
	return 0;
}

/* A failure must not keep Android from being started, so it waits its turn. */
static void drain(struct idle_work *idle_work)
{
	struct catcher *catcher = container_of(idle_work, struct catcher, draining);

	if (!catcher->drain_error)
		catcher->drain_error = recorder_drain(&catcher->recorder);
}

/* Before anything is stopped, find out whether the outputs can be written. */
static int prepare(struct catcher *catcher)
{
	const struct catch_options *options = catcher->options;
	CLEANUP(new_file_close) struct new_file table = {};

	if (options->inode_table && new_file_open(&table, INODE_TABLE, 0600))
		return -1;
	/* The spool's thread is the one worker. */
	if (options->pinned && cpus_pin(&options->cpus.workers))
		return -1;
	if (recorder_open(&catcher->recorder, sources_choose(&options->recorder.source)) ||
	    (options->pinned && cpus_pin(&options->cpus.main)))
		return -1;
	return restart_plan(&catcher->restart);
}

static int check_not_interrupted(const struct catcher *catcher)
{
	if (signals_interrupted(catcher->recorder.signals))
		return fail("interrupted before %s had started, so nothing was recorded",
			    catcher->options->target.name);
	return catcher->drain_error;
}

/* The session starts before the target can come back, and passes over the old process. */
static int make_cold(struct catcher *catcher)
{
	const char *way_out = "run this as root";
	bool held = restart_holds_target(&catcher->restart);
	bool start_first = catcher->options->start_first || !held;

	/* What is done now need not race with a target that restarts by itself. */
	sync();
	if ((!held && caches_drop(way_out)) || check_not_interrupted(catcher))
		return -1;
	if ((start_first && recorder_start(&catcher->recorder)) || restart_down(&catcher->restart))
		return -1;
	if (held)
		sync();
	if ((!start_first && recorder_start(&catcher->recorder)) || caches_drop(way_out) ||
	    check_not_interrupted(catcher))
		return -1;
	puts("drop cache done");
	fflush(stdout);
	return 0;
}

static int capture_target(struct catcher *catcher, struct restorer *clocks)
{
	int error;

	if (prepare(catcher))
		return -1;
	if (catcher->options->pinned)
		cpus_raise_clocks(&catcher->options->cpus, clocks);
	error = make_cold(catcher);
	if (restart_up(&catcher->restart) || error || catcher->drain_error)
		return -1;
	return recorder_run(&catcher->recorder);
}

static int write_inode_table(const struct model *model)
{
	CLEANUP(new_file_close) struct new_file file = {};
	FILE *out;
	bool failed;

	if (new_file_open(&file, INODE_TABLE, 0644))
		return -1;
	fchmod(file.fd, 0644);
	out = fdopen(dup(file.fd), "w");
	if (out)
		inodes_write(out, model);
	failed = !out || ferror(out);
	if ((out && fclose(out)) || failed)
		return fail("cannot write %s: %s: free some space, or leave out -d", INODE_TABLE,
			    strerror(errno));
	return new_file_commit(&file);
}

/* As simpleperf has one for each page, or else for each fault if that is all we can see. */
static struct sample_counts count_samples(const struct recorder *recorder, const struct model *model)
{
	u64 totals[NR_FIELDS] = {}, all, lost;

	if (recorder->seen & SEEN_CPU)
		return (struct sample_counts){ recorder->progress.samples, recorder->progress.lost };
	vector_for_each(cell, &model->cells)
		cell_sum(cell, totals);
	if (model_is_reduced(model)) {
		all = totals[FIELD_MAJOR_FAULTS] + totals[FIELD_MINOR_FAULTS];
		lost = min(model->lost_records, all);
	} else {
		all = totals[FIELD_LOADED] / model->page_size;
		lost = model->lost_bytes / model->page_size;
	}
	return (struct sample_counts){ .recorded = all - lost, .lost = lost };
}

/* Scripts take the last line to mean that the files are there. */
static int conclude(const struct catcher *catcher)
{
	const struct catch_options *options = catcher->options;
	CLEANUP(model_free) struct model model = {};
	struct sample_counts samples;

	if (model_load(&model, options->recorder.output, &(struct model_options){}) ||
	    (options->inode_table && write_inode_table(&model)))
		return -1;
	notice("wrote %s%s", options->recorder.output, options->inode_table ? " and " INODE_TABLE : "");
	samples = count_samples(&catcher->recorder, &model);
	printf("Samples recorded: %" PRIu64 ". Samples lost: %" PRIu64 ".\n", samples.recorded,
	       samples.lost);
	return 0;
}

static int run(int argc, char **argv)
{
	struct catch_options options = {
		.recorder = {
			.source.target = &options.target,
			.output = DEFAULT_CAPTURE,
			.cold = true,
			.limit_ns = DEFAULT_SECONDS * NSEC_PER_SEC,
			.finish.readable = true,
		},
		.target = { .wait_ns = DEFAULT_WAIT_SECONDS * NSEC_PER_SEC, .not_running = true },
		.buffer_pages = DEFAULT_BUFFER_PAGES,
	};
	CLEANUP(restorer_run) struct restorer clocks = {};
	struct catcher catcher = { .options = &options, .draining.run = drain };
	int error;

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	/* The shell may die with Android. */
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	if (choose_source(&options, argv[0]))
		return EXIT_FAILURE;

	recorder_init(&catcher.recorder, &options.recorder);
	catcher.restart = (struct restart){
		.target = &options.target,
		.android = options.restart_android,
		.kill = options.kill,
		.idle_work = &catcher.draining,
	};
	error = capture_target(&catcher, &clocks);
	restart_deinit(&catcher.restart);
	error = recorder_close(&catcher.recorder, error) ?: conclude(&catcher);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command filemap_catch_command = {
	.name = "filemap_catch",
	.summary = "record the cold start of a process on Android",
	.help = "usage: filemap_catch -p NAME [OPTIONS]\n"
		"\n"
		"Stops the process, drops the caches, prints 'drop cache done', and records the\n"
		"next process of that name from its birth.  'pagetrail report' opens the capture.\n"
		"\n"
		"  -p NAME         the process's name, as ps shows it\n"
		"  -t SECONDS      how long to record, once it is found (10)\n"
		"  -o FILE         the capture (" DEFAULT_CAPTURE ")\n"
		"  -d              also write " INODE_TABLE "\n"
		"  -e EVENT        " FILEMAP_EVENT ", or " CPU_EVENT "\n"
		"  -n cN, -n fN    for " CPU_EVENT ": a sample every N events, or N a second\n"
		"  -s              restart all of Android, with 'stop' and 'start'\n"
		"  -k              kill the process; with neither -s nor -k, it gets\n"
		"                  'am force-stop' or 'stop SERVICE'\n"
		"  -f NAME|PID     its parent, to count from the fork; 1 for init's services\n"
		"  -b              begin before the stop or kill\n"
		"  -m PAGES        the kernel's buffer, a power of two (65536); at most 2 MiB is\n"
		"                  used, or 32 MiB for loads without the module\n"
		"  -u SIZE         the user buffer (1024M); none is needed\n"
		"  -c 4,5_6,7      run on CPUs 4 and 5, with workers on 6 and 7, at their top clock\n"
		"  --source SOURCE module or perf; by default, perf events are used only if the\n"
		"                  module is neither loaded nor beside this program\n"
		"  --wait SECONDS  give up if no process takes the name (120)\n"
		"  --no-children   do not follow the processes that it starts\n",
	.run = run,
};
