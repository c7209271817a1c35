/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include <getopt.h>

#define DEFAULT_RECORDING	"pagetrail.data"

/* The build for Windows and macOS, in which user/reader takes the place of what needs Linux. */
#ifndef IS_READER
#define IS_READER 0
#endif

struct command {
	const char *name;
	const char *summary;
	const char *help;	/* from "usage:" on */
	/* Gets its own name as argv[0], and returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command record_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command prefetch_command;
extern const struct command dump_command;
extern const struct command stream_command;
extern const struct command top_command;
extern const struct command recover_command;
extern const struct command doctor_command;
extern const struct command adb_command;
/* What runs when the program is called by this name. */
extern const struct command filemap_catch_command;

/* Only in the reader: writes the page of each of these recordings.  Returns the exit status. */
int write_dropped_pages(int argc, char **argv);

/*
 * getopt_long() for a command.  It ends the program itself on -h and --help, and
 * on an unknown or incomplete option.  @letters starts with ':' or "+:".
 */
int next_option(const struct command *command, int argc, char **argv, const char *letters,
		const struct option *options);

#endif
