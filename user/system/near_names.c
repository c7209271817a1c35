// SPDX-License-Identifier: GPL-2.0
#include "system/near_names.h"

#include <ctype.h>
#include <string.h>

#include "base/index.h"
#include "base/memory.h"
#include "system/process.h"

#define MAX_LISTED	5
/* A shorter name is part of too many others. */
#define MIN_PART	4
#define FAR		SIZE_MAX

struct near_name {
	size_t distance;
	pid_t pid;
	const char *name;
};

/* Levenshtein's, a row at a time, and blind to case. */
static size_t edit_distance(const char *from, const char *to)
{
	size_t length = strlen(to);
	AUTO_FREE size_t *row = xcalloc(length + 1, sizeof(*row));

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *from; from++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t replaced = diagonal + (tolower((u8)*from) != tolower((u8)to[i - 1]));

			diagonal = row[i];
			row[i] = min(replaced, min(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

static bool is_part(const char *part, const char *whole)
{
	return strlen(part) >= MIN_PART && strcasestr(whole, part);
}

/* Near are a few slips of the finger, and a name that is cut short or goes on. */
static size_t distance(const char *wanted, const char *name)
{
	size_t edits = edit_distance(wanted, name);
	size_t slips = 1 + strlen(wanted) / 6;

	return edits <= slips || is_part(wanted, name) || is_part(name, wanted) ? edits : FAR;
}

static int nearest_first(const void *left, const void *right)
{
	const struct near_name *a = left, *b = right;

	return compare(a->distance, b->distance) ?: compare(a->pid, b->pid);
}

char *near_names(const char *name)
{
	CLEANUP(processes_close) struct processes all = {};
	CLEANUP(index_free) struct index seen = {};
	VECTOR(struct near_name) near = {};
	struct process process;
	char *list = NULL;

	while (processes_next(&all, &process)) {
		const char *shown = basename(process_name(&process));
		size_t by_argument = distance(basename(name), shown);
		size_t by_comm = distance(basename(name), process.comm);
		bool is_new;
		u32 number;

		/* A script has its interpreter's first argument. */
		if (by_argument == FAR)
			shown = process.comm;
		if (by_argument == FAR && by_comm == FAR)
			continue;
		number = index_add(&seen, shown, strlen(shown) + 1, &is_new);
		if (is_new)
			*vector_push(&near) = (struct near_name){
				.distance = by_argument == FAR ? by_comm : by_argument,
				.pid = process.pid,
				.name = index_key(&seen, number),
			};
	}
	vector_sort(&near, nearest_first);
	for (size_t i = 0; i < min(near.count, MAX_LISTED); i++) {
		AUTO_FREE char *before = list;

		list = xasprintf("%s%s%s (pid %d)", before ?: "", before ? ", " : "",
				 near.items[i].name, near.items[i].pid);
	}
	vector_free(&near);
	return list;
}
