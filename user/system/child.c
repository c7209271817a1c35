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

static void __attribute__((noreturn)) run_child(int gate, int verdict, char **argv)
{
	int error;
	char go;

	if (read(gate, &go, 1) == 1) {
		execvp(argv[0], argv);
		error = errno;
		write_all(verdict, &error, sizeof(error));
	}
	_exit(EXIT_FAILURE);
}

/* Pipes, because a kernel with no networking has no socketpair(). */
int child_fork(struct child *child, char **argv)
{
	int gate[2], verdict[2];
	pid_t pid = -1;

	if (!pipe2(gate, O_CLOEXEC) && !pipe2(verdict, O_CLOEXEC))
		pid = fork();
	if (pid < 0)
		return fail("cannot start %s: %s: free some memory or processes", argv[0],
			    strerror(errno));
	if (!pid) {
		close(gate[1]);
		run_child(gate[0], verdict[1], argv);
	}
	close(gate[0]);
	close(verdict[1]);

	/* If it were ignored, the child would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	*child = (struct child){ .pid = pid, .name = argv[0], .gate = gate[1], .verdict = verdict[0] };
	return 0;
}

static void reap(struct child *child, int flags)
{
	int status;

	if (child->exited || waitpid(child->pid, &status, flags) != child->pid)
		return;
	child->exited = true;
	child->status = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) :
					      WEXITSTATUS(status);
}

static void hang_up(struct child *child)
{
	close(child->gate);
	close(child->verdict);
	child->gate = -1;
}

int child_release(struct child *child)
{
	int error = 0;

	if (write_all(child->gate, "", 1) ||
	    read(child->verdict, &error, sizeof(error)) != sizeof(error))
		error = 0;
	hang_up(child);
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
	if (child->gate < 0) {
		kill(child->pid, SIGTERM);
		return;
	}
	hang_up(child);
	reap(child, 0);
}
