// SPDX-License-Identifier: GPL-2.0
#include "commands/repeat.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "commands/runs.h"

#define NEW_PREFIX		"new"
#define EXIT_SIGNAL_BASE	128

struct repeater {
	int (*record)(void *context, const char *output);
	void *context;
	sigset_t awaited;
	sigset_t old_mask;
	int interruption;	/* the signal that asked us to stop, or 0 */
};

static int make_folder(const char *folder)
{
	struct stat status;

	if (mkdir(folder, 0755) && errno != EEXIST)
		return fail("cannot make the folder %s: %s: %s", folder, strerror(errno),
			    write_error_remedy(errno));
	if (lstat(folder, &status) || !S_ISDIR(status.st_mode))
		return fail("%s is not a folder, and --repeat needs one for its runs: give -o another name",
			    folder);
	return 0;
}

static void block_signals(struct repeater *repeater)
{
	struct sigaction hangup;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&repeater->awaited);
	sigaddset(&repeater->awaited, SIGCHLD);
	sigaddset(&repeater->awaited, SIGINT);
	sigaddset(&repeater->awaited, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&repeater->awaited, SIGHUP);
	sigprocmask(SIG_BLOCK, &repeater->awaited, &repeater->old_mask);
}

static int record_once(struct repeater *repeater, const char *output)
{
	pid_t child = fork();
	int status;

	if (child < 0) {
		notice("cannot start a run: %s: free some memory or processes", strerror(errno));
		return EXIT_OUR_FAILURE;
	}
	if (!child) {
		sigprocmask(SIG_SETMASK, &repeater->old_mask, NULL);
		exit(repeater->record(repeater->context, output));
	}
	while (waitpid(child, &status, WNOHANG) != child) {
		int number = sigwaitinfo(&repeater->awaited, NULL);

		if (number > 0 && number != SIGCHLD) {
			repeater->interruption = number;
			kill(child, number);
		}
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_OUR_FAILURE;
}

static int replace_set(const char *folder, unsigned int count)
{
	for (unsigned int number = 1; number <= MAX_RUNS; number++) {
		AUTO_FREE char *new = run_path(folder, NEW_PREFIX, number);
		AUTO_FREE char *path = run_path(folder, RUN_PREFIX, number);

		if (number <= count ? rename(new, path) : unlink(path) && errno != ENOENT)
			return fail("cannot replace %s: %s: remove it, and record again", path,
				    strerror(errno));
	}
	return 0;
}

int repeat_recording(const char *folder, unsigned int count,
		     int (*record)(void *context, const char *output), void *context)
{
	struct repeater repeater = { .record = record, .context = context };
	int first_status = 0;

	if (make_folder(folder))
		return EXIT_OUR_FAILURE;
	block_signals(&repeater);
	for (unsigned int number = 1; number <= count; number++) {
		AUTO_FREE char *output = run_path(folder, NEW_PREFIX, number);
		int status;

		notice("run %u of %u", number, count);
		status = record_once(&repeater, output);
		if (number == 1)
			first_status = status;
		if (status == first_status && status != EXIT_OUR_FAILURE && !repeater.interruption)
			continue;
		if (!repeater.interruption && status != EXIT_OUR_FAILURE)
			notice("run %u ended with status %d, and the first with %d: make the command repeatable",
			       number, status, first_status);
		notice("the set in %s is not replaced: the runs so far are named " NEW_PREFIX "-N.data",
		       folder);
		return repeater.interruption ? EXIT_SIGNAL_BASE + repeater.interruption : EXIT_OUR_FAILURE;
	}
	if (replace_set(folder, count))
		return EXIT_OUR_FAILURE;
	notice("wrote %u run%s to %s: 'pagetrail report' reads the first, and 'pagetrail diff' compares two sets", count,
	       count == 1 ? "" : "s", folder);
	return first_status;
}
