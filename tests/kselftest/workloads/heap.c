// SPDX-License-Identifier: GPL-2.0
/* Programs for --heap.  Each step checks what the C library gives it. */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define FRAME		__attribute__((noinline))
#else
#define FRAME		__attribute__((noipa))
#endif
#define check(ok)	((ok) ? (void)0 : errx(EXIT_FAILURE, "line %d: not %s", __LINE__, #ok))

#define LEAK_SIZE	200
#define SCRATCH_SIZE	(100 * LEAK_SIZE)
#define CACHE_ENTRIES	1024
#define CACHE_SIZE	2000
#define START_UP_BLOCKS	1000
#define START_UP_SIZE	16000
#define NR_THREADS	4
#define HANDED_OVER	1000
/* mmap() and munmap() round up to pages of at most this size. */
#define UNIT		(64 << 10)

static void *volatile kept;

static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

/* Nothing in its name says that it only wraps malloc(). */
static FRAME void *get_buffer(size_t size)
{
	return malloc(size);
}

static FRAME void load_model(void)
{
	for (int i = 0; i < START_UP_BLOCKS; i++)
		kept = get_buffer(START_UP_SIZE);
}

static FRAME void leak_result(void)
{
	kept = get_buffer(LEAK_SIZE);
}

static FRAME void fill_cache(void)
{
	static void *cache[CACHE_ENTRIES];
	static unsigned int next;

	free(cache[next]);
	cache[next] = get_buffer(CACHE_SIZE);
	next = (next + 1) % CACHE_ENTRIES;
}

static FRAME void use_scratch(long pieces)
{
	for (long i = 0; i < pieces; i++)
		free(get_buffer(SCRATCH_SIZE / pieces));
}

/* CALLS MILLISECONDS PIECES: it takes at least that long, and uses its scratch memory in pieces. */
static FRAME char **step_leak(char **args)
{
	long calls = number(args[0]), pieces = number(args[2]);

	load_model();
	for (long i = 0; i < calls; i++) {
		leak_result();
		fill_cache();
		use_scratch(pieces);
		if (!(i % (calls / 100)))
			usleep(number(args[1]) * 10);
	}
	return args + 3;
}

static FRAME void innocent_library(void)
{
	char *volatile buffer = get_buffer(UNIT);

	*buffer = 1;
	free(buffer);
}

/* Leaks until an allocation fails, and then crashes elsewhere. */
static FRAME char **step_exhaust(char **args)
{
	const struct rlimit no_core = {}, little = { 16 << 20, 16 << 20 };

	check(!setrlimit(RLIMIT_CORE, &no_core) && !setrlimit(RLIMIT_DATA, &little));
	for (;;) {
		innocent_library();
		for (int i = 0; i < 100; i++)
			leak_result();
	}
	return args;
}

/* The tests know what each of the following functions allocates, and keeps. */
static FRAME void by_malloc(void)
{
	for (int i = 0; i < 100; i++) {
		errno = EDOM;
		kept = malloc(100);
		check(errno == EDOM);
		if (i % 2)
			free(kept);
		check(errno == EDOM);
	}
}

static FRAME void by_calloc(void)
{
	char *block = calloc(30, 70);

	check(block && !block[2099]);
	kept = block;
}

static FRAME void by_realloc(void)
{
	volatile size_t too_much = SIZE_MAX - UNIT;
	char *block = realloc(NULL, 1000);

	memset(block, 'x', 1000);
	block = realloc(block, 300000);
	check(block && block[999] == 'x');
	kept = block;
	check(!realloc(kept, too_much) && errno == ENOMEM);
}

static FRAME void by_alignment(void)
{
	void *block;

	check(posix_memalign(&block, 3, 10) == EINVAL);
	check(!posix_memalign(&block, 256, 1) && !((uintptr_t)block % 256));
	kept = block;
	kept = aligned_alloc(16, 32);
	kept = memalign(512, 400);
	check(!((uintptr_t)kept % 512));
	kept = valloc(8000);
	free(aligned_alloc(4096, 16384));
}

static FRAME void by_strdup(void)
{
	kept = strdup(getenv("NO_SUCH_VARIABLE") ?: "eleven long");
}

static FRAME void by_mmap(void)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	char *area = mmap(NULL, 10 * UNIT, PROT_READ | PROT_WRITE, flags, -1, 0);

	check(area != MAP_FAILED && !munmap(area + UNIT, 2 * UNIT));
	check(munmap(area + 1, UNIT) && errno == EINVAL);
	check(mmap(area + 9 * UNIT, UNIT, PROT_NONE, flags | MAP_FIXED, -1, 0) != MAP_FAILED);
	check(mmap(NULL, 100 * UNIT, PROT_NONE, flags, -1, 0) != MAP_FAILED);
}

