// SPDX-License-Identifier: GPL-2.0
#include "android/restart.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"

#define INIT_PID	1
#define EXIT_SECONDS	10

static bool is_zygote(const struct process *process)
{
	return process_has_name(process, "zygote") || process_has_name(process, "zygote64");
}

/* Returns whether init started the target. */
static bool list_processes(struct restart *restart)
{
	CLEANUP(processes_close) struct processes all = {};
	struct process process, parent;
	bool from_init = false;

	while (processes_next(&all, &process)) {
		if (target_matches(restart->target, &process)) {
			*vector_push(&restart->old) = process.pid;
			from_init |= process.parent == INIT_PID;
		} else if (restart->android &&
			   (is_zygote(&process) ||
			    (process_read(&parent, process.parent) && is_zygote(&parent)))) {
			*vector_push(&restart->apps) = process.pid;
		}
	}
	return from_init;
}

/* From "[PREFIXSERVICE]: [VALUE]".  Returns the service, or NULL. */
static char *split_property(char *line, const char *prefix, char **value)
{
	size_t length = strlen(prefix);
	char *middle = strstr(line, "]: [");

	if (*line != '[' || strncmp(line + 1, prefix, length) != 0 || !middle)
		return NULL;
	*middle = '\0';
	*value = middle + strlen("]: [");
	return line + 1 + length;
}

static bool is_old(const struct restart *restart, long pid)
{
	vector_for_each(old, &restart->old)
		if (*old == pid)
			return true;
	return false;
}

/* For a service that is not running, or an init that tells no pids. */
static const char *usual_service(const char *name)
{
	if (!strcmp(name, "zygote64"))
		return "zygote";
	if (!strcmp(name, "mediaserver64") || !strcmp(name, "mediaserver"))
		return "media";
	return basename(name);
}

/* A service's name is not its process's, so init's properties are asked. */
static char *find_service(const struct restart *restart, char *lines)
{
	const char *usual = usual_service(restart->target->name);
	bool usual_exists = false;
	char *value;

	for (char *line; (line = strsep(&lines, "\n"));) {
		const char *service = split_property(line, "init.svc_debug_pid.", &value);

		if (service && is_old(restart, strtol(value, NULL, 10)))
			return xstrdup(service);
		service = service ?: split_property(line, "init.svc.", &value);
		usual_exists |= service && !strcmp(service, usual);
	}
	return usual_exists ? xstrdup(usual) : NULL;
}

int restart_plan(struct restart *restart)
{
	CLEANUP(helper_free) struct helper getprop = { .argv = HELPER_WORDS("getprop") };
	const char *name = restart->target->name;
	bool from_init = list_processes(restart);

	if (is_old(restart, INIT_PID))
		return fail("%s is init, which cannot be started again: attach with 'pagetrail record -p 1'",
			    name);
	if (helper_run(&getprop) && restart->android)
		return fail("-s restarts Android, and this seems not to be it (getprop: %s): use -k",
			    getprop.problem);
	if (restart->kill)
		return 0;
	restart->service = find_service(restart, (char *)getprop.output.data);
	if (restart->service || restart->android || !restart->old.count)
		return 0;
	if (from_init || !strchr(name, '.') || strchr(name, '/'))
		return fail("%s (pid %d) is neither a package nor a service that init names: end it with -k, or restart Android with -s",
			    name, restart->old.items[0]);
	/* An app's further processes are called PACKAGE:SUFFIX. */
	restart->package = xasprintf("%.*s", (int)strcspn(name, ":"), name);
	return 0;
}

bool restart_holds_target(const struct restart *restart)
{
	return !restart->kill && (restart->android || restart->service);
}

static int run(const struct restart *restart, const char *const *argv, int inherited_fd,
	       const char *way_out)
{
	CLEANUP(helper_free) struct helper helper = {
		.argv = argv,
		.inherited_fd = inherited_fd,
		.idle_work = restart->idle_work,
	};
	AUTO_FREE char *line = describe_arguments((char **)argv);

	return helper_run(&helper) ? fail("'%s' failed: %s: %s", line, helper.problem, way_out) : 0;
}

static int start_again(const struct restart *restart)
{
	const char *way_out = "run it yourself";
	int error = restart->android ? run(restart, HELPER_WORDS("start"), 0, way_out) : 0;

	if (restart->service && run(restart, HELPER_WORDS("start", restart->service), 0, way_out))
		error = -1;
	return error;
}

static void start_in_restorer(const void *context)
{
	struct restart restart = *(const struct restart *)context;

	restart.idle_work = NULL;
	start_again(&restart);
}

/* "stop" inherits the restorer's pipe, so that the restorer's "start" waits until it is done. */
static int stop(struct restart *restart)
{
	const char *way_out = "run this as root";

	if (restorer_start(&restart->restorer, start_in_restorer, restart))
		return fail("cannot fork the process that would start Android again: %s: free some memory or processes",
			    strerror(errno));
	if (restart->android && run(restart, HELPER_WORDS("stop"), restart->restorer.trigger, way_out))
		return -1;
	if (!restart->service)
		return 0;
	return run(restart, HELPER_WORDS("stop", restart->service), restart->restorer.trigger, way_out);
}

/*
 * A parent learns of a death only after the tracer has, so init cannot start a
 * service again before the caches are dropped.  If we may not trace, it races.
 */
static int kill_old(const struct restart *restart)
{
	struct process process;

	vector_for_each(pid, &restart->old) {
		if (!process_read(&process, *pid) || !process_has_name(&process, restart->target->name))
			continue;
		ptrace(PTRACE_SEIZE, *pid, NULL, NULL);
		if (kill(*pid, SIGKILL) && errno != ESRCH)
			return fail("cannot kill %s (pid %d): %s: run this as root",
				    restart->target->name, *pid, strerror(errno));
	}
	return 0;
}

static bool await_exit(const struct restart *restart, pid_t pid, u64 deadline)
{
	struct process process;

	while (process_read(&process, pid)) {
		if (monotonic_ns() > deadline)
			return false;
		idle_briefly(restart->idle_work);
	}
	return true;
}

int restart_down(struct restart *restart)
{
	u64 deadline;

	if ((restart->android || restart->service) && stop(restart))
		return -1;
	if (restart->package && run(restart, HELPER_WORDS("am", "force-stop", restart->package), 0,
				    "end the process with -k"))
		return -1;
	if (restart->kill && kill_old(restart))
		return -1;

	/* Each of these has only asked for it. */
	deadline = monotonic_ns() + EXIT_SECONDS * NSEC_PER_SEC;
	vector_for_each(pid, &restart->old)
		if (!await_exit(restart, *pid, deadline))
			return fail("%s (pid %d) still runs %d s after it was %s", restart->target->name,
				    *pid, EXIT_SECONDS,
				    restart->kill ? "killed: see in ps what it waits for" :
						    "stopped: kill it with -k");
	vector_for_each(pid, &restart->apps)
		await_exit(restart, *pid, deadline);
	return 0;
}

int restart_up(struct restart *restart)
{
	int error = 0;

	if (restart->kill)
		vector_for_each(pid, &restart->old)
			waitpid(*pid, NULL, WNOHANG | __WALL);
	if (restart->restorer.pid)
		error = start_again(restart);
	restorer_cancel(&restart->restorer);
	return error;
}

void restart_deinit(struct restart *restart)
{
	free(restart->service);
	free(restart->package);
	vector_free(&restart->old);
	vector_free(&restart->apps);
}
