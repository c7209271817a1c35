// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/process.h"

#define MAX_ARGUMENTS 256

static struct process *started;

static void split(char *line, char **argv)
{
	int argc = 0;

	while (line && *(line += strspn(line, " "))) {
		bool quoted = *line == '\'';

		must(argc < MAX_ARGUMENTS);
		line += quoted;
		argv[argc++] = strsep(&line, quoted ? "'" : " ");
	}
	must(argc);
	argv[argc] = NULL;
}

static _Noreturn void execute(const struct process *process, int input, void (*prepare)(void))
{
	char *argv[MAX_ARGUMENTS + 1];

	split(text("%s", process->command), argv);
	dup2(input, STDIN_FILENO);
	dup2(process->output_fd, STDOUT_FILENO);
	dup2(process->errors_fd, STDERR_FILENO);
	/* A shell ignores this in what it starts in the background. */
	signal(SIGINT, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (prepare)
		prepare();
	execv(find_program(argv[0]) ?: argv[0], argv);
	perror(argv[0]);
	_exit(127);
}

/* In memory, so that a process's messages add nothing to the page cache. */
static int create_log(void)
{
	int fd = memfd_create("log", MFD_CLOEXEC);

	must(fd >= 0 && !fcntl(fd, F_SETFL, O_APPEND));
	return fd;
}

static struct process *spawn(void (*prepare)(void), const char *command)
{
	struct process *process = calloc(1, sizeof(*process));
	int sockets[2];

	must(process && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets));
	process->command = command;
	process->socket_fd = sockets[0];
	process->output_fd = create_log();
	process->errors_fd = create_log();
	process->pid = fork();
	must(process->pid >= 0);
	if (!process->pid)
		execute(process, sockets[1], prepare);
	close(sockets[1]);
	process->next = started;
	started = process;
	return process;
}

struct process *start(const char *format, ...)
{
	return spawn(NULL, text_of_arguments(format));
}

struct process *start_prepared(void (*prepare)(void), const char *format, ...)
{
	return spawn(prepare, text_of_arguments(format));
}

/* The first pause takes the faults that pausing itself needs. */
struct process *start_paused(const char *format, ...)
{
	struct process *process = start("workload pause pause %s", text_of_arguments(format));

	await_pause(process);
	advance(process);
	return process;
}

struct pause_message await_pause(struct process *process)
{
	struct pause_message message;

	if (read(process->socket_fd, &message, sizeof(message)) != sizeof(message))
		fail("'%s' ended before its pause: %s", process->command, finish(process)->errors);
	return message;
}

void resume(struct process *process)
{
	if (send(process->socket_fd, "", 1, MSG_NOSIGNAL) != 1)
		fail("'%s' ended in its pause: %s", process->command, finish(process)->errors);
}

struct pause_message advance(struct process *process)
{
	resume(process);
	return await_pause(process);
}

void complete(struct process *process)
{
	resume(process);
	succeed(process);
}

struct process *finish(struct process *process)
{
	int status;

	if (process->output)
		return process;
	must(waitpid(process->pid, &status, 0) == process->pid);
	process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	process->output = read_descriptor(process->output_fd);
	process->errors = read_descriptor(process->errors_fd);
	close(process->output_fd);
	close(process->errors_fd);
	close(process->socket_fd);
	return process;
}

struct process *succeed(struct process *process)
{
	if (finish(process)->status)
		fail("'%s' exited with %d: %s", process->command, process->status, process->errors);
	return process;
}

struct process *kill_and_finish(struct process *process, int signal)
{
	must(!kill(process->pid, signal));
	return finish(process);
}

void kill_all_started(void)
{
	for (struct process *process = started; process; process = process->next)
		if (!process->output)
			kill_and_finish(process, SIGKILL);
}

void refused(struct process *process, int status, const char *words)
{
	finish(process);
	if (process->status != status || *process->output ||
	    count_occurrences(process->errors, "\n") != 1 || !strstr(process->errors, words))
		fail("'%s' should exit with %d and one line about '%s', but gave %d and:\n%s%s",
		     process->command, status, words, process->status, process->errors,
		     process->output);
}

char process_state(pid_t pid)
{
	const char *name_end = strrchr(read_text(text("/proc/%d/stat", pid)), ')');

	must(name_end);
	return name_end[2];
}

void suspend(struct process *process)
{
	must(!kill(process->pid, SIGSTOP));
	await(process_state(process->pid) == 'T');
}

void become_nobody(void)
{
	must(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
}

const char *find_program(const char *name)
{
	char *folders = text("%s", getenv("PATH") ?: "");

	for (const char *folder; !strchr(name, '/') && (folder = strsep(&folders, ":"));) {
		const char *path = text("%s/%s", folder, name);

		if (!access(path, X_OK))
			return path;
	}
	return NULL;
}

bool has_open(const struct process *process, long long size)
{
	bool found = false;
	struct stat status;
	glob_t files = {};

	glob(text("/proc/%d/fd/*", process->pid), 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		found |= !stat(files.gl_pathv[i], &status) && S_ISREG(status.st_mode) &&
			 status.st_size == size;
	globfree(&files);
	return found;
}