static FRAME void by_mremap(void)
{
	void *area = mmap(NULL, UNIT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(mremap(area, UNIT, 4 * UNIT, MREMAP_MAYMOVE) != MAP_FAILED);
}

static char **step_each(char **args)
{
	by_malloc();
	by_calloc();
	by_realloc();
	by_alignment();
	by_strdup();
	by_mmap();
	by_mremap();
	return args;
}

static FRAME void *in_thread(void *blocks)
{
	prctl(PR_SET_NAME, "worker");
	for (int i = 0; i < HANDED_OVER; i++) {
		((void **)blocks)[i] = malloc(64);
		free(get_buffer(48));
	}
	return NULL;
}

/* The main thread frees all but one of each thread's blocks. */
static char **step_threads(char **args)
{
	static void *blocks[NR_THREADS][HANDED_OVER];
	pthread_t threads[NR_THREADS];

	for (int i = 0; i < NR_THREADS; i++)
		check(!pthread_create(&threads[i], NULL, in_thread, blocks[i]));
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_join(threads[i], NULL);
		for (int j = 1; j < HANDED_OVER; j++)
			free(blocks[i][j]);
	}
	return args;
}

static FRAME void *before_fork(void)
{
	return malloc(5000);
}

static FRAME void in_child(void)
{
	kept = malloc(700);
}

/* The child frees its copy of a block, and goes on with the next steps. */
static char **step_fork(char **args)
{
	void *inherited = before_fork();
	int status;
	pid_t child = fork();

	if (!child) {
		in_child();
		free(inherited);
		return args;
	}
	check(waitpid(child, &status, 0) == child && !status);
	exit(EXIT_SUCCESS);
}

static char **step_exec(char **args)
{
	execve(*args, args, environ);
	err(EXIT_FAILURE, "%s", *args);
}

/* LIBRARY FUNCTION */
static char **step_plugin(char **args)
{
	void *library = dlopen(args[0], RTLD_NOW);
	void (*function)(void) = library ? dlsym(library, args[1]) : NULL;

	check(function);
	function();
	check(!dlclose(library));
	return args + 2;
}

#ifdef __GLIBC__
static FRAME void in_coroutine(void)
{
	kept = malloc(900);
}

/* Its stack ends at a page that cannot be read. */
static char **step_coroutine(char **args)
{
	char *stack = mmap(NULL, 2 * UNIT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t caller, coroutine;

	check(!mprotect(stack, UNIT, PROT_READ | PROT_WRITE) && !getcontext(&coroutine));
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = UNIT };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, in_coroutine, 0);
	check(!swapcontext(&caller, &coroutine));
	return args;
}
#endif

/* COUNT */
static char **step_scratch(char **args)
{
	for (long i = number(*args); i; i--)
		use_scratch(1);
	return args + 1;
}

/* COUNT: prints the CPU time of one malloc() and free(), in nanoseconds. */
static char **step_time(char **args)
{
	static void *recent[64];
	long count = number(*args);
	clock_t start = clock();

	for (long i = 0; i < count; i++) {
		free(recent[i % 64]);
		recent[i % 64] = malloc(16 + i % 8 * 16);
	}
	printf("%.1f\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (double)count);
	return args + 1;
}

/* NUMBER: sends it to the recorder. */
static char **step_signal(char **args)
{
	static pid_t recorder;

	recorder = recorder ?: getppid();
	check(!kill(recorder, (int)number(*args)));
	return args + 1;
}

/* Overwrites the start of its ring, as a stray pointer could. */
static char **step_scribble(char **args)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512] = "";

	while (!strstr(line, "/ring-"))
		check(fgets(line, sizeof(line), maps));
	memset((void *)strtoul(line, NULL, 16), 0x55, 1024);
	fclose(maps);
	return args;
}

static const struct {
	const char *name;
	char **(*run)(char **args);
} steps[] = {
	{ "leak", step_leak }, { "exhaust", step_exhaust }, { "each", step_each },
	{ "threads", step_threads }, { "fork", step_fork }, { "exec", step_exec },
	{ "plugin", step_plugin }, { "scratch", step_scratch }, { "signal", step_signal },
	{ "time", step_time }, { "scribble", step_scribble },
#ifdef __GLIBC__
	{ "coroutine", step_coroutine },
#endif
	{}
};

int main(int argc, char **argv)
{
	for (char **args = argv + 1; args < argv + argc;) {
		size_t i = 0;

		while (steps[i].name && strcmp(steps[i].name, *args) != 0)
			i++;
		check(steps[i].name);
		args = steps[i].run(args + 1);
	}
	return 0;
}
