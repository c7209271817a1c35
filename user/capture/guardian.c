// SPDX-License-Identifier: GPL-2.0
#include "capture/guardian.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static void close_keeping_errno(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
}

char *setting_read(const char *path)
{
	CLEANUP(buffer_free) struct buffer text = {};
	int fd = open(path, O_RDONLY | O_CLOEXEC), result;

	if (fd < 0)
		return NULL;
	result = read_rest(fd, &text);
	close_keeping_errno(fd);
	return result ? NULL : xstrdup((char *)text.data);
}

int setting_write(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC), result;

	if (fd < 0)
		return -1;
	result = write_all(fd, value, strlen(value));
	close_keeping_errno(fd);
	return result;
}

/* The device above all, or the session would outlive a killed recorder. */
static void close_all_but(int kept)
{
	DIR *open_files = opendir("/proc/self/fd");

	for (struct dirent *entry; open_files && (entry = readdir(open_files));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd != kept && fd != dirfd(open_files))
			close(fd);
	}
	if (open_files)
		closedir(open_files);
}

/* It has a session and a name of its own, to survive what is aimed at ours. */
static void __attribute__((noreturn)) guard(int lifeline, const char *path, const char *value)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "trail-guardian");
	setting_write("/proc/self/oom_score_adj", "-1000");
	close_all_but(lifeline);
	if (write(lifeline, "", 1) == 1)
		while (read(lifeline, &byte, 1) > 0)
			;
	_exit(setting_write(path, value) ? EXIT_FAILURE : EXIT_SUCCESS);
}

int guardian_change(struct guardian *guardian, const char *path, const char *value)
{
	AUTO_FREE char *old = setting_read(path);
	int ends[2];
	char ready;
	pid_t pid;

	if (!old || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	pid = fork();
	if (!pid)
		guard(ends[1], path, old);
	close_keeping_errno(ends[1]);
	if (pid < 0) {
		close_keeping_errno(ends[0]);
		return -1;
	}

	*guardian = (struct guardian){ .pid = pid, .lifeline = ends[0] };
	errno = ECHILD;
	return read(ends[0], &ready, 1) == 1 ? setting_write(path, value) : -1;
}

void guardian_restore(struct guardian *guardian)
{
	if (!guardian->pid)
		return;
	close(guardian->lifeline);
	waitpid(guardian->pid, NULL, 0);
	guardian->pid = 0;
}
