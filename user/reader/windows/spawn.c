// SPDX-License-Identifier: GPL-2.0
#include "system/spawn.h"

#include <string.h>

#include "base/memory.h"
#include "base/strbuf.h"
#include "reader/windows/system.h"

char *spawn_own_program(void)
{
	char path[4 * MAX_PATH];

	return xstrdup(GetModuleFileNameA(NULL, path, sizeof(path)) ? path : "pagetrail.exe");
}

/* For the child's C library, to which backslashes are special only before a quote. */
static void add_quoted(struct strbuf *line, const char *word)
{
	strbuf_join(line, " ", "\"");
	for (;;) {
		size_t backslashes = strspn(word, "\\");

		strbuf_add(line, word, backslashes);
		if (!word[backslashes] || word[backslashes] == '"')
			strbuf_add(line, word, backslashes);
		word += backslashes;
		if (!*word)
			break;
		strbuf_printf(line, "%s%c", *word == '"' ? "\\" : "", *word);
		word++;
	}
	strbuf_add(line, "\"", 1);
}

static char *command_line(const char *const *argv)
{
	struct strbuf line = {};

	for (; *argv; argv++)
		add_quoted(&line, *argv);
	return strbuf_take(&line);
}

int spawn_start(struct spawned *child, const char *const *argv, bool shows_output, int inherited_fd)
{
	SECURITY_ATTRIBUTES inherited = { .nLength = sizeof(inherited), .bInheritHandle = TRUE };
	STARTUPINFOA start = { .cb = sizeof(start), .dwFlags = STARTF_USESTDHANDLES };
	AUTO_FREE char *line = command_line(argv);
	PROCESS_INFORMATION process;
	HANDLE ours, theirs;
	int error = 0;

	if (inherited_fd)
		return ENOSYS;
	if (!CreatePipe(&ours, &theirs, &inherited, 0))
		return errno_of_windows();
	SetHandleInformation(ours, HANDLE_FLAG_INHERIT, 0);
	start.hStdInput = CreateFileA("NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
				      &inherited, OPEN_EXISTING, 0, NULL);
	start.hStdOutput = shows_output ? GetStdHandle(STD_OUTPUT_HANDLE) : theirs;
	start.hStdError = shows_output ? GetStdHandle(STD_ERROR_HANDLE) : theirs;

	/* Ctrl-C does not reach a new group. */
	if (CreateProcessA(NULL, line, NULL, NULL, TRUE, CREATE_NEW_PROCESS_GROUP, NULL, NULL, &start,
			   &process)) {
		CloseHandle(process.hThread);
		*child = (struct spawned){ .process = (intptr_t)process.hProcess, .output = (intptr_t)ours };
	} else {
		error = errno_of_windows();
		CloseHandle(ours);
	}
	CloseHandle(start.hStdInput);
	CloseHandle(theirs);
	return error;
}

bool spawn_has_ended(struct spawned *child)
{
	DWORD status = EXIT_FAILURE;

	if (WaitForSingleObject((HANDLE)child->process, 0) == WAIT_TIMEOUT)
		return false;
	GetExitCodeProcess((HANDLE)child->process, &status);
	child->status = (int)status;
	return true;
}

void spawn_read(const struct spawned *child, struct buffer *output)
{
	HANDLE pipe = (HANDLE)child->output;
	DWORD size;

	while (PeekNamedPipe(pipe, NULL, 0, NULL, &size, NULL) && size &&
	       ReadFile(pipe, buffer_reserve(output, size), size, &size, NULL))
		output->size += size;
	*buffer_reserve(output, 1) = '\0';
}

void spawn_kill(const struct spawned *child)
{
	TerminateProcess((HANDLE)child->process, EXIT_FAILURE);
}

void spawn_close(const struct spawned *child)
{
	CloseHandle((HANDLE)child->output);
	CloseHandle((HANDLE)child->process);
}
