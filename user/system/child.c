// SPDX-License-Identifier: GPL-2.0
#include "system/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"

#define EXIT_SIGNAL_BASE	128

static void __attribute__((noreturn)) run_child(int go, int exec_error, char **argv)
{
	int error;
	char byte;

	if (read(go, &byte, 1) == 1) {
		execvp(argv[0], argv);
		error = errno;
		write_all(exec_error, &error, sizeof(error));
	}
	_exit(EXIT_FAILURE);
}

/* Pipes, because a kernel with no networking has no socketpair(). */
int child_fork(struct child *child, char **argv)
{
	int go[2], exec_error[2];
	pid_t pid = -1;

	if (!pipe2(go, O_CLOEXEC) && !pipe2(exec_error, O_CLOEXEC))
		pid = fork();
	if (pid < 0)
		return fail("cannot start %s: %s: free some memory or processes", argv[0],
			    strerror(errno));
	if (!pid) {
		close(go[1]);
		run_child(go[0], exec_error[1], argv);
	}
	close(go[0]);
	close(exec_error[1]);

	/* If it were ignored, the child would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	*child = (struct child){ .pid = pid, .name = argv[0], .go = go[1], .exec_error = exec_error[0] };
	return 0;
}

static void reap(struct child *child, int flags)
{
	int status;

	if (child->exited || waitpid(child->pid, &status, flags) != child->pid)
		return;
	child->exited = true;
	child->wait_status = status;
	child->status = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) :
					      WEXITSTATUS(status);
}

static void close_pipes(struct child *child)
{
	close(child->go);
	close(child->exec_error);
	child->go = -1;
}

int child_release(struct child *child)
{
	int error = 0;

	if (write_all(child->go, "", 1) ||
	    read(child->exec_error, &error, sizeof(error)) != sizeof(error))
		error = 0;
	close_pipes(child);
	if (!error)
		return 0;
	reap(child, 0);
	return fail("cannot run %s: %s: check its name, PATH and permissions", child->name,
		    strerror(error));
}

bool child_wait(struct child *child, int timeout_ms)
{
	u64 deadline = monotonic_ns() + timeout_ms * NSEC_PER_MSEC, now;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (reap(child, WNOHANG); !child->exited && (now = monotonic_ns()) < deadline;
	     reap(child, WNOHANG)) {
		struct timespec left = {
			(time_t)((deadline - now) / NSEC_PER_SEC), (long)((deadline - now) % NSEC_PER_SEC)
		};

		sigtimedwait(&signals, NULL, &left);
	}
	return child->exited;
}

void child_terminate(struct child *child)
{
	if (!child->pid || child->terminated || child_wait(child, 0))
		return;
	child->terminated = true;
	if (child->go < 0) {
		kill(child->pid, SIGTERM);
		return;
	}
	close_pipes(child);
	reap(child, 0);
}
