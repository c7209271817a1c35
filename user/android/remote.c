// SPDX-License-Identifier: GPL-2.0
#include "android/remote.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"

#define FOLDER		"/data/local/tmp/pagetrail.adb"
#define TOOL		FOLDER "/pagetrail"
#define MODULE		FOLDER "/pagetrail.ko"
#define PID_FILE	FOLDER "/pid"
#define RECORDING	FOLDER "/pagetrail.data"
#define SPOOL		RECORDING ".spool"

/* Pieces of script, for Android's mksh and toybox, and for busybox. */
#define RECORDER_RUNS	"{ pid=$(cat " PID_FILE " 2>/dev/null) && [ /proc/$pid/exe -ef " TOOL " ]; }"
#define STOP_RECORDER	"if " RECORDER_RUNS "; then kill -TERM $pid; fi"
#define WHAT_IS_THERE	"if " RECORDER_RUNS "; then echo recorder; "		\
			"elif [ -e " RECORDING " -a -e " SPOOL " ]; then echo recording and spool; " \
			"elif [ -e " RECORDING " ]; then echo recording; "	\
			"elif [ -e " SPOOL " ]; then echo spool; else echo nothing; fi"

#define STILL_THERE	"; what was recorded stays on the device, and 'pagetrail adb --resume' fetches it"

struct stopper {
	struct idle_work work;
	const struct adb *adb;
};

static volatile sig_atomic_t stop_wanted;

static int run_script(const struct adb *adb, const char *what, const char *script)
{
	AUTO_FREE char *answer = adb_ask(adb, what, script);

	return answer ? 0 : -1;
}

static int load_module(const struct adb *adb, const char *module)
{
	AUTO_FREE char *answer = NULL;

	if (adb_push(adb, module, MODULE))
		return -1;
	answer = adb_ask(adb, "load the module (the device's dmesg has more)",
			 "if [ -d /sys/module/pagetrail ]; then echo present; else insmod " MODULE "; fi");
	if (answer && !strcmp(answer, "present"))
		notice("the device has a pagetrail module loaded already, which is used: to load %s, rmmod that first",
		       module);
	return answer ? 0 : -1;
}

int remote_install(const struct adb *adb, const char *tool, const char *module)
{
	AUTO_FREE char *there = adb_ask(adb, "look at " FOLDER, WHAT_IS_THERE);
	AUTO_FREE char *make_folder =
		xasprintf("mkdir -p " FOLDER " && chown %s " FOLDER " && chmod 700 " FOLDER, adb->uid);

	if (!there)
		return -1;
	if (strcmp(there, "nothing") != 0)
		return fail("%s has the %s of an earlier run in " FOLDER ": fetch that first, with 'pagetrail adb --resume'",
			    adb->serial, there);
	if (run_script(adb, "make " FOLDER, make_folder) || adb_push(adb, tool, TOOL) ||
	    run_script(adb, "run the tool on the device, where it must be a static build",
		       "chmod 755 " TOOL " && " TOOL " --version"))
		return -1;
	return module ? load_module(adb, module) : 0;
}

static void want_stop(int number)
{
	signal(number, want_stop);
	stop_wanted = 1;
}

/* Ending adb would lose the recorder's messages, and su may not pass the hang-up on. */
static void stop_if_wanted(struct idle_work *work)
{
	CLEANUP(helper_free) struct helper stop = {};

	if (!stop_wanted)
		return;
	stop_wanted = 0;
	adb_shell(container_of(work, struct stopper, work)->adb, &stop, STOP_RECORDER);
}

int remote_record(const struct adb *adb, char **options)
{
	AUTO_FREE char *script =
		xstrdup("echo $$ >" PID_FILE " && exec " TOOL " record --quiet -o " RECORDING);
	struct stopper stopper = { .work.run = stop_if_wanted, .adb = adb };
	CLEANUP(helper_free) struct helper recorder = {
		.idle_work = &stopper.work,
		.no_time_limit = true,
		.shows_output = true,
	};

	for (; *options; options++) {
		AUTO_FREE char *before = script, *word = adb_quote(*options);

		script = xasprintf("%s %s", before, word);
	}
	notice("recording on %s (Ctrl-C ends)", adb->serial);
	signal(SIGINT, want_stop);
	signal(SIGTERM, want_stop);
	adb_shell(adb, &recorder, script);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	return recorder.status;
}

/* adb makes a new file in the place of ours.  It may hold stack memory, so it is private too. */
static int pull_into(const struct adb *adb, const char *remote, struct new_file *file, u64 size)
{
	mode_t mask = umask(077);
	struct stat copy;
	int error;

	close(file->fd);
	error = adb_pull(adb, remote, file->temporary);
	umask(mask);
	file->fd = open_regular(file->temporary, &copy);
	if (!error && (file->fd < 0 || (u64)copy.st_size != size))
		return fail("adb has copied only a part of %s: free some space here", remote);
	return error;
}

static int pull(const struct adb *adb, const char *remote, const char *output)
{
	AUTO_FREE char *script = xasprintf("chown %s %s && stat -c %%s %s", adb->uid, remote, remote);
	AUTO_FREE char *size = adb_ask(adb, "read the recording's size", script);
	CLEANUP(new_file_close) struct new_file file = {};

	if (!size || new_file_open(&file, output, 0600) ||
	    pull_into(adb, remote, &file, strtoull(size, NULL, 10)))
		return -1;
	return new_file_commit(&file);
}

/* Only the device has the binaries that name the stacks. */
static char *finish_spool(const struct adb *adb)
{
	CLEANUP(helper_free) struct helper report = { .no_time_limit = true };

	notice("the recorder has left only its spool: finishing that on the device");
	adb_shell(adb, &report, TOOL " report -i " RECORDING " >/dev/null");
	return adb_ask(adb, "fetch the recording", WHAT_IS_THERE);
}

static int pull_spool(const struct adb *adb, const char *output, bool is_finished)
{
	AUTO_FREE char *copy = xasprintf("%s.device.spool", output);

	if (pull(adb, SPOOL, copy))
		return -1;
	if (!is_finished)
		return fail("the device cannot finish the spool, of which %s is a copy: see whether its disk is full",
			    copy);
	notice("the spool that the device kept is now %s: 'pagetrail report -i %s --sysroot DIR' takes binaries from DIR",
	       copy, copy);
	return 0;
}

static int fetch(const struct adb *adb, const char *output)
{
	CLEANUP(helper_free) struct helper wait = { .no_time_limit = true };
	AUTO_FREE char *there = NULL;

	/* If this fails, so does the next step, which says why. */
	adb_shell(adb, &wait, STOP_RECORDER "; while " RECORDER_RUNS "; do sleep 1; done");
	there = adb_ask(adb, "fetch the recording", WHAT_IS_THERE);
	if (there && !strcmp(there, "spool")) {
		free(there);
		there = finish_spool(adb);
	}
	if (!there)
		return -1;
	if (!strcmp(there, "nothing"))
		return 0;
	if (strstr(there, "spool") && pull_spool(adb, output, strstr(there, "recording")))
		return -1;
	return pull(adb, RECORDING, output) ?: 1;
}

int remote_fetch(const struct adb *adb, const char *output)
{
	int found;

	set_failure_postscript(STILL_THERE);
	found = fetch(adb, output);
	set_failure_postscript("");
	/* A failure here leaves a second copy, and loses nothing. */
	if (found >= 0)
		run_script(adb, "remove " FOLDER, "rm -rf " FOLDER);
	return found;
}
