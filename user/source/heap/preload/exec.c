// SPDX-License-Identifier: GPL-2.0
#include "source/heap/preload/exec.h"

#include "source/heap/preload/libc.h"
#include "source/heap/preload/shared.h"

/* Both copies are on the stack, as this may be the child of a vfork(). */
#define MAX_VARIABLES	4096
#define MAX_PRELOAD	1024

/* Returns "32" or "64" for a program or a script, or NULL. */
static const char *word_size_of(const char *path)
{
	KEEP_ERRNO;
	char start[PATH_SIZE], *end;

	for (int depth = 0; depth < 2; depth++) {
		int fd = open_file(path, O_RDONLY | O_NOCTTY);
		long size = fd < 0 ? 0 : syscall(__NR_read, fd, start, sizeof(start) - 1);

		if (fd >= 0)
			syscall(__NR_close, fd);
		if (size <= EI_CLASS)
			break;
		start[size] = '\0';
		if (skip_prefix(start, ELFMAG))
			return start[EI_CLASS] == ELFCLASS64 ? "64" : "32";
		if (!skip_prefix(start, "#!"))
			break;
		for (end = start + 2; *end == ' '; end++)
			;
		for (path = end; (u8)*end > ' '; end++)
			;
		*end = '\0';
	}
	return NULL;
}

/* Returns where @variable has the word size of our library, or NULL. */
static const char *find_word_size(const char *variable, const char *folder)
{
	const char *list = skip_prefix(variable, "LD_PRELOAD="), *digits = NULL;

	for (; list && *list; list++) {
		const char *name = skip_prefix(list, folder);

		if (list - variable >= MAX_PRELOAD - 1)
			return NULL;
		if (name && !digits)
			digits = skip_prefix(name, HEAP_LIBRARY_PREFIX);
	}
	return digits && digits[0] && digits[1] ? digits : NULL;
}

int exec_with_library(execve_function *execve, const char *folder, const char *path,
		      char *const argv[], char *const envp[])
{
	const char *digits = NULL, *wanted = NULL;
	size_t count = 0, preload = 0;

	for (; *folder && envp && envp[count]; count++) {
		if (!digits) {
			digits = find_word_size(envp[count], folder);
			preload = count;
		}
	}
	if (digits && count <= MAX_VARIABLES)
		wanted = word_size_of(path);
	if (wanted && *wanted != *digits) {
		char *variables[count + 1], changed[MAX_PRELOAD];

		for (size_t i = 0; i <= count; i++)
			variables[i] = i == preload ? changed : envp[i];
		copy_text(changed, envp[preload]);
		changed[digits - envp[preload]] = wanted[0];
		changed[digits - envp[preload] + 1] = wanted[1];
		return execve(path, argv, variables);
	}
	return execve(path, argv, envp);
}
