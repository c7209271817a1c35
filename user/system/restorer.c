// SPDX-License-Identifier: GPL-2.0
#include "system/restorer.h"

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

/* An open /dev/pagetrail would keep the module's session alive after a killed recorder. */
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
 * It has a session and a name of its own, to survive a signal for all of ours.
 * Returns false if it was cancelled.
 */
static bool wait_for_trigger(int trigger, int ready)
{
	sigset_t all;
	char cancelled;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "trail-restorer");
	setting_write("/proc/self/oom_score_adj", "-1000");
	close_all_but(trigger, ready);
	write_all(ready, "", 1);
	close(ready);
	return read(trigger, &cancelled, 1) != 1;
}

int restorer_start(struct restorer *restorer, void (*undo)(const void *context), const void *context)
{
	int trigger[2] = { -1, -1 }, ready[2] = { -1, -1 }, error;
	bool started;
	pid_t pid = -1;
	char byte;

	if (!pipe2(trigger, O_CLOEXEC) && !pipe2(ready, O_CLOEXEC))
		pid = fork();
	if (!pid) {
		close(trigger[1]);
		if (wait_for_trigger(trigger[0], ready[1]))
			undo(context);
		_exit(EXIT_SUCCESS);
	}
	error = pid < 0 ? errno : ECHILD;
	close(trigger[0]);
	close(ready[1]);
	if (pid > 0)
		*restorer = (struct restorer){ .pid = pid, .trigger = trigger[1] };
	else
		close(trigger[1]);
	started = read(ready[0], &byte, 1) == 1;
	close(ready[0]);
	errno = error;
	return started ? 0 : -1;
}

static void put_back(const void *context)
{
	const struct setting *old = context;

	setting_write(old->path, old->value);
}

int restorer_change(struct restorer *restorer, const char *path, const char *value)
{
	AUTO_FREE char *old = setting_read(path);

	if (!old || restorer_start(restorer, put_back, &(struct setting){ path, old }))
		return -1;
	return setting_write(path, value);
}

void restorer_cancel(struct restorer *restorer)
{
	if (restorer->pid)
		write_all(restorer->trigger, "", 1);
	restorer_run(restorer);
}

void restorer_run(struct restorer *restorer)
{
	if (!restorer->pid)
		return;
	close(restorer->trigger);
	waitpid(restorer->pid, NULL, 0);
	restorer->pid = 0;
}
