// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"
#include "commands/input.h"
#include "commands/output.h"
#include "commands/request.h"
#include "commands/runs.h"

static const char help[] =
	"usage: pagetrail report [-i FILE] [-o FILE] [OPTIONS]\n"
	"\n"
	"Explains a recording, or exports it. A capture by perf or simpleperf will do.\n"
	"\n"
	"  -i, --input FILE      the recording (" DEFAULT_RECORDING ")\n"
	"  -o, --output FILE     where to write; its extension chooses the format\n"
	"  --format FORMAT       text, json, csv, folded, html, pprof, trace, ranges or\n"
	"                        prefetch-pack\n"
	REQUEST_HELP
	"\n"
	"  pagetrail report -o start.html\n"
	"  pagetrail report --file '*.db' --by function\n";

static int parse(int argc, char **argv, struct request *request, const char **input)
{
	static const struct option options[] = {
		{ "input", required_argument, NULL, 'i' },
		REQUEST_OPTIONS,
		{}
	};
	int option;

	while ((option = next_option(&report_command, argc, argv, ":i:o:", options)) != -1) {
		if (option == 'i')
			*input = optarg;
		else if (request_take(request, option, optarg))
			return -1;
	}
	if (!*input)
		*input = optind < argc ? argv[optind++] : DEFAULT_RECORDING;
	if (optind < argc)
		return fail("%s: report takes one recording: %s", argv[optind],
			    "quote a pattern, or compare two with 'pagetrail diff'");
	return request_complete(request);
}

static int write_report(const struct request *request, const char *input)
{
	struct model_options needs = report_needs(request->report.format);
	CLEANUP(run_paths_free) struct run_paths runs = {};
	struct output output;
	struct model model;
	int result;

	needs.evictions_by_loader = filter_limits_processes(&request->report.filter);
	if (run_paths_find(&runs, input))
		return -1;
	if (runs.is_set)
		notice("%s is a set of runs: this is its first, %s", input, runs.list.items[0]);
	if (input_load(&model, runs.list.items[0], &request->input, &needs))
		return -1;
	result = output_open(&output, request->output) ?:
		 output_close(&output, report_write(output.stream, &model, &request->report));
	model_free(&model);
	return result;
}

static int run(int argc, char **argv)
{
	struct request request = {};
	const char *input = NULL;
	int status = EXIT_USAGE;

	if (!parse(argc, argv, &request, &input))
		status = write_report(&request, input) ? EXIT_FAILURE : EXIT_SUCCESS;
	filter_free(&request.report.filter);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "explain a recording, or export it",
	.help = help,
	.run = run,
};
