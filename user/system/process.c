// SPDX-License-Identifier: GPL-2.0
#include "system/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/vector.h"

#define MAX_DESCRIPTION		4096
#define PF_KTHREAD		0x00200000

/* The fields of /proc/PID/stat that follow the name. */
enum { STAT_STATE, STAT_PARENT, STAT_FLAGS = 6, STAT_THREADS = 17, NR_STAT_FIELDS };

static bool read_entry(pid_t pid, const char *entry, struct buffer *text)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, entry);
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;

	if (fd < 0)
		return false;
	error = read_rest(fd, text);
	close(fd);
	return !error;
}

/* PID (COMM) STATE PARENT ..., where COMM can hold anything. */
static bool read_stat(struct process *process)
{
	CLEANUP(buffer_free) struct buffer text = {};
	char *fields[NR_STAT_FIELDS], *comm, *rest;

	if (!read_entry(process->pid, "stat", &text))
		return false;
	comm = strchr((char *)text.data, '(');
	rest = strrchr((char *)text.data, ')');
	if (!comm || !rest || !rest[1])
		return false;
	snprintf(process->comm, sizeof(process->comm), "%.*s", (int)(rest - comm - 1), comm + 1);
	rest += 2;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		fields[i] = strsep(&rest, " ");
		if (!rest)
			return false;
	}
	process->parent = (pid_t)strtol(fields[STAT_PARENT], NULL, 10);
	/* A main thread that has exited is a zombie for as long as the others run. */
	if (strchr("ZX", *fields[STAT_STATE]) && strtol(fields[STAT_THREADS], NULL, 10) <= 1)
		return false;
	return !(strtoul(fields[STAT_FLAGS], NULL, 10) & PF_KTHREAD);
}

bool process_read(struct process *process, pid_t pid)
{
	CLEANUP(buffer_free) struct buffer arguments = {};

	*process = (struct process){ .pid = pid };
	if (!read_stat(process))
		return false;
	if (read_entry(pid, "cmdline", &arguments))
		snprintf(process->argument, sizeof(process->argument), "%s", (char *)arguments.data);
	return true;
}

bool process_has_name(const struct process *process, const char *name)
{
	const char *argument = basename(process->argument);

	if (!strcmp(process->argument, name) || !strcmp(argument, name))
		return true;
	/* A full comm may be only one end of a longer name. */
	return !strcmp(process->comm, name) &&
	       (strlen(name) < sizeof(process->comm) - 1 || !strstr(argument, name));
}

const char *process_name(const struct process *process)
{
	return *process->argument ? process->argument : process->comm;
}

bool processes_next(struct processes *all, struct process *process)
{
	if (!all->folder)
		all->folder = opendir("/proc");
	for (struct dirent *entry; all->folder && (entry = readdir(all->folder));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid() && process_read(process, pid))
			return true;
	}
	return false;
}

void processes_close(struct processes *all)
{
	if (all->folder)
		closedir(all->folder);
	all->folder = NULL;
}

static void append_quoted(struct buffer *line, const char *word)
{
	bool quote = !*word || strpbrk(word, " \t\n\"'\\$`;&|<>()*?#~");

	buffer_append(line, "'", quote);
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append(line, "'\\'", 3);
		buffer_append(line, word, 1);
	}
	buffer_append(line, "'", quote);
}

char *describe_arguments(char **argv)
{
	CLEANUP(buffer_free) struct buffer line = {};

	for (; *argv; argv++) {
		buffer_append(&line, " ", !!line.size);
		append_quoted(&line, *argv);
	}
	return xasprintf("%.*s%s", (int)min(line.size, MAX_DESCRIPTION), (char *)line.data,
			 line.size > MAX_DESCRIPTION ? "..." : "");
}

char *describe_process(pid_t pid)
{
	CLEANUP(buffer_free) struct buffer text = {};
	VECTOR(char *) words = {};
	char *description;

	read_entry(pid, "cmdline", &text);
	/* A process that has renamed itself pads its command line with NULs. */
	while (text.size && !text.data[text.size - 1])
		text.size--;
	if (!text.size)
		return xasprintf("pid %d", pid);

	for (size_t at = 0; at < text.size; at += strlen((char *)text.data + at) + 1)
		*vector_push(&words) = (char *)text.data + at;
	*vector_push(&words) = NULL;
	description = describe_arguments(words.items);
	vector_free(&words);
	return description;
}
