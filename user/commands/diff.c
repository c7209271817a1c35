// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/message.h"
#include "base/units.h"
#include "commands/input.h"
#include "commands/output.h"
#include "commands/request.h"
#include "commands/runs.h"
#include "report/gate.h"
#include "report/trials.h"

#define EXIT_GREW		3
#define OPTION_FAIL_ABOVE	REQUEST_END

static const char help[] =
	"usage: pagetrail diff BEFORE AFTER [--fail-above SIZE] [-o FILE] [OPTIONS]\n"
	"\n"
	"Compares two recordings by name, across addresses, inodes and install directories.\n"
	"Of two sets from 'record --repeat' it first compares the times, with their spread;\n"
	"there, --metric elapsed makes --fail-above judge the time to the target's exit,\n"
	"and --metric main-wait the time that its main thread waited for storage.\n"
	"\n"
	"  --fail-above SIZE     exit with 3 if the metric's total grew by more than SIZE,\n"
	"                        and with 1 if the recordings cannot rule that out; SIZE\n"
	"                        is a count for faults and cpu, and a time for wait\n"
	"  -o, --output FILE     where to write; its extension chooses the format\n"
	"  --format FORMAT       text, json, csv or html\n"
	REQUEST_HELP
	"\n"
	"  pagetrail diff old.data new.data -o change.html\n"
	"  pagetrail diff old.data new.data --fail-above 2M\n"
	"  pagetrail diff old.runs new.runs --metric elapsed --fail-above 50ms\n";

struct comparison {
	struct request request;
	const char *inputs[NR_SIDES];
	const char *fail_above;
	struct run_paths runs[NR_SIDES];
	struct trials trials;
	struct gate gate;
};

/* Two recordings, and their diff. */
struct pair {
	struct model models[NR_SIDES];
	struct diff diff;
};

static int parse(int argc, char **argv, struct comparison *comparison)
{
	static const struct option options[] = {
		{ "fail-above", required_argument, NULL, OPTION_FAIL_ABOVE },
		REQUEST_OPTIONS,
		{}
	};
	struct request *request = &comparison->request;
	int option;

	while ((option = next_option(&diff_command, argc, argv, ":o:", options)) != -1) {
		if (option == REQUEST_METRIC)
			comparison->gate.figure = trial_figure_find(optarg);
		if (option == REQUEST_METRIC && comparison->gate.figure != TRIAL_METRIC)
			request->report.metric = NULL;
		else if (option == OPTION_FAIL_ABOVE)
			comparison->fail_above = optarg;
		else if (request_take(request, option, optarg))
			return -1;
	}
	if (argc - optind != NR_SIDES)
		return fail("diff takes two recordings, not %d: pagetrail diff BEFORE AFTER",
			    argc - optind);
	comparison->inputs[BEFORE] = argv[optind];
	comparison->inputs[AFTER] = argv[optind + 1];
	if (request_complete(request))
		return -1;
	if (!report_can_diff(request->report.format))
		return fail("a diff cannot be written as %s: choose text, json, csv or html",
			    format_names[request->report.format]);
	return 0;
}

static int parse_limit(const char *text, enum unit unit, u64 *limit)
{
	*limit = 0;
	if (!strcmp(text, "0"))
		return 0;
	if (unit == UNIT_BYTES)
		return parse_size("--fail-above", text, limit);
	if (unit == UNIT_NANOSECONDS)
		return parse_duration("--fail-above", text, limit);
	return parse_count("--fail-above", text, INT64_MAX, limit);
}

/* A gate must not fall back to another metric because one side lacks the usual one. */
static void pin_metric(struct report_options *options, const struct model models[NR_SIDES])
{
	const struct metric *before = metric_default(&models[BEFORE]);
	const struct metric *after = metric_default(&models[AFTER]);

	if (!options->metric && before && after)
		options->metric = min(before, after);
}

