// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/stat.h>

#include "base/message.h"
#include "commands/commands.h"
#include "source/flight/source.h"

struct recover_options {
	const char *image;
	const char *output;
	bool discard;
};

static int parse_options(struct recover_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "output", required_argument, NULL, 'o' },
		{ "discard", no_argument, NULL, 'd' },
		{}
	};
	int option;

	while ((option = next_option(&recover_command, argc, argv, ":i:o:", names)) != -1) {
		if (option == 'i')
			options->image = optarg;
		else if (option == 'o')
			options->output = optarg;
		else
			options->discard = true;
	}
	if (optind < argc)
		return fail("%s: recover takes only options: see 'pagetrail recover --help'",
			    argv[optind]);
	if (options->discard && (options->image || options->output))
		return fail("--discard reads and writes no file: leave out -i and -o");
	options->output = options->output ?: DEFAULT_RECORDING;
	return 0;
}

static int recover(const struct recover_options *options)
{
	struct stat image, output;

	if (options->image && !stat(options->image, &image) && !lstat(options->output, &output) &&
	    output.st_dev == image.st_dev && output.st_ino == image.st_ino)
		return fail("%s would replace the image: name another file with -o", options->output);
	return source_convert(&flight_source, &(struct source_options){ .input = options->image },
			      options->output);
}

static int run(int argc, char **argv)
{
	struct recover_options options = {};

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	return (options.discard ? flight_discard() : recover(&options)) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "save what reserved memory kept across a reset",
	.help = "usage: pagetrail recover [OPTIONS]\n"
		"\n"
		"Turns the flight recorder's last snapshot into a recording, and then frees\n"
		"the reserved memory for new ones.\n"
		"\n"
		"  -o, --output FILE   the recording (default: " DEFAULT_RECORDING ")\n"
		"  -i, --input IMAGE   read a copy of the reserved memory, with no module\n"
		"  --discard           free the memory, and save nothing\n",
	.run = run,
};
