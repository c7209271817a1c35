// SPDX-License-Identifier: GPL-2.0
/* Never run: its functions are inlined into each other, into blocks, and from a header. */
#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))

volatile long total;

INLINE void innermost(long value)
{
	total += value;
}

INLINE void twice(const char *text)
{
	innermost(atoi(text));
	for (long i = 0; i < total; i++) {
		volatile long square = i * i;

		innermost(square);
	}
}

static int by_value(const void *a, const void *b)
{
	twice(a);
	return a != b;
}

int main(int argc, char **argv)
{
	if (__builtin_expect(argc > 5, 0)) {
		twice(argv[5]);
		abort();
	}
	twice(argv[1]);
	return !bsearch(argv[2], argv, argc, sizeof(*argv), by_value);
}
