// SPDX-License-Identifier: GPL-2.0
#include "system/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#ifndef OWN_PROGRAM
#define OWN_PROGRAM "/proc/self/exe"
#endif

char *spawn_own_program(void)
{
	return realpath(OWN_PROGRAM, NULL) ?: xstrdup(OWN_PROGRAM);
}

int spawn_start(struct spawned *child, const char *const *argv, bool shows_output, int inherited_fd)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	int ends[2], error;
	sigset_t none, all;
	pid_t pid = 0;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes,
				 POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&files);
	if (!shows_output) {
		posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
		posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
	}
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (inherited_fd)
		posix_spawn_file_actions_adddup2(&files, inherited_fd, STDERR_FILENO + 1);

	/* If it were ignored, the helper would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	error = posix_spawnp(&pid, argv[0], &files, &attributes, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);

	close(ends[1]);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	*child = (struct spawned){ .process = pid, .output = ends[0] };
	if (error)
		spawn_close(child);
	return error;
}

bool spawn_has_ended(struct spawned *child)
{
	int status = 0;

	if (!waitpid((pid_t)child->process, &status, WNOHANG))
		return false;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
	child->signal = WIFEXITED(status) ? NULL : strsignal(WTERMSIG(status));
	return true;
}

void spawn_read(const struct spawned *child, struct buffer *output)
{
	read_rest((int)child->output, output);
}

void spawn_kill(const struct spawned *child)
{
	kill(-(pid_t)child->process, SIGKILL);
}

void spawn_close(const struct spawned *child)
{
	close((int)child->output);
}
