/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One line each, on standard error, made safe for a terminal.
 *
 * The tool's one error convention: the function that knows the cause calls
 * fail(), and it and its callers return -1 or NULL with no further message.
 */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include "base/types.h"

#define EXIT_USAGE		2
/* With a command, the usual statuses are its own. */
#define EXIT_OUR_FAILURE	125

void notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* Names the thing, the cause and the way out.  Its value is -1. */
#define fail(...) (print_failure(__VA_ARGS__), -1)
void print_failure(const char *format, ...) PRINTF_LIKE(1, 2);
/* Ends each failure's line from now on: a way out that only the caller knows. */
void set_failure_postscript(const char *text);

void die(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((noreturn));
void set_die_status(int status);

/* A line that the next one replaces.  Only a terminal gets it. */
void status_show(const char *format, ...) PRINTF_LIKE(1, 2);
void status_clear(void);

#endif
