// SPDX-License-Identifier: GPL-2.0
/* A workload whose steps use the CPU in known functions. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

#define SPIN_NS		150000000
/* A round that took longer was interrupted, perhaps by the host, and had no samples meanwhile. */
#define MAX_ROUND_NS	2000000
#define ROUND_TURNS	100000
#define COMM_LENGTH	15
#define NR_THREADS	3

long page_size;
static char *title;
static size_t title_size;
static pthread_barrier_t barrier;

void check(bool ok, const char *what)
{
	if (!ok)
		err(99, "%s", what);
}

static long long cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static FRAME void hot_loop(void)
{
	for (volatile int turn = 0; turn < ROUND_TURNS; turn++)
		;
}

static FRAME void spin(void)
{
	for (long long spent = 0, last = cpu_time_ns(), now; spent < SPIN_NS; last = now) {
		hot_loop();
		now = cpu_time_ns();
		spent += now - last < MAX_ROUND_NS ? now - last : MAX_ROUND_NS;
	}
}

static FRAME char **early(char **args)
{
	spin();
	return args;
}

static FRAME char **late(char **args)
{
	spin();
	return args;
}

static FRAME char **forever(char **args)
{
	while (args)
		spin();
	return args;
}

static FRAME void *crew_member(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	spin();
	return NULL;
}

/* Threads that exist by the pause, and spin after it. */
static char **crew(char **args)
{
	static char names[NR_THREADS][2] = { "a", "b", "c" };
	pthread_t threads[NR_THREADS];

	pthread_barrier_init(&barrier, NULL, NR_THREADS + 1);
	for (int i = 0; i < NR_THREADS; i++)
		check(!pthread_create(&threads[i], NULL, crew_member, names[i]), "pthread_create");
	pthread_barrier_wait(&barrier);
	step_pause(args);
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	return args;
}

/* The comm comes first, and the arguments after it. */
static char **take_name(char **args, const char *comm)
{
	prctl(PR_SET_NAME, comm);
	memset(title, 0, title_size);
	snprintf(title, title_size, "%s", *args);
	return args + 1;
}

static char **rename_as_android(char **args)
{
	size_t length = strlen(*args);

	return take_name(args, *args + (length > COMM_LENGTH ? length - COMM_LENGTH : 0));
}

static char **rename_plainly(char **args)
{
	return take_name(args, *args);
}

FRAME char **run_step(char **args)
{
	static const struct {
		const char *name;
		char **(*run)(char **args);
	} steps[] = {
		{ "early", early }, { "late", late }, { "forever", forever }, { "crew", crew },
		{ "android-name", rename_as_android }, { "name", rename_plainly },
		{ "pause", step_pause }, { "thread", step_thread }, { "child", step_child },
		{ "exec", step_exec }, { "exit", step_exit },
	};
	size_t i = 0;

	while (strcmp(*args, steps[i].name) != 0)
		check(++i < sizeof(steps) / sizeof(*steps), *args);
	return steps[i].run(args + 1);
}

FRAME void run_steps(char **args)
{
	for (char **next = args; *next;)
		next = run_step(next);
}

int main(int argc, char **argv)
{
	title = argv[0];
	title_size = strchr(argv[argc - 1], '\0') - title;
	for (int i = 0; i < argc; i++)
		argv[i] = strdup(argv[i]);
	run_steps(argv + 1);
	return 0;
}
