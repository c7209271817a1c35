// SPDX-License-Identifier: GPL-2.0
#include "system/guardian.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

struct setting {
	const char *path;
	const char *value;
};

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
static void close_all_but(int kept, int also_kept)
{
	DIR *open_files = opendir("/proc/self/fd");

	for (struct dirent *entry; open_files && (entry = readdir(open_files));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd != kept && fd != also_kept && fd != dirfd(open_files))
			close(fd);
	}
	if (open_files)
		closedir(open_files);
}

/*
 * It has a session and a name of its own, to survive what is aimed at ours.
 * Returns whether it is to act.
 */
static bool stand_guard(int lifeline, int ready)
{
	sigset_t all;
	char dismissal;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "trail-guardian");
	setting_write("/proc/self/oom_score_adj", "-1000");
	close_all_but(lifeline, ready);
	write_all(ready, "", 1);
	close(ready);
	return read(lifeline, &dismissal, 1) != 1;
}

int guardian_start(struct guardian *guardian, void (*undo)(const void *context), const void *context)
{
	int lifeline[2], ready[2];
	char byte;
	pid_t pid;
	bool stands;

	if (pipe2(lifeline, O_CLOEXEC))
		return -1;
	if (pipe2(ready, O_CLOEXEC)) {
		close_keeping_errno(lifeline[0]);
		close_keeping_errno(lifeline[1]);
		return -1;
	}
	pid = fork();
	if (!pid) {
		close(lifeline[1]);
		if (stand_guard(lifeline[0], ready[1]))
			undo(context);
		_exit(EXIT_SUCCESS);
	}
	close_keeping_errno(lifeline[0]);
	close_keeping_errno(ready[1]);
	if (pid > 0) {
		*guardian = (struct guardian){ .pid = pid, .lifeline = lifeline[1] };
		errno = ECHILD;
	} else {
		close_keeping_errno(lifeline[1]);
	}
	stands = read(ready[0], &byte, 1) == 1;
	close_keeping_errno(ready[0]);
	return stands ? 0 : -1;
}

static void put_back(const void *context)
{
	const struct setting *old = context;

	setting_write(old->path, old->value);
}

int guardian_change(struct guardian *guardian, const char *path, const char *value)
{
	AUTO_FREE char *old = setting_read(path);

	if (!old || guardian_start(guardian, put_back, &(struct setting){ path, old }))
		return -1;
	return setting_write(path, value);
}

void guardian_dismiss(struct guardian *guardian)
{
	if (guardian->pid)
		write_all(guardian->lifeline, "", 1);
	guardian_restore(guardian);
}

void guardian_restore(struct guardian *guardian)
{
	if (!guardian->pid)
		return;
	close(guardian->lifeline);
	waitpid(guardian->pid, NULL, 0);
	guardian->pid = 0;
}
