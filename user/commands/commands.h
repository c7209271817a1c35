/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include <getopt.h>

#include "source/spool.h"

#define DEFAULT_RECORDING	"pagetrail.data"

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
extern const struct command dump_command;
extern const struct command stream_command;
extern const struct command top_command;
extern const struct command recover_command;
extern const struct command doctor_command;
extern const struct command adb_command;
/* What runs when the program is called by this name. */
extern const struct command filemap_catch_command;

/*
 * getopt_long() for a command.  It ends the program itself on -h and --help, and
 * on an unknown or incomplete option.  @letters starts with ':' or "+:".
 */
int next_option(const struct command *command, int argc, char **argv, const char *letters,
		const struct option *options);

#endif
