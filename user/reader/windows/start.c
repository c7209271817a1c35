// SPDX-License-Identifier: GPL-2.0
/* Before main(): bytes pass unchanged, and the console shows UTF-8. */
#include "reader/windows/system.h"

static UINT old_code_page;

static void leave_console(void)
{
	DWORD process, mode;

	fflush(NULL);
	/* Explorer has opened this window, and would close it before anyone could read it. */
	if (GetConsoleProcessList(&process, 1) == 1 &&
	    GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) &&
	    GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode)) {
		fputs("\nPress Enter to close this window.", stderr);
		fflush(stderr);
		getchar();
	}
	SetConsoleOutputCP(old_code_page);
}

static __attribute__((constructor)) void start(void)
{
	HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
	char folder[4 * MAX_PATH];
	DWORD mode;

	setmode(STDOUT_FILENO, O_BINARY);
	setmode(STDERR_FILENO, O_BINARY);
	if (!getenv("TMPDIR") && GetTempPathA(sizeof(folder), folder))
		_putenv_s("TMPDIR", folder);

	old_code_page = GetConsoleOutputCP();
	SetConsoleOutputCP(CP_UTF8);
	if (GetConsoleMode(errors, &mode))
		SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
	atexit(leave_console);
}
