// SPDX-License-Identifier: GPL-2.0
#include "report/stable_name.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "report/names.h"

static const char *whole(const char *path)
{
	return path;
}

static const char *last_colon_of_label(const char *path)
{
	return *path == '[' ? strrchr(path, ':') : NULL;
}

/* A label such as "[directory /a]" has a path in it. */
static const char *past_label(const char *path)
{
	const char *blank = *path == '[' ? strstr(path, " /") : NULL;

	return blank ? blank + 1 : path;
}

/* On internal storage, adopted storage, or a partition whose mount point is unknown. */
static const char *in_app_directory(const char *path)
{
	static const char *const directories[] = {
		"/data/app/", "/mnt/expand/UUID/app/", "[device]/app/",
	};

	path = past_label(path);
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		if (!strncmp(path, directories[i], strlen(directories[i])))
			return path + strlen(directories[i]);
	return NULL;
}

/*
 * A rule applies if its sscanf() pattern matches up to the third %n, from where
 * @start says.  What lies between the first two is then replaced with @text.
 */
static const struct rule {
	const char *(*start)(const char *path);
	const char *pattern;
	const char *text;
} rules[] = {
	{ whole, "[%n%*[0-9]:%*[0-9]%n%*[]:]%n", "device" },
	{ whole, "[metadata of %n%*[0-9]:%*[0-9]%n%*[]:]%n", "device" },
	{ whole, "[block device%n %*[0-9]:%*[0-9]%n:%n", "" },
	{ whole, "[block device%n %*[^]:]%n:%*[ ]%n", "" },
	{ last_colon_of_label, "%n: inode %*[0-9]%n]%n", "" },
	{ past_label, "/mnt/expand/%n%*[^/]%n/%n", "UUID" },
	{ past_label, "/apex/%*[^/@]%n@%*[0-9]%n/%n", "" },
	/* On incfs, a file that no app's folder shows. */
	{ past_label, "/data/incremental/MT_%n%*[^/]%n/%n", "RANDOM" },
	/* Since Android 11: /data/app/~~RANDOM==/com.example-RANDOM==/ */
	{ in_app_directory, "%n~~%*[^/]/%n%n", "" },
	/* A package's name has no hyphen.  Before Android 8 the suffix is 1 or 2. */
	{ in_app_directory, "%*[^/-]%n-%*[^/=]==%n%*[]/]%n", "" },
	{ in_app_directory, "%*[^/-]%n-%*[0-9]%n/%n", "" },
	{ in_app_directory, "%*[^/-]%n-%*[0-9]%n.apk%n", "" },
	/* The temporary files of Android's package installer, and of SQLite. */
	{ in_app_directory, "vmdl%n%*[0-9]%n.tmp/%n", "RANDOM" },
	{ path_name, "etilqs_%n%*[0-9A-Za-z]%n%n", "RANDOM" },
};

char *stable_path(const char *path)
{
	char *name = xstrdup(path);

	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		const char *start = rule->start(name);
		int from = 0, to = 0, matched = 0;
		char *old = name;

		if (!start || sscanf(start, rule->pattern, &from, &to, &matched) < 0 || !matched)
			continue;
		name = xasprintf("%.*s%s%s", (int)(start - old) + from, old, rule->text, start + to);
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
