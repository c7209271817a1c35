/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A workload's command line is a list of steps, such as "pause read FILE".
 * A step gets its own arguments and returns where the next step starts.
 */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include <stdbool.h>
#include <sys/types.h>

/* A function that tests look for in stacks: never inlined, cloned or merged with its twin. */
#if __has_attribute(noipa)
#define FRAME __attribute__((noipa))
#else
#define FRAME __attribute__((noinline))
#endif

extern long page_size;

/* main.c */
void check(bool ok, const char *what);
char **run_step(char **args);
void run_steps(char **args);

/* files.c */
int open_file(const char *path);
long count_pages(int fd);
void *map_page(int fd, long index);
void touch_page(int fd, long index);
char **step_read(char **args);
char **step_read_once(char **args);
char **step_touch(char **args);
char **step_touch_page(char **args);
char **step_scatter(char **args);
char **step_append(char **args);
char **step_remove(char **args);
char **step_list(char **args);
char **step_anonymous(char **args);
char **step_stress(char **args);

/* stacks.c */
char **step_nest(char **args);
char **step_paths(char **args);
char **step_twins(char **args);
char **step_relay(char **args);
char **step_recurse(char **args);
char **step_hollow(char **args);
char **step_page_out(char **args);
char **step_signal(char **args);
char **step_vdso(char **args);

/* uses.c */
char **step_stride(char **args);
char **step_sample(char **args);
char **step_sweep(char **args);
char **step_prefetch(char **args);
char **step_populate(char **args);
char **step_use(char **args);
char **step_stuck_read(char **args);

/* leaks.c */
char **step_hold(char **args);
char **step_leak_large(char **args);
char **step_leak_small(char **args);
char **step_leak_in_own_heap(char **args);
char **step_leak_fast(char **args);

/* crashes.c */
char **step_crash(char **args);
char **step_abort(char **args);
char **step_masked_abort(char **args);

/* storms.c */
char **step_threads(char **args);
char **step_forks(char **args);
char **step_touch_each(char **args);
char **step_map_code(char **args);
char **step_persist(char **args);
char **step_hog(char **args);

/* tasks.c */
char **step_pause(char **args);
char **step_fidget(char **args);
char **step_thread(char **args);
char **step_contend(char **args);
char **step_child(char **args);
char **step_orphan(char **args);
char **step_leader_exits(char **args);
char **step_exec(char **args);
char **step_exit(char **args);

#endif
