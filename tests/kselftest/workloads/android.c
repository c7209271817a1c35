// SPDX-License-Identifier: GPL-2.0
/* A workload whose steps change its name, as Android's processes do. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "android.h"
#include "workload.h"

#define COMM_LENGTH	15

long page_size;

/* Where the kernel finds the command line. */
static char *argument_block;
static size_t argument_block_size;

void check(bool ok, const char *what)
{
	if (!ok)
		err(EXIT_FAILURE, "%s", what);
}

static char **step_comm(char **args)
{
	size_t length = strlen(*args);

	check(!prctl(PR_SET_NAME, *args + (length > COMM_LENGTH ? length - COMM_LENGTH : 0)), "prctl");
	return args + 1;
}

static char **step_argv(char **args)
{
	memset(argument_block, 0, argument_block_size);
	snprintf(argument_block, argument_block_size, "%s", *args);
	return args + 1;
}

static char **step_up(char **args)
{
	int fd = open(LOG, O_WRONLY | O_APPEND | O_CLOEXEC);

	check(fd >= 0 && dprintf(fd, "up %s\n", *args) > 0 && !close(fd), LOG);
	return args + 1;
}

/* Children that stay, as the apps that a zygote has started before. */
static char **step_crowd(char **args)
{
	for (long left = strtol(*args, NULL, 10); left; left--) {
		pid_t child = fork();

		check(child >= 0, "fork");
		if (child)
			continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		step_comm((char *[]){ "com.example.crowd" });
		step_argv((char *[]){ "com.example.crowd" });
		pause();
	}
	return args + 1;
}

static char **step_idle(char **args)
{
	pause();
	return args;
}

static FRAME char **step_play(char **args)
{
	for (volatile unsigned int moves = 0; moves < 30000000; moves++)
		;
	return args;
}

static const struct {
	const char *name;
	char **(*run)(char **args);
} steps[] = {
	{ "comm", step_comm },		/* NAME: its last 15 characters */
	{ "argv", step_argv },		/* NAME */
	{ "up", step_up },		/* NAME: tell the log */
	{ "crowd", step_crowd },	/* COUNT */
	{ "idle", step_idle },
	{ "play", step_play },		/* use the CPU */
	{ "init", step_init },
	{ "zygote", step_zygote },

	{ "nest", step_nest },
	{ "sweep", step_sweep },
	{ "pause", step_pause },
	{ "thread", step_thread },
	{ "child", step_child },
	{ "exec", step_exec },
};

FRAME char **run_step(char **args)
{
	size_t i = sizeof(steps) / sizeof(*steps);

	while (i-- && strcmp(*args, steps[i].name) != 0)
		;
	check(i != (size_t)-1, *args);
	return steps[i].run(args + 1);
}

FRAME void run_steps(char **args)
{
	for (char **next = args; *next;)
		next = run_step(next);
}

int main(int argc, char **argv)
{
	page_size = sysconf(_SC_PAGESIZE);
	argument_block = argv[0];
	argument_block_size = strchr(argv[argc - 1], '\0') + 1 - argv[0];
	for (int i = 1; i < argc; i++)
		argv[i] = strdup(argv[i]);
	run_steps(argv + 1);
	return 0;
}
