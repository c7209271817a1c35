// SPDX-License-Identifier: GPL-2.0
#include "system/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/units.h"

#define OWN_PROGRAM	"/proc/self/exe"
#define IDLE_MS		10
#define LIMIT_SECONDS	60
#define MAX_QUOTED	200

char *helper_own_program(void)
{
	return realpath(OWN_PROGRAM, NULL) ?: xstrdup(OWN_PROGRAM);
}

void idle_briefly(struct idle_work *work)
{
	if (work)
		work->run(work);
	poll(NULL, 0, IDLE_MS);
}

/* Returns an errno, or 0. */
static int spawn(const struct helper *helper, int output, pid_t *pid)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	int error;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes,
				 POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&files);
	if (!helper->shows_output) {
		posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
		posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
	}
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (helper->inherited_fd)
		posix_spawn_file_actions_adddup2(&files, helper->inherited_fd, STDERR_FILENO + 1);

	/* If it were ignored, the helper would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	error = posix_spawnp(pid, helper->argv[0], &files, &attributes, (char **)helper->argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return error;
}

/* Not until the pipe ends, as a daemon that it has started may keep that open. */
static char *await_exit(struct helper *helper, pid_t pid, int output)
{
	u64 deadline = monotonic_ns() + LIMIT_SECONDS * NSEC_PER_SEC;
	const char *text;
	int status = 0;

	fcntl(output, F_SETFL, O_NONBLOCK);
	while (!waitpid(pid, &status, WNOHANG)) {
		if (!helper->no_time_limit && monotonic_ns() > deadline) {
			kill(-pid, SIGKILL);
			return xasprintf("it has not ended in %d s", LIMIT_SECONDS);
		}
		read_rest(output, &helper->output);
		idle_briefly(helper->idle_work);
	}
	read_rest(output, &helper->output);
	if (WIFEXITED(status))
		helper->status = WEXITSTATUS(status);
	if (!status)
		return NULL;

	text = (char *)helper->output.data;
	text += strspn(text, "\n");
	if (*text)
		return xasprintf("%.*s", (int)min(strcspn(text, "\n"), MAX_QUOTED), text);
	return WIFEXITED(status) ? xasprintf("exit status %d", WEXITSTATUS(status)) :
				   xstrdup(strsignal(WTERMSIG(status)));
}

int helper_run(struct helper *helper)
{
	int ends[2], error;
	pid_t pid;

	helper->status = EXIT_FAILURE;
	if (pipe2(ends, O_CLOEXEC)) {
		helper->problem = xstrdup(strerror(errno));
		return -1;
	}
	error = spawn(helper, ends[1], &pid);
	close(ends[1]);
	helper->problem = error ? xstrdup(strerror(error)) : await_exit(helper, pid, ends[0]);
	close(ends[0]);
	return helper->problem ? -1 : 0;
}

void helper_free(struct helper *helper)
{
	buffer_free(&helper->output);
	free(helper->problem);
}
