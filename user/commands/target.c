// SPDX-License-Identifier: GPL-2.0
#include "commands/target.h"

#include <limits.h>
#include <string.h>

#include "base/message.h"
#include "base/units.h"

static int parse_pid(const char *option, const char *text, pid_t *pid)
{
	u64 number;

	if (parse_count(option, text, INT_MAX, &number))
		return -1;
	*pid = (pid_t)number;
	return 0;
}

int parse_recording_name(const char *text, const char **output)
{
	if (!*text || !strcmp(text, "-"))
		return fail("-o: a recording needs a file: give its name");
	*output = text;
	return 0;
}

int parse_target_name(const char *option, const char *text, const char **name)
{
	if (!*text || strlen(text) >= TARGET_NAME_SIZE)
		return fail("%s: a name has 1 to %d bytes: give the one that ps shows", option,
			    TARGET_NAME_SIZE - 1);
	*name = text;
	return 0;
}

int parse_target_parent(const char *option, const char *text, struct target *target)
{
	target->parent_name = NULL;
	target->parent_pid = 0;
	if (*text && !text[strspn(text, "0123456789")])
		return parse_pid(option, text, &target->parent_pid);
	return parse_target_name(option, text, &target->parent_name);
}

int parse_target_option(struct target *target, int option)
{
	switch (option) {
	case 'p':
		return parse_pid("-p", optarg, &target->pid);
	case 'n':
		return parse_target_name("-n", optarg, &target->name);
	case OPT_PARENT:
		return parse_target_parent("--parent", optarg, target);
	case OPT_WAIT:
		return parse_duration("--wait", optarg, &target->wait_ns);
	case OPT_NO_CHILDREN:
		target->no_children = true;
		break;
	}
	return 0;
}

int parse_target_end(struct target *target, const struct command *command, char **words,
		     bool required)
{
	int given = !!target->pid + !!target->name + !!*words;

	target->command = *words ? words : NULL;
	if (given > 1 || (!given && (required || target->no_children)))
		return fail("%s needs one target: either -p PID, -n NAME or -- COMMAND", command->name);
	if (!target->name && (target->parent_name || target->parent_pid || target->wait_ns))
		return fail("%s is for a target that is given by name: add -n NAME, or leave it out",
			    target->wait_ns ? "--wait" : "--parent");
	return 0;
}
