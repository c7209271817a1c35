/* SPDX-License-Identifier: GPL-2.0 */
/* TARGET on the command line, for each command that takes one. */
#ifndef COMMANDS_TARGET_H
#define COMMANDS_TARGET_H

#include "commands/commands.h"
#include "source/source.h"
#include "source/target.h"

/* Above the numbers of any command's own options. */
enum {
	OPT_PARENT = 1024,
	OPT_WAIT,
	OPT_NO_CHILDREN,
	OPT_CGROUP,
};

/* A command's letters start with "+:", so that they end at the COMMAND. */
#define TARGET_LETTERS "p:n:a"

#define TARGET_OPTIONS						\
	{ "pid", required_argument, NULL, 'p' },		\
	{ "name", required_argument, NULL, 'n' },		\
	{ "all", no_argument, NULL, 'a' },			\
	{ "cgroup", required_argument, NULL, OPT_CGROUP },	\
	{ "parent", required_argument, NULL, OPT_PARENT },	\
	{ "wait", required_argument, NULL, OPT_WAIT },		\
	{ "no-children", no_argument, NULL, OPT_NO_CHILDREN }

#define TARGET_HELP									\
	"TARGET is one of\n"								\
	"  -- COMMAND...       run it\n"						\
	"  -p PID              a running process; repeat it, or give a list, for up to 64\n" \
	"  -n NAME             the process that has this name, or the next to take it\n" \
	"  -a                  every task; with -- COMMAND, for as long as that runs\n"	\
	"  --cgroup PATH       likewise, a cgroup and those below it\n"			\
	"with\n"									\
	"  --parent NAME|PID   for -n: only its children match, and count from the fork\n" \
	"  --wait SECONDS      for -n: give up after this long (60)\n"			\
	"  --no-children       leave out the target's descendants, old and new\n"

/* Takes what next_option() returned, and passes over an option that is not TARGET's. */
int parse_target_option(struct target *target, int option);
/* Takes the words after the options, and checks the whole. */
int parse_target_end(struct target *target, const struct command *command, char **words,
		     bool required);

/* The argument of -o, for a command that records. */
int parse_recording_name(const char *text, const char **output);

/* For a command that spells these options in its own way. */
int parse_target_name(const char *option, const char *text, const char **name);
int parse_target_parent(const char *option, const char *text, struct target *target);
int parse_source(const char *text, enum source_wish *source);

#endif
