// SPDX-License-Identifier: GPL-2.0
#include "capture/target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "base/vector.h"

#define EXIT_SIGNAL_BASE	128
#define MAX_DESCRIPTION		4096

static void __attribute__((noreturn)) run_child(int socket, char **argv)
{
	int error;
	char go;

	if (read(socket, &go, 1) == 1) {
		execvp(argv[0], argv);
		error = errno;
		send(socket, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

int child_fork(struct child *child, char **argv)
{
	int sockets[2];
	pid_t pid = -1;

	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		pid = fork();
	if (pid < 0)
		return fail("cannot start %s: %s: free some memory or processes", argv[0],
			    strerror(errno));
	close(sockets[!!pid]);
	if (!pid)
		run_child(sockets[1], argv);

	/* If it were ignored, the child would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	*child = (struct child){ .pid = pid, .name = argv[0], .socket = sockets[0] };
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
	close(child->socket);
	child->socket = -1;
}

int child_release(struct child *child)
{
	int error = 0;

	if (send(child->socket, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(child->socket, &error, sizeof(error)) != sizeof(error))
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
	if (!child->pid || child_wait(child, 0))
		return;
	if (child->socket < 0) {
		kill(child->pid, SIGTERM);
		return;
	}
	hang_up(child);
	reap(child, 0);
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
	AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);
	CLEANUP(buffer_free) struct buffer text = {};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	VECTOR(char *) words = {};
	char *description;

	if (fd >= 0) {
		read_rest(fd, &text);
		close(fd);
	}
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
