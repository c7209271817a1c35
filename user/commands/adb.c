// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "android/device_tool.h"
#include "android/remote.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "commands/commands.h"
#include "commands/input.h"
#include "report/report.h"

#define RECORDING_SUFFIX ".data"

struct adb_options {
	const char *serial;
	const char *tool;
	const char *module;
	const char *output;
	bool resume;
	char **record;		/* without -o */
	bool has_command;
};

enum { OPT_TOOL = 256, OPT_MODULE, OPT_RESUME };

/* Whether the word after this one of record's is its value.  A desk may have no record to ask. */
static bool takes_next_word(const char *word)
{
	static const char *const switches[] = {
		"-a", "--all", "--anon", "--cold", "--cpu", "--exact-use", "--heap", "--no-children",
		"--no-unwind", "--quiet",
	};

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (!strcmp(word, switches[i]))
			return false;
	return word[0] == '-' && (word[1] == '-' ? !strchr(word, '=') : strlen(word) == 2);
}

/* Record's -o names a file here.  The words from a COMMAND on are left alone. */
static int take_record_options(struct adb_options *options, char **words)
{
	char **kept = words;

	options->record = words;
	for (; *words; words++) {
		options->has_command |= **words != '-' || !strcmp(*words, "--");
		if (options->has_command) {
			*kept++ = *words;
		} else if (!strncmp(*words, "--rep", strlen("--rep"))) {
			return fail("--repeat makes a folder, and adb fetches one recording: use it in 'adb shell'");
		} else if (!strcmp(*words, "-o") || !strcmp(*words, "--output")) {
			if (!words[1])
				return fail("%s: a value is missing: see 'pagetrail adb --help'", *words);
			options->output = *++words;
		} else if (!strncmp(*words, "--output=", strlen("--output="))) {
			options->output = *words + strlen("--output=");
		} else if (!strncmp(*words, "-o", strlen("-o"))) {
			options->output = *words + strlen("-o");
		} else {
			*kept++ = *words;
			if (takes_next_word(*words) && words[1] && words[1][0] != '-')
				*kept++ = *++words;
		}
	}
	*kept = NULL;
	return 0;
}

static int parse_options(struct adb_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "serial", required_argument, NULL, 's' },
		{ "output", required_argument, NULL, 'o' },
		{ "tool", required_argument, NULL, OPT_TOOL },
		{ "module", required_argument, NULL, OPT_MODULE },
		{ "resume", no_argument, NULL, OPT_RESUME },
		{}
	};
	int option;

	while ((option = next_option(&adb_command, argc, argv, "+:s:o:", names)) != -1) {
		if (option == 's')
			options->serial = optarg;
		else if (option == 'o')
			options->output = optarg;
		else if (option == OPT_TOOL)
			options->tool = optarg;
		else if (option == OPT_MODULE)
			options->module = optarg;
		else
			options->resume = true;
	}
	if (take_record_options(options, argv + optind))
		return -1;
	if (!*options->output || !strcmp(options->output, "-"))
		return fail("-o: a recording needs a file: give its name");
	if (options->resume && (*options->record || options->tool || options->module))
		return fail("--resume records nothing new: give it only -s and -o");
	if (!options->resume && !*options->record)
		return fail("adb needs record's options: give them after --, as in 'pagetrail adb -- -n NAME -t 10'");
	return 0;
}

/* Better now than after the recording. */
static int check_output(const char *path)
{
	CLEANUP(new_file_close) struct new_file file = {};

	return new_file_open(&file, path, 0600);
}

static char *page_name(const char *recording)
{
	const char *suffix = strrchr(recording, '.');
	size_t length = suffix && !strcmp(suffix, RECORDING_SUFFIX) ? (size_t)(suffix - recording) :
								      strlen(recording);

	return xasprintf("%.*s.html", (int)length, recording);
}

static int summarize(const struct adb_options *options)
{
	CLEANUP(model_free) struct model model = {};

	if (input_load(&model, options->output, &(struct input_options){}, &(struct model_options){}))
		return -1;
	report_summary(options->has_command ? stderr : stdout, &model);
	fflush(stdout);
	return 0;
}

static int write_page(const char *recording)
{
	AUTO_FREE char *page = page_name(recording);
	char *argv[] = { "report", "-i", (char *)recording, "-o", page, NULL };

	optind = 0;
	if (report_command.run(ARRAY_SIZE(argv) - 1, argv))
		return fail("%s is here, but its page is not: run 'pagetrail report -i %s -o %s'",
			    recording, recording, page);
	notice("wrote %s and %s", recording, page);
	return 0;
}

/* Returns record's exit status, or -1. */
static int record(const struct adb *adb, const struct adb_options *options)
{
	AUTO_FREE char *tool = device_tool_find(adb->machine, options->tool);

	if (!tool || remote_install(adb, tool, options->module))
		return -1;
	return remote_record(adb, options->record);
}

/* Likewise. */
static int record_and_fetch(const struct adb_options *options)
{
	CLEANUP(adb_close) struct adb adb = {};
	int status, found;

	if (check_output(options->output) || adb_open(&adb, options->serial))
		return -1;
	status = options->resume ? EXIT_SUCCESS : record(&adb, options);
	found = status < 0 ? -1 : remote_fetch(&adb, options->output);
	/* The recorder has said why there is none. */
	if (!found && status)
		return status;
	if (!found)
		return fail("%s has no recording to fetch: make one with 'pagetrail adb -- RECORD_OPTIONS'",
			    adb.serial);
	return found < 0 || summarize(options) || write_page(options->output) ? -1 : status;
}

static int run(int argc, char **argv)
{
	struct adb_options options = { .output = DEFAULT_RECORDING };
	int status;

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	status = record_and_fetch(&options);
	if (status >= 0)
		return status;
	return options.has_command ? EXIT_OUR_FAILURE : EXIT_FAILURE;
}

const struct command adb_command = {
	.name = "adb",
	.summary = "record on a phone, and bring the recording and its page here",
	.help = "usage: pagetrail adb [OPTIONS] -- RECORD_OPTIONS\n"
		"       pagetrail adb [-s SERIAL] [-o FILE] --resume\n"
		"\n"
		"Pushes the tool, runs 'pagetrail record RECORD_OPTIONS' on the device as root,\n"
		"pulls the recording, and writes its page beside it.\n"
		"\n"
		"  -s SERIAL           the device, if adb sees several\n"
		"  -o FILE             the recording, on this machine (" DEFAULT_RECORDING ")\n"
		"  --tool FILE         the pagetrail for the device, if it is not found\n"
		"  --module FILE       a pagetrail.ko to load there\n"
		"  --resume            fetch the recording that a failure left on the device\n",
	.run = run,
};
