/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the tool as a user does, in a directory of the case's own. */
#ifndef TESTS_CLI_H
#define TESTS_CLI_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/types.h"

#define TEST(name)	static void name(void **state __attribute__((unused)))
#define CLI_TEST(name)	cmocka_unit_test_setup_teardown(name, cli_enter, cli_leave)

int cli_enter(void **state);
int cli_leave(void **state);

/* All that these return lives until the case ends. */
struct outcome {
	const char *out;
	const char *err;
	json_t *json;		/* @out, if it is JSON */
};

/* Runs "pagetrail ARGUMENTS" through the shell, and requires that exit status. */
struct outcome cli_run(int status, const char *format, ...) PRINTF_LIKE(2, 3);
/* Requires that status, no output, and one line of error that has @words. */
void cli_refuses(int status, const char *arguments, const char *words);
const char *cli_file(const char *path);
size_t cli_count_files(void);

void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
/* @expected is JSON in which ' stands for ". */
void assert_json(const json_t *value, const char *expected);

/* These fail the case if it is not there.  @path is like "totals.loaded_bytes". */
json_t *member(const json_t *object, const char *path);
s64 figure(const json_t *object, const char *path);
/* The one element of the array @rows whose @key is the string @name. */
json_t *row_named(const json_t *object, const char *rows, const char *key, const char *name);
s64 sum_rows(const json_t *object, const char *rows, const char *path);

#endif
