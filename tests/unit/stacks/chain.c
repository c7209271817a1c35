// SPDX-License-Identifier: GPL-2.0
/* Reaches a segmentation fault by the way that its argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The sums keep each call from becoming a jump. */
#define LINK __attribute__((noipa))

static int *nowhere;

LINK int fault(const int *address)
{
	return *address;
}

static LINK int inner(void)
{
	return fault(nowhere) + 1;
}

LINK int outer(void)
{
	return inner() + 1;
}

LINK int deep(int depth)
{
	char room[1000];

	memset(room, depth, sizeof(room));
	return (depth ? deep(depth - 1) : outer()) + fault((int *)room);
}

LINK int call(int (*function)(void))
{
	return function() + 1;
}

/* C libraries have functions of these names, in which threads begin. */
LINK int thread_start(void)
{
	return outer() + 1;
}

LINK int clone3(void)
{
	return thread_start() + 1;
}

LINK void *in_thread(void *unused)
{
	return (char *)unused + outer();
}

LINK void handler(int number)
{
	exit(number + outer());
}

LINK int signalled(int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
	stack_t other = { .ss_sp = malloc(1 << 20), .ss_size = 1 << 20 };

	sigaltstack(&other, NULL);
	sigaction(SIGUSR1, &action, NULL);
	return raise(SIGUSR1) + 1;
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";
	pthread_t thread;

	nowhere = (int *)getenv("A_VARIABLE_THAT_IS_NOT_SET");
	if (!strcmp(way, "deep"))
		return deep(127) + 1;
	if (!strcmp(way, "null"))
		return call((int (*)(void))nowhere) + 1;
	if (!strcmp(way, "names"))
		return clone3() + 1;
	if (!strcmp(way, "thread"))
		return pthread_create(&thread, NULL, in_thread, NULL) ?: pthread_join(thread, NULL);
	if (!strcmp(way, "signal"))
		return signalled(0) + 1;
	if (!strcmp(way, "siginfo"))
		return signalled(SA_SIGINFO) + 1;
	if (!strcmp(way, "altstack"))
		return signalled(SA_ONSTACK) + 1;
	return outer() + 1;
}
