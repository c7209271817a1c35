/* SPDX-License-Identifier: GPL-2.0 */
/* No helper returns an error: one that cannot do its job ends the case. */
#ifndef LIB_CHECK_H
#define LIB_CHECK_H

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

#define KiB(count) ((long long)(count) << 10)
#define MiB(count) ((long long)(count) << 20)

/* suite.h defines this, since only one file of a program can include the harness. */
_Noreturn void end_case(bool skipped, const char *reason);

_Noreturn void fail(const char *format, ...) PRINTF(1);
_Noreturn void skip(const char *format, ...) PRINTF(1);
_Noreturn void fail_call(const char *file, int line, const char *call);

/* For a call that sets errno, and that is not what the case tests. */
#define must(condition) ((condition) ? (void)0 : fail_call(__FILE__, __LINE__, #condition))

/* For a condition that no descriptor can signal. */
#define await(condition) \
	for (long long start_ms = now_ms(); !(condition);) \
		nap(start_ms, #condition)

long long now_ms(void);
void nap(long long start_ms, const char *condition);

/* Like all that the helpers return, the text lasts until the case's process ends. */
char *text(const char *format, ...) PRINTF(1);
char *vtext(const char *format, va_list args);

/* The text of the calling function's own format and arguments. */
#define text_of_arguments(format) ({		\
	va_list args_;				\
	va_start(args_, format);		\
	char *text_ = vtext(format, args_);	\
	va_end(args_);				\
	text_;					\
})

int count_occurrences(const char *haystack, const char *needle);

#endif
