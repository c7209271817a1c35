// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "commands/commands.h"
#include "version.h"

static const struct command *const commands[] = {
	&record_command,
	&report_command,
	&diff_command,
	&prefetch_command,
	&dump_command,
	&stream_command,
	&top_command,
	&recover_command,
	&doctor_command,
	&adb_command,
	NULL
};

static void print_usage(FILE *out)
{
	fputs("pagetrail shows which code pulled which file into memory.\n\n"
	      "usage: pagetrail COMMAND [OPTIONS]\n\n", out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
	fputs("\n'pagetrail COMMAND --help' has a command's options.\n", out);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(name, (*command)->name))
			return *command;
	notice("%s: no such command: see 'pagetrail --help'", name);
	return NULL;
}

static int dispatch(int argc, char **argv)
{
	bool help = !strcmp(argv[0], "help") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h");
	const struct command *command;

	if (!strcmp(argv[0], "--version")) {
		puts("pagetrail " PAGETRAIL_VERSION);
		return EXIT_SUCCESS;
	}
	if (help && argc == 1) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
#if IS_READER
	/* No command has these, and the path of a file that is dropped on the program does. */
	if (*argv[0] != '-' && strpbrk(argv[0], "./\\"))
		return write_dropped_pages(argc, argv);
#endif
	command = find_command(argv[help]);
	if (!command)
		return EXIT_USAGE;
	if (help) {
		fputs(command->help, stdout);
		return EXIT_SUCCESS;
	}
	return command->run(argc, argv);
}

int main(int argc, char **argv)
{
	static char error_buffer[BUFSIZ];
	int status;

	/* One write for each message, so that the target's output cannot split it. */
	setvbuf(stderr, error_buffer, _IOLBF, sizeof(error_buffer));
	if (argc && !strcmp(path_name(argv[0]), filemap_catch_command.name)) {
		status = filemap_catch_command.run(argc, argv);
	} else if (argc > 1) {
		status = dispatch(argc - 1, argv + 1);
	} else {
		print_usage(stderr);
		status = EXIT_USAGE;
	}
	if ((fflush(stdout) || ferror(stdout)) && !status) {
		notice("cannot write to standard output: %s: send it elsewhere", strerror(errno));
		return EXIT_FAILURE;
	}
	return status;
}
