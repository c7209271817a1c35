// SPDX-License-Identifier: GPL-2.0
/* Steps that start, end and synchronise threads and processes. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pause.h"
#include "workload.h"

#define NR_CONTENDERS	3
#define CONTENDED_SIZE	(256 << 10)

char **step_pause(char **args)
{
	struct pause_message message = { .pid = getpid() };
	struct rusage usage;
	char go;

	check(!getrusage(RUSAGE_SELF, &usage), "getrusage");
	message.faults = usage.ru_majflt + usage.ru_minflt;
	check(write(STDIN_FILENO, &message, sizeof(message)) == sizeof(message), "pause");
	check(read(STDIN_FILENO, &go, 1) == 1, "the test has gone");
	return args;
}

char **step_fidget(char **args)
{
	char go, *pages[] = { "1" };

	while (recv(STDIN_FILENO, &go, 1, MSG_DONTWAIT) < 0)
		step_anonymous(pages);
	return args;
}

static pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	check(!pthread_create(&thread, NULL, function, argument), "pthread_create");
	return thread;
}

static FRAME void *thread_main(void *args)
{
	prctl(PR_SET_NAME, "worker");
	return run_step(args);
}

char **step_thread(char **args)
{
	void *rest;

	pthread_join(start_thread(thread_main, args), &rest);
	return rest;
}

static atomic_int nr_contending;
static atomic_bool contention_over;

/* Each of these calls takes the mmap lock for writing, as malloc() does for a large block. */
static void *map_and_unmap(void *unused)
{
	atomic_fetch_add(&nr_contending, 1);
	while (!atomic_load(&contention_over)) {
		char *block = mmap(NULL, CONTENDED_SIZE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		check(block != MAP_FAILED, "mmap");
		*block = 1;
		mprotect(block, CONTENDED_SIZE / 2, PROT_READ);
		munmap(block, CONTENDED_SIZE);
	}
	return unused;
}

char **step_contend(char **args)
{
	pthread_t threads[NR_CONTENDERS];

	atomic_store(&nr_contending, 0);
	atomic_store(&contention_over, false);
	for (int i = 0; i < NR_CONTENDERS; i++)
		threads[i] = start_thread(map_and_unmap, NULL);
	while (atomic_load(&nr_contending) < NR_CONTENDERS)
		sched_yield();
	args = run_step(args);
	atomic_store(&contention_over, true);
	for (int i = 0; i < NR_CONTENDERS; i++)
		pthread_join(threads[i], NULL);
	return args;
}

FRAME char **step_child(char **args)
{
	char **end = args;
	int status;
	pid_t child;

	while (strcmp(*end, "end") != 0)
		end++;
	child = fork();
	if (!child) {
		*end = NULL;
		run_steps(args);
		_exit(0);
	}
	check(child > 0 && waitpid(child, &status, 0) == child && !status, "child");
	return end + 1;
}

char **step_orphan(char **args)
{
	pid_t parent = getpid();
	pid_t child = fork();

	check(child >= 0, "fork");
	if (child)
		_exit(0);
	while (getppid() == parent)
		sched_yield();
	return args;
}

static pthread_t leader;

static FRAME void *outlive_leader(void *args)
{
	pthread_join(leader, NULL);
	run_steps(args);
	exit(0);
}

char **step_leader_exits(char **args)
{
	leader = pthread_self();
	start_thread(outlive_leader, args);
	pthread_exit(NULL);
}

char **step_exec(char **args)
{
	check(!execvp(*args, args), *args);
	return args;
}

char **step_exit(char **args)
{
	exit((int)strtol(*args, NULL, 0));
}
