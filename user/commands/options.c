// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "commands/commands.h"

int next_option(const struct command *command, int argc, char **argv, const char *letters,
		const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);
	char letter[] = { '-', (char)optopt, '\0' };
	const char *word = argv[optind - 1];

	if (option != '?' && option != ':')
		return option;
	if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
		word = letter;
	if (!strcmp(word, "-h") || !strcmp(word, "--help")) {
		fputs(command->help, stdout);
		exit(EXIT_SUCCESS);
	}
	notice("%s: %s: see '%s%s --help'", word,
	       option == ':' ? "a value is missing" : "no such option",
	       command == &filemap_catch_command ? "" : "pagetrail ", command->name);
	exit(EXIT_USAGE);
}
