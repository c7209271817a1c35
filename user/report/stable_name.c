// SPDX-License-Identifier: GPL-2.0
#include "report/stable_name.h"

#include <regex.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"

/* Internal storage, adopted storage, or a partition whose mount point is unknown. */
#define APP_DIRECTORY	"^(/data|/mnt/expand/[^/]+|\\[device])/app/"

/* Each rule deletes what its group matches, and puts @text there. */
static const struct rule {
	const char *pattern;
	int group;
	const char *text;
} rules[] = {
	{ "^\\[(metadata of )?([0-9]+:[0-9]+)[]:]", 2, "device" },
	{ "^\\[block device( [^ ]+): ", 1, "" },
	{ "^\\[.*(: inode [0-9]+)]$", 1, "" },
	/* Since Android 11: /data/app/~~RANDOM==/com.example-RANDOM==/ */
	{ APP_DIRECTORY "(~~[^/]+/)", 2, "" },
	/* A package's name has no hyphen.  Before Android 8 the suffix is 1 or 2. */
	{ APP_DIRECTORY "[^/-]+(-([0-9]+|[^/]+==))(/|\\.apk)", 2, "" },
	{ "^/mnt/expand/([^/]+)/", 1, "UUID" },
	{ "^/apex/[^/@]+(@[0-9]+)/", 1, "" },
	/* SQLite's temporary files, and Android's package installer's. */
	{ "/etilqs_([0-9A-Za-z]+)$", 1, "RANDOM" },
	{ APP_DIRECTORY "vmdl([0-9]+)\\.tmp/", 2, "RANDOM" },
};

static const regex_t *compiled_rule(size_t number)
{
	static regex_t patterns[ARRAY_SIZE(rules)];
	static bool ready[ARRAY_SIZE(rules)];

	if (!ready[number] && regcomp(&patterns[number], rules[number].pattern, REG_EXTENDED))
		die("out of memory");
	ready[number] = true;
	return &patterns[number];
}

char *stable_path(const char *path)
{
	char *name = xstrdup(path);

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		regmatch_t groups[3], *group = &groups[rules[i].group];
		char *old = name;

		if (regexec(compiled_rule(i), old, ARRAY_SIZE(groups), groups, 0))
			continue;
		name = xasprintf("%.*s%s%s", (int)group->rm_so, old, rules[i].text,
				 old + group->rm_eo);
		free(old);
	}
	return name;
}

/* Android's binder threads carry their process's id, as in "binder:1234_2". */
char *stable_thread_name(const struct model_thread *thread)
{
	AUTO_FREE char *pid = xasprintf(":%u_", thread->pid);
	const char *found = strstr(thread->name, pid);

	if (!found)
		return xstrdup(thread->name);
	return xasprintf("%.*s:PID_%s", (int)(found - thread->name), thread->name,
			 found + strlen(pid));
}
