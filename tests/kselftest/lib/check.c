// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/check.h"

#define PATIENCE_MS (120 * 1000)

char *vtext(const char *format, va_list args)
{
	char *result;

	if (vasprintf(&result, format, args) < 0)
		abort();
	return result;
}

char *text(const char *format, ...)
{
	return text_of_arguments(format);
}

void fail(const char *format, ...)
{
	end_case(false, text_of_arguments(format));
}

void skip(const char *format, ...)
{
	end_case(true, text_of_arguments(format));
}

void fail_call(const char *file, int line, const char *call)
{
	fail("%s:%d: %s: %s", file, line, call, strerror(errno));
}

long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* The naps grow, so that looking does not starve what we wait for. */
void nap(long long start_ms, const char *condition)
{
	long long waited_ms = now_ms() - start_ms;

	if (waited_ms > PATIENCE_MS)
		fail("gave up waiting until %s", condition);
	usleep(1000 * (waited_ms < 2000 ? 5 + waited_ms / 4 : 500));
}

int count_occurrences(const char *haystack, const char *needle)
{
	int count = 0;

	for (; (haystack = strstr(haystack, needle)); haystack++)
		count++;
	return count;
}
