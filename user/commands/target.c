// SPDX-License-Identifier: GPL-2.0
#include "commands/target.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "system/cgroup.h"

static int parse_pid(const char *option, const char *text, pid_t *pid)
{
	u64 number;

	if (parse_count(option, text, INT_MAX, &number))
		return -1;
	*pid = (pid_t)number;
	return 0;
}

static int add_pid(struct target *target, const char *text)
{
	pid_t pid;

	if (parse_pid("-p", text, &pid))
		return -1;
	for (size_t i = 0; i < target->nr_pids; i++)
		if (target->pids[i] == pid)
			return 0;
	if (target->nr_pids == TARGET_MAX_PIDS)
		return fail("-p: that is more than %d processes: give the pid of their parent",
			    TARGET_MAX_PIDS);
	target->pids[target->nr_pids++] = pid;
	return 0;
}

/* pidof puts blanks between them, pgrep new lines, and perf takes commas. */
static int parse_pids(struct target *target, const char *text)
{
	static const char separators[] = ", \t\r\n";
	AUTO_FREE char *copy = xstrdup(text);

	if (!text[strspn(text, separators)])
		return add_pid(target, text);
	for (char *word, *rest = copy; (word = strsep(&rest, separators));)
		if (*word && add_pid(target, word))
			return -1;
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
		return parse_pids(target, optarg);
	case 'n':
		if (target->name)
			return fail("-n: only one name can be followed: for several processes, repeat -p");
		return parse_target_name("-n", optarg, &target->name);
	case 'a':
		target->all = true;
		break;
	case OPT_CGROUP:
		if (target->cgroup)
			return fail("--cgroup: only one can be followed: give a cgroup that is above them all");
		return cgroup_resolve(optarg, &target->cgroup, &target->cgroup_folder);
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
	int given = !!target->nr_pids + !!target->name + target->all + !!target->cgroup +
		    (*words && !target_is_wide(target));

	target->command = *words ? words : NULL;
	if (target->nr_pids && *words && !words[0][strspn(*words, "0123456789")])
		return fail("%s: -p takes one argument: join the pids with commas, or put quotes around them",
			    *words);
	if (given > 1 || (!given && (required || target->no_children)))
		return fail("%s needs one target: either -p PID, -n NAME, -a, --cgroup PATH or -- COMMAND",
			    command->name);
	if (target->no_children && target_is_wide(target))
		return fail("--no-children is for a target that is one process: leave it out");
	if (!target->name && (target->parent_name || target->parent_pid || target->wait_ns))
		return fail("%s is for a target that is given by name: add -n NAME, or leave it out",
			    target->wait_ns ? "--wait" : "--parent");
	return 0;
}

int parse_source(const char *text, enum source_wish *source)
{
	*source = !strcmp(text, "module") ? SOURCE_MODULE : !strcmp(text, "perf") ? SOURCE_PERF : SOURCE_ANY;
	return *source != SOURCE_ANY ? 0 : fail("--source: '%s' is unknown: choose module or perf", text);
}
