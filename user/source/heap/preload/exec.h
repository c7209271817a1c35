/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_HEAP_PRELOAD_EXEC_H
#define SOURCE_HEAP_PRELOAD_EXEC_H

typedef int execve_function(const char *path, char *const argv[], char *const envp[]);

/*
 * Calls @execve so that a program of the other word size preloads the other library
 * in @folder.  Given the wrong one, glibc prints an error and bionic does not start.
 */
int exec_with_library(execve_function *execve, const char *folder, const char *path,
		      char *const argv[], char *const envp[]);

#endif
