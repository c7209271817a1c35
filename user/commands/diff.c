// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/message.h"
#include "base/units.h"
#include "commands/input.h"
#include "commands/output.h"
#include "commands/request.h"
#include "report/gate.h"

#define EXIT_GREW		3
#define OPTION_FAIL_ABOVE	REQUEST_END

static const char help[] =
	"usage: pagetrail diff BEFORE AFTER [--fail-above SIZE] [-o FILE] [OPTIONS]\n"
	"\n"
	"Compares two recordings by name, across addresses, inodes and install directories.\n"
	"\n"
	"  --fail-above SIZE     exit with 3 if the metric's total grew by more than SIZE,\n"
	"                        and with 1 if the recordings cannot rule that out; SIZE\n"
	"                        is a count for faults and cpu, and a time for wait\n"
	"  -o, --output FILE     where to write; its extension chooses the format\n"
	"  --format FORMAT       text, json, csv or html\n"
	REQUEST_HELP
	"\n"
	"  pagetrail diff old.data new.data -o change.html\n"
	"  pagetrail diff old.data new.data --fail-above 2M\n";

struct comparison {
	struct request request;
	const char *inputs[NR_SIDES];
	const char *fail_above;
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
		if (option == OPTION_FAIL_ABOVE)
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

static int compare_models(struct comparison *comparison, struct model models[NR_SIDES])
{
	static const int statuses[] = {
		[VERDICT_PASSED] = EXIT_SUCCESS,
		[VERDICT_UNDECIDED] = EXIT_FAILURE,
		[VERDICT_GREW] = EXIT_GREW,
	};
	struct report_options *options = &comparison->request.report;
	int status = EXIT_FAILURE;
	struct output output;
	struct diff diff;
	u64 limit = 0;

	if (comparison->fail_above)
		pin_metric(options, models);
	if (diff_resolve(options, models, comparison->inputs))
		return EXIT_FAILURE;
	if (comparison->fail_above &&
	    parse_limit(comparison->fail_above, options->metric->unit, &limit))
		return EXIT_USAGE;
	if (diff_init(&diff, models, comparison->inputs, options))
		return EXIT_FAILURE;
	if (!output_open(&output, comparison->request.output) &&
	    !output_close(&output, report_write_diff(output.stream, &diff, options)))
		status = comparison->fail_above ? statuses[gate_judge(&diff, limit)] : EXIT_SUCCESS;
	diff_free(&diff);
	return status;
}

static int compare_inputs(struct comparison *comparison)
{
	const struct input_options *options = &comparison->request.input;
	struct model_options needs = { .nr_steps = comparison->fail_above ? GATE_STEPS : 0 };
	struct model models[NR_SIDES];
	int status = EXIT_FAILURE;

	if (input_load(&models[BEFORE], comparison->inputs[BEFORE], options, &needs))
		return status;
	if (!input_load(&models[AFTER], comparison->inputs[AFTER], options, &needs)) {
		status = compare_models(comparison, models);
		model_free(&models[AFTER]);
	}
	model_free(&models[BEFORE]);
	return status;
}

static int run(int argc, char **argv)
{
	struct comparison comparison = {};
	int status = parse(argc, argv, &comparison) ? EXIT_USAGE : compare_inputs(&comparison);

	filter_free(&comparison.request.report.filter);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "compare two recordings",
	.help = help,
	.run = run,
};
