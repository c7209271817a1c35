// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "commands/commands.h"
#include "commands/runs.h"
#include "report/saved_plan.h"
#include "system/prefetch.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

enum { OPT_MAX = 256, OPT_BEFORE, OPT_ALL };

struct prefetch_options {
	u64 limit;
	bool before;
	bool all;
	const char *output;	/* or NULL */
	char **recordings;
	int nr_recordings;
	char **command;		/* or NULL */
};

static bool is_same_file(const char *first, const char *second)
{
	struct stat a, b;

	return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int parse_options(struct prefetch_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "max", required_argument, NULL, OPT_MAX },
		{ "before", no_argument, NULL, OPT_BEFORE },
		{ "all", no_argument, NULL, OPT_ALL },
		{ "output", required_argument, NULL, 'o' },
		{}
	};
	int option, own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	if (own + 1 == argc)
		return fail("a COMMAND must follow --: give one, or leave out the --");
	options->command = own < argc ? &argv[own + 1] : NULL;

	while ((option = next_option(&prefetch_command, own, argv, ":o:", names)) != -1) {
		if (option == OPT_BEFORE)
			options->before = true;
		else if (option == OPT_ALL)
			options->all = true;
		else if (option == 'o')
			options->output = optarg;
		else if (parse_size("--max", optarg, &options->limit))
			return -1;
	}
	options->recordings = &argv[optind];
	options->nr_recordings = own - optind;
	if (!options->nr_recordings)
		return fail("prefetch needs a recording: make one with 'pagetrail record --cold -- COMMAND'");
	if (options->output && options->command)
		return fail("-o only writes a plan: leave out the COMMAND, and then run 'pagetrail prefetch %s -- COMMAND'",
			    options->output);
	for (int i = 0; options->output && i < options->nr_recordings; i++)
		if (is_same_file(options->output, options->recordings[i]))
			return fail("-o would replace %s, which is to be read: give the plan another name",
				    options->output);
	return 0;
}

/* Or a saved plan.  Only a finished recording will do: finishing one would cost more than it saves. */
static int add_recording(struct plan *plan, const char *path)
{
	const struct filter everything = {};
	struct selection selection;
	struct model model;
	int error = plan_load(plan, path);

	if (error != NOT_A_PLAN)
		return error;
	if (model_load(&model, path, &(struct model_options){ .max_ranges = EXACT_RANGES }))
		return -1;
	selection_init(&selection, &model, &everything, metric_find("loaded"));
	selection_fill(&selection);
	error = plan_add(plan, &selection, path);
	selection_free(&selection);
	model_free(&model);
	return error;
}

/* One recording that cannot be read does not stop the others. */
static int make_plan(struct plan *plan, const struct prefetch_options *options)
{
	int error = 0;

	for (int i = 0; i < options->nr_recordings; i++) {
		CLEANUP(run_paths_free) struct run_paths runs = {};

		error |= run_paths_find(&runs, options->recordings[i]);
		vector_for_each(path, &runs.list)
			error |= add_recording(plan, *path);
	}
	plan_complete(plan, options->limit / getpagesize() * getpagesize());
	if (!error && !plan->bytes && !plan->left_out)
		return fail("there is nothing to read, as no page was loaded and used: record with --cold");
	return error;
}

static void tell_skipped(const struct prefetch *prefetch)
{
	if (prefetch->nr_skipped)
		notice("files skipped: %s, such as %s: %s", format_count(prefetch->nr_skipped).text,
		       prefetch->first_skipped, prefetch->reason);
}

static void tell_size(const struct plan *plan, const char *verb, u64 bytes, u64 nr_files)
{
	notice("%s %s in %s file%s", verb, format_size(bytes).text, format_count(nr_files).text,
	       nr_files == 1 ? "" : "s");
	if (plan->left_out)
		notice("--max left out %s", format_size(plan->left_out).text);
}

static void carry_out(const struct plan *plan, bool quietly)
{
	CLEANUP(prefetch_deinit) struct prefetch prefetch;

	prefetch_init(&prefetch, plan);
	prefetch_finish(&prefetch, false);
	tell_skipped(&prefetch);
	if (!quietly)
		tell_size(plan, "asked for", prefetch.bytes, prefetch.nr_files);
}

/* In a grandchild, so that the command keeps our pid and finds no child that it did not make. */
static void carry_out_beside(const struct plan *plan)
{
	CLEANUP(prefetch_deinit) struct prefetch prefetch;
	pid_t child;

	prefetch_init(&prefetch, plan);
	/* The kernel would read around any page that the command got to first. */
	prefetch_begin(&prefetch);
	child = fork();
	if (child > 0) {
		waitpid(child, NULL, 0);
		return;
	}
	if (!child) {
		if (fork() > 0)
			_exit(EXIT_SUCCESS);
		close(STDIN_FILENO);
		close(STDOUT_FILENO);
	}
	prefetch_finish(&prefetch, !child);
	tell_skipped(&prefetch);
	if (!child)
		_exit(EXIT_SUCCESS);
}

static int save(const struct plan *plan, const char *path)
{
	AUTO_FREE bool *is_read = xcalloc(plan->files.count + 1, sizeof(*is_read));
	u64 nr_files = 0;

	if (plan_save(plan, path))
		return -1;
	vector_for_each(read, &plan->reads) {
		nr_files += !is_read[read->file];
		is_read[read->file] = true;
	}
	tell_size(plan, "planned", plan->bytes, nr_files);
	return 0;
}

static int run(int argc, char **argv)
{
	struct prefetch_options options = { .limit = UINT64_MAX };
	CLEANUP(plan_free) struct plan plan = {};
	int error;

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	plan.with_unused = options.all;
	error = make_plan(&plan, &options);
	if (options.output)
		return error || save(&plan, options.output) ? EXIT_FAILURE : EXIT_SUCCESS;
	if (plan.bytes && options.command && !options.before)
		carry_out_beside(&plan);
	else if (plan.bytes || !error)
		carry_out(&plan, options.command);
	if (!options.command)
		return error ? EXIT_FAILURE : EXIT_SUCCESS;

	/* A service must start even if its recording is gone. */
	execvp(options.command[0], options.command);
	error = errno;
	notice("cannot run %s: %s: check its name, PATH and permissions", options.command[0],
	       strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

const struct command prefetch_command = {
	.name = "prefetch",
	.summary = "read ahead what recorded runs used, for a faster start",
	.help = "usage: pagetrail prefetch [OPTIONS] RECORDING... [-- COMMAND...]\n"
		"\n"
		"Reads the pages that those runs used or may have used, in the order of need,\n"
		"while COMMAND starts.  It skips files that have changed, and needs neither the\n"
		"module nor root.  COMMAND runs even if a recording cannot be read.\n"
		"\n"
		"  -o, --output PLAN   only write a plan, which can stand for the recordings\n"
		"                      and is much faster to read\n"
		"  --all               also read the pages that were loaded and never used\n"
		"  --max SIZE          read no more than this; what is needed first is kept\n"
		"  --before            ask for all pages first, and then start COMMAND\n"
		"\n"
		"  pagetrail record --cold --exact-use -o app.data -- ./app\n"
		"  pagetrail prefetch -o app.plan app.data\n"
		"  pagetrail prefetch app.plan -- ./app\n",
	.run = run,
};
