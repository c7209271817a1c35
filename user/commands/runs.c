// SPDX-License-Identifier: GPL-2.0
#include "commands/runs.h"

#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/message.h"

char *run_path(const char *folder, const char *prefix, unsigned int number)
{
	bool has_slash = *folder && folder[strlen(folder) - 1] == '/';

	return xasprintf("%s%s%s-%u.data", folder, has_slash ? "" : "/", prefix, number);
}

int run_paths_find(struct run_paths *runs, const char *path)
{
	struct stat status;

	runs->is_set = !stat(path, &status) && S_ISDIR(status.st_mode);
	if (!runs->is_set) {
		*vector_push(&runs->list) = xstrdup(path);
		return 0;
	}
	for (unsigned int number = 1; number <= MAX_RUNS; number++) {
		char *run = run_path(path, RUN_PREFIX, number);

		if (stat(run, &status))
			free(run);
		else
			*vector_push(&runs->list) = run;
	}
	if (!runs->list.count)
		return fail("%s is a folder with no " RUN_PREFIX "-1.data: name a recording, or a set from 'record --repeat'",
			    path);
	return 0;
}

void run_paths_free(struct run_paths *runs)
{
	vector_for_each(path, &runs->list)
		free(*path);
	vector_free(&runs->list);
}
