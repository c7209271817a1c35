// SPDX-License-Identifier: GPL-2.0
/* Steps that do something far more often than a program should. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

#define THREAD_STACK	(256 << 10)
#define CHILDREN_ALIVE	32
#define HOG_STEP	(1 << 20)

static const char *shared_path;
static pthread_barrier_t all_alive;

/* Neighbouring mappings of one descriptor would merge, and share a fault. */
static void *touch_own_page(void *index)
{
	int fd = open_file(shared_path);

	pthread_barrier_wait(&all_alive);
	touch_page(fd, *(long *)index);
	close(fd);
	pthread_barrier_wait(&all_alive);
	return NULL;
}

char **step_threads(char **args)
{
	struct { pthread_t thread; long index; } *threads;
	pthread_attr_t attributes;
	int fd = open_file(*args);
	long count = count_pages(fd);

	close(fd);
	shared_path = *args;
	threads = calloc(count, sizeof(*threads));
	if (!threads)
		abort();
	pthread_barrier_init(&all_alive, NULL, count);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	for (long i = 0; i < count; i++) {
		threads[i].index = i;
		check(!pthread_create(&threads[i].thread, &attributes, touch_own_page,
				      &threads[i].index), "pthread_create");
	}
	for (long i = 0; i < count; i++)
		pthread_join(threads[i].thread, NULL);
	free(threads);
	return args + 1;
}

static void reap_child(void)
{
	int status;

	check(wait(&status) > 0 && !status, "child");
}

char **step_forks(char **args)
{
	int fd = open_file(*args);
	long count = count_pages(fd), alive = 0;

	for (long i = 0; i < count; i++, alive++) {
		pid_t child = fork();

		check(child >= 0, "fork");
		if (!child) {
			touch_page(fd, i);
			if (i % 4 == 0)
				execl("/proc/self/exe", "workload", NULL);
			_exit(i % 4 == 0);
		}
		for (; alive >= CHILDREN_ALIVE; alive--)
			reap_child();
	}
	while (alive--)
		reap_child();
	return args + 1;
}

char **step_touch_each(char **args)
{
	long count = strtol(args[0], NULL, 0);

	for (long i = 0; i < count; i++) {
		char path[64];
		int fd;

		snprintf(path, sizeof(path), "%s/%ld", args[1], i);
		fd = open_file(path);
		touch_page(fd, 0);
		close(fd);
	}
	return args + 2;
}

/* What dlopen() does to the address space.  The gaps in the file keep the mappings apart. */
char **step_map_code(char **args)
{
	long count = strtol(args[0], NULL, 0);
	int fd = open_file(args[1]);

	for (long i = 0; i < count; i++) {
		const char *code = mmap(NULL, page_size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd,
					(off_t)2 * i * page_size);

		check(code != MAP_FAILED, "mmap");
		(void)*(const volatile char *)code;
	}
	return args + 2;
}

static sigjmp_buf past_the_end;

static void on_bus_error(int signal)
{
	siglongjmp(past_the_end, signal);
}

static void use_what_is_left(int fd)
{
	long pages = count_pages(fd);
	char *map = mmap(NULL, pages * page_size, PROT_READ, MAP_SHARED, fd, 0), piece[512];

	if (map == MAP_FAILED)
		return;
	if (!sigsetjmp(past_the_end, true))
		for (long i = 0; i < pages; i++)
			if (i % 2 || pread(fd, piece, sizeof(piece), (off_t)i * page_size) > 0)
				(void)*(volatile char *)&map[i * page_size];
	munmap(map, pages * page_size);
}

char **step_persist(char **args)
{
	signal(SIGBUS, on_bus_error);
	for (;;) {
		int fd = open(*args, O_RDONLY);

		if (fd < 0) {
			usleep(1000);
			continue;
		}
		use_what_is_left(fd);
		close(fd);
	}
}

char **step_hog(char **args)
{
	int fd = open_file(*args);
	long pages = count_pages(fd);

	for (long i = 0; ; i++) {
		/* Locked, since filling the swap would only take longer. */
		check(mmap(NULL, HOG_STEP, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1,
			   0) != MAP_FAILED, "mmap");
		touch_page(fd, i % pages);
	}
}
