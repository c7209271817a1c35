// SPDX-License-Identifier: GPL-2.0
/* A bad write, and what signal handlers make of it. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "leaks.h"
#include "workload.h"

static sigjmp_buf recovery;
static char alternate_stack[64 << 10];
static volatile int *volatile bad_pointer = (int *)BAD_ADDRESS;

static FRAME void raise_again(int number, siginfo_t *info, void *context)
{
	(void)info, (void)context;
	signal(number, SIG_DFL);
	raise(number);
}

/* As the handler in Android's C library does. */
static FRAME void queue_again(int number, siginfo_t *info, void *context)
{
	(void)context;
	signal(number, SIG_DFL);
	syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info);
}

static FRAME void give_up(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	abort();
}

static FRAME void recover(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info, (void)context;
	siglongjmp(recovery, 1);
}

static const struct {
	const char *name;
	void (*function)(int number, siginfo_t *info, void *context);
	int flags;
} handlers[] = {
	{ "raise", raise_again, 0 },
	{ "queue", queue_again, SA_ONSTACK },
	{ "queue-at-once", queue_again, SA_ONSTACK | SA_NODEFER },
	{ "abort", give_up, 0 },
	{ "abort-unmasked", give_up, SA_NODEFER },
	{ "recover", recover, 0 },
};

static FRAME void write_badly(void)
{
	*bad_pointer = 1;
}

FRAME char **step_crash(char **args)
{
	stack_t stack = { .ss_sp = alternate_stack, .ss_size = sizeof(alternate_stack) };
	struct sigaction action = { .sa_handler = SIG_DFL };

	for (size_t i = 0; i < sizeof(handlers) / sizeof(*handlers); i++) {
		if (!strcmp(*args, handlers[i].name)) {
			action.sa_sigaction = handlers[i].function;
			action.sa_flags = SA_SIGINFO | handlers[i].flags;
		}
	}
	check(!sigaltstack(&stack, NULL) && !sigaction(SIGSEGV, &action, NULL), "sigaction");
	if (!sigsetjmp(recovery, 1))
		write_badly();
	return args + 1;
}

char **step_abort(char **args)
{
	(void)args;
	abort();
}

/* As Android's abort() did up to version 14: it blocks every other signal first. */
FRAME char **step_masked_abort(char **args)
{
	sigset_t others;

	sigfillset(&others);
	sigdelset(&others, SIGABRT);
	sigprocmask(SIG_SETMASK, &others, NULL);
	syscall(SYS_tgkill, getpid(), gettid(), SIGABRT);
	return args;
}
