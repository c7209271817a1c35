// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/units.h"
#include "commands/commands.h"
#include "commands/runs.h"
#include "system/prefetch.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

enum { OPT_MAX = 256, OPT_BEFORE };

struct prefetch_options {
	u64 limit;
	bool before;
	char **recordings;
	int nr_recordings;
	char **command;		/* or NULL */
};

static int parse_options(struct prefetch_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "max", required_argument, NULL, OPT_MAX },
		{ "before", no_argument, NULL, OPT_BEFORE },
		{}
	};
	int option, own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	if (own + 1 == argc)
		return fail("a COMMAND must follow --: give one, or leave out the --");
	options->command = own < argc ? &argv[own + 1] : NULL;

	while ((option = next_option(&prefetch_command, own, argv, ":", names)) != -1) {
		if (option == OPT_BEFORE)
			options->before = true;
		else if (parse_size("--max", optarg, &options->limit))
			return -1;
	}
	options->recordings = &argv[optind];
	options->nr_recordings = own - optind;
	if (!options->nr_recordings)
		return fail("prefetch needs a recording: make one with 'pagetrail record --cold -- COMMAND'");
	return 0;
}

/* Only a finished recording will do: finishing one would cost more than it saves. */
static int add_recording(struct plan *plan, const char *path)
{
	const struct filter everything = {};
	struct selection selection;
	struct model model;
	int error;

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

static void carry_out(const struct plan *plan, bool quietly)
{
	struct prefetch_result result = prefetch_run(plan);

	if (result.nr_skipped)
		notice("files skipped: %s, such as %s: %s", format_count(result.nr_skipped).text,
		       result.first_skipped, result.reason);
	if (quietly)
		return;
	notice("asked for %s in %s file%s", format_size(result.bytes).text,
	       format_count(result.nr_files).text, result.nr_files == 1 ? "" : "s");
	if (plan->left_out)
		notice("--max left out %s", format_size(plan->left_out).text);
}

/* In a grandchild, so that the command keeps our pid and finds no child that it did not make. */
static void carry_out_beside(const struct plan *plan)
{
	pid_t child = fork();

	if (child > 0)
		waitpid(child, NULL, 0);
	if (child < 0)
		carry_out(plan, true);
	if (child)
		return;
	if (fork() <= 0) {
		close(STDIN_FILENO);
		close(STDOUT_FILENO);
		carry_out(plan, true);
	}
	_exit(EXIT_SUCCESS);
}

static int run(int argc, char **argv)
{
	struct prefetch_options options = { .limit = UINT64_MAX };
	CLEANUP(plan_free) struct plan plan = {};
	int error;

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	error = make_plan(&plan, &options);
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
		"  --max SIZE          read no more than this; what is needed first is kept\n"
		"  --before            ask for all pages first, and then start COMMAND\n"
		"\n"
		"  pagetrail record --cold -o app.data -- ./app\n"
		"  pagetrail prefetch app.data -- ./app\n",
	.run = run,
};
