// SPDX-License-Identifier: GPL-2.0
/*
 * init and zygote, which each keep some children alive and take requests from a
 * FIFO.  As on a phone, a request returns before it has been carried out.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "android.h"
#include "workload.h"

#define MAX_WORDS	32
#define REQUEST_SIZE	128
#define TICK_MS		20

/* Each touches STEM.data, and keeps STEM.mapped mapped, which no drop of the caches takes. */
#define LIFE(name, stem) "nest " stem ".data sweep 1 " stem ".mapped up " name
#define SERVICE(program, stem) "exec " SYSTEM_BIN "/" program " " LIFE(program, stem) " idle"
#define APP(name, stem) \
	"nest " stem ".forked comm " name " nest " stem ".renamed argv " name " " LIFE(name, stem)

struct child {
	const char *name;
	const char *steps;
	bool persistent;	/* it runs unless it was stopped */
	bool wanted;
	pid_t pid;
};

static struct child services[] = {
	{ .name = "zygote", .persistent = true,
	  .steps = "exec " SYSTEM_BIN "/app_process64 nest zygote.forked "
		   "comm zygote64 argv zygote64 comm main " LIFE("zygote64", "zygote") " zygote" },
	{ .name = "media", .persistent = true, .steps = SERVICE("mediaserver64", "media") },
	{ .name = "audioserver", .persistent = true, .steps = SERVICE("audioserver", "audio") },
	{ .name = "vendor.light", .persistent = true, .steps = SERVICE("light@2.0-service", "light") },
	{}
};

static struct child apps[] = {
	{ .name = SCREENSHOT, .persistent = true, .steps = APP(SCREENSHOT, "screenshot") " idle" },
	{ .name = SYSTEMUI, .persistent = true, .steps = APP(SYSTEMUI, "systemui") " idle" },
	{ .name = NOTES, .steps = APP(NOTES, "notes") " idle" },
	{ .name = GAME, .steps = "comm " GAME " argv " GAME " nest game.data play" },
	{}
};

static FRAME void spawn(struct child *child)
{
	char *words[MAX_WORDS] = {}, *line;

	child->wanted = child->persistent;
	child->pid = fork();
	check(child->pid >= 0, "fork");
	if (child->pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	line = strdup(child->steps);
	for (int i = 0; line && i < MAX_WORDS - 1; i++)
		words[i] = strsep(&line, " ");
	run_steps(words);
	_exit(0);
}

static void serve_request(struct child *children, int fifo)
{
	char request[REQUEST_SIZE] = {}, *name = request, *verb;

	for (size_t i = 0; i < sizeof(request) - 1 && read(fifo, request + i, 1) == 1; i++)
		if (request[i] == '\n')
			break;
	verb = strsep(&name, " ");
	for (struct child *child = children; name && child->name; child++) {
		if (strcspn(name, "\n") != strlen(child->name) || strstr(name, child->name) != name)
			continue;
		child->wanted = !strcmp(verb, "start");
		if (!child->wanted && child->pid)
			kill(child->pid, SIGKILL);
	}
}

static void publish(void)
{
	FILE *out = fopen(PROPERTIES ".new", "we");

	check(out, PROPERTIES);
	for (const struct child *service = services; service->name; service++)
		fprintf(out, "[init.svc.%s]: [%s]\n", service->name,
			service->pid ? "running" : "stopped");
	for (const struct child *service = services; service->name; service++)
		fprintf(out, "[init.svc_debug_pid.%s]: [%.0d]\n", service->name, service->pid);
	check(!fclose(out) && !rename(PROPERTIES ".new", PROPERTIES), PROPERTIES);
}

/* Returns whether any has come or gone. */
static bool tend(struct child *children)
{
	pid_t dead = waitpid(-1, NULL, WNOHANG);
	bool changed = dead > 0;

	for (struct child *child = children; child->name; child++) {
		if (child->pid == dead)
			child->pid = 0;
		if (child->wanted && !child->pid) {
			spawn(child);
			changed = true;
		}
	}
	return changed;
}

static _Noreturn void supervise(struct child *children, const char *fifo)
{
	struct pollfd requests = { .fd = open(fifo, O_RDWR | O_CLOEXEC), .events = POLLIN };

	check(requests.fd >= 0, fifo);
	for (struct child *child = children; child->name; child++)
		child->wanted = child->persistent;
	for (;;) {
		if (tend(children) && children == services)
			publish();
		if (poll(&requests, 1, TICK_MS) > 0)
			serve_request(children, requests.fd);
	}
}

char **step_init(char **args __attribute__((unused)))
{
	supervise(services, INIT_FIFO);
}

char **step_zygote(char **args __attribute__((unused)))
{
	supervise(apps, ZYGOTE_FIFO);
}
