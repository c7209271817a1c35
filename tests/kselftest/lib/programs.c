// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "lib/process.h"
#include "lib/programs.h"
#include "lib/system.h"

static void list_libraries_instead(void)
{
	setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
}

static char *ldd(const char *name)
{
	return succeed(start_prepared(list_libraries_instead, "%s", need_program(name)))->output;
}

int list_program_files(const char *name, const char *paths[MAX_PROGRAM_FILES])
{
	char *words = ldd(name);
	int count = 0;

	paths[count++] = realpath(need_program(name), NULL);
	for (const char *word; (word = strsep(&words, " \t\n"));) {
		must(count < MAX_PROGRAM_FILES);
		if (*word == '/')
			paths[count++] = realpath(word, NULL);
	}
	return count;
}

const char *loader_of(const char *name)
{
	char *words = strstr(ldd(name), "\t/");

	must(words++);
	return realpath(strsep(&words, " "), NULL);
}
