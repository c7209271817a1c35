// SPDX-License-Identifier: GPL-2.0
#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

#define WRAP_OFF	"\033[?7l"
#define WRAP_ON		"\033[?7h"

static int die_status = EXIT_FAILURE;
static const char *failure_postscript = "";
static bool status_shown;

/* Allocates nothing, because it also reports that memory has run out. */
static void PRINTF_LIKE(1, 0) print_line(const char *format, va_list args, const char *postscript)
{
	char line[8192];

	vsnprintf(line, sizeof(line), format, args);
	status_clear();
	fputs("pagetrail: ", stderr);
	text_print(stderr, line);
	text_print(stderr, postscript);
	fputc('\n', stderr);
	/* Windows has no line buffering. */
	fflush(stderr);
}

void notice(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args, "");
	va_end(args);
}

void print_failure(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args, failure_postscript);
	va_end(args);
}

void set_failure_postscript(const char *text)
{
	failure_postscript = text;
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line(format, args, failure_postscript);
	va_end(args);
	exit(die_status);
}

void set_die_status(int status)
{
	die_status = status;
}

void status_show(const char *format, ...)
{
	char line[160];
	va_list args;

	if (!isatty(STDERR_FILENO))
		return;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	/* With wrapping off, the terminal cuts the line at its edge. */
	fputs("\r" WRAP_OFF, stderr);
	text_print(stderr, line);
	fputs("\033[K" WRAP_ON, stderr);
	fflush(stderr);
	status_shown = true;
}

void status_clear(void)
{
	if (!status_shown)
		return;
	fputs("\r\033[K", stderr);
	fflush(stderr);
	status_shown = false;
}