static int pair_compare(struct pair *pair, struct comparison *comparison,
			const char *const paths[NR_SIDES])
{
	struct report_options *options = &comparison->request.report;
	struct gate *gate = &comparison->gate;

	if (comparison->fail_above)
		pin_metric(options, pair->models);
	if (diff_resolve(options, pair->models, paths))
		return EXIT_FAILURE;
	if (comparison->fail_above &&
	    parse_limit(comparison->fail_above,
			gate->figure == TRIAL_METRIC ? options->metric->unit : UNIT_NANOSECONDS, &gate->limit))
		return EXIT_USAGE;
	return diff_init(&pair->diff, pair->models, paths, options) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Takes a run of each side, by its position.  Returns an exit status; unless it is 0, all is freed. */
static int pair_open(struct pair *pair, struct comparison *comparison, size_t before, size_t after)
{
	const char *const paths[] = {
		comparison->runs[BEFORE].list.items[before], comparison->runs[AFTER].list.items[after],
	};
	const struct input_options *options = &comparison->request.input;
	struct model_options needs = { .nr_steps = comparison->fail_above ? GATE_STEPS : 0 };
	int status = EXIT_FAILURE;

	if (input_load(&pair->models[BEFORE], paths[BEFORE], options, &needs))
		return status;
	if (!input_load(&pair->models[AFTER], paths[AFTER], options, &needs)) {
		status = pair_compare(pair, comparison, paths);
		if (status)
			model_free(&pair->models[AFTER]);
	}
	if (status)
		model_free(&pair->models[BEFORE]);
	return status;
}

static void pair_close(struct pair *pair)
{
	diff_free(&pair->diff);
	model_free(&pair->models[AFTER]);
	model_free(&pair->models[BEFORE]);
}

static void take_run(struct comparison *comparison, const struct diff *diff, enum side side)
{
	trials_add(&comparison->trials, diff, side);
	if (comparison->fail_above)
		gate_add(&comparison->gate, diff, side);
}

/* Two at a time, so that the memory does not grow with their number. */
static int take_all_runs(struct comparison *comparison)
{
	const size_t counts[] = { comparison->runs[BEFORE].list.count, comparison->runs[AFTER].list.count };

	for (size_t i = 0; i < max(counts[BEFORE], counts[AFTER]); i++) {
		struct pair pair;
		int status = pair_open(&pair, comparison, min(i, counts[BEFORE] - 1),
				       min(i, counts[AFTER] - 1));

		if (status)
			return status;
		for (int side = 0; side < NR_SIDES; side++)
			if (i < counts[side])
				take_run(comparison, &pair.diff, side);
		pair_close(&pair);
	}
	return EXIT_SUCCESS;
}

static int compare_inputs(struct comparison *comparison)
{
	static const int statuses[] = {
		[VERDICT_PASSED] = EXIT_SUCCESS,
		[VERDICT_UNDECIDED] = EXIT_FAILURE,
		[VERDICT_GREW] = EXIT_GREW,
	};
	bool of_sets = comparison->runs[BEFORE].is_set || comparison->runs[AFTER].is_set;
	enum trial_figure middle = comparison->gate.figure;
	int status = of_sets ? take_all_runs(comparison) : EXIT_SUCCESS;
	struct output output;
	struct pair pair;

	status = status ?: pair_open(&pair, comparison, trials_median(&comparison->trials, BEFORE, middle),
				     trials_median(&comparison->trials, AFTER, middle));
	if (status)
		return status;
	for (int side = 0; !of_sets && side < NR_SIDES; side++)
		take_run(comparison, &pair.diff, side);
	if (of_sets || middle != TRIAL_METRIC)
		pair.diff.trials = &comparison->trials;
	if (output_open(&output, comparison->request.output) ||
	    output_close(&output, report_write_diff(output.stream, &pair.diff, &comparison->request.report)))
		status = EXIT_FAILURE;
	else if (comparison->fail_above)
		status = statuses[gate_judge(&comparison->gate)];
	pair_close(&pair);
	return status;
}

static int run(int argc, char **argv)
{
	struct comparison comparison = { .gate.figure = TRIAL_METRIC };
	int status = parse(argc, argv, &comparison) ? EXIT_USAGE : EXIT_SUCCESS;

	for (int side = 0; !status && side < NR_SIDES; side++)
		if (run_paths_find(&comparison.runs[side], comparison.inputs[side]))
			status = EXIT_FAILURE;
	status = status ?: compare_inputs(&comparison);
	for (int side = 0; side < NR_SIDES; side++)
		run_paths_free(&comparison.runs[side]);
	trials_free(&comparison.trials);
	gate_free(&comparison.gate);
	filter_free(&comparison.request.report.filter);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "compare two recordings",
	.help = help,
	.run = run,
};
