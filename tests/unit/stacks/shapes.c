// SPDX-License-Identifier: GPL-2.0
/* One function for each shape of frame that compilers make. */
#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHAPE static __attribute__((noipa))

SHAPE int leaf(int n)
{
	return 3 * n + 1;
}

SHAPE int consume(const void *memory)
{
	return *(const char *)memory;
}

SHAPE int tail_call(int n)
{
	return leaf(leaf(n));
}

SHAPE int tail_call_by_pointer(int (*function)(int), int n)
{
	return function(leaf(n));
}

SHAPE int late_prologue(int n)
{
	if (n < 5)
		return n;
	return leaf(n) + leaf(n + 1);
}

SHAPE int large_frame(int n)
{
	char room[20000];

	room[0] = (char)n;
	return consume(room) + 1;
}

SHAPE int growing_frame(int n)
{
	char *room = alloca(n);

	room[0] = 1;
	return consume(room) + leaf(n);
}

SHAPE int aligned_frame(int n)
{
	char room[64] __attribute__((aligned(64))) = { (char)n };

	return consume(room) + 1;
}

SHAPE double floating(double a, double b)
{
	return leaf((int)a) * a + leaf((int)b) * b;
}

SHAPE int many_arguments(int count, ...)
{
	va_list arguments;
	int sum = 0;

	va_start(arguments, count);
	while (count--)
		sum += leaf(va_arg(arguments, int));
	va_end(arguments);
	return sum;
}

SHAPE int cases(int n)
{
	switch (n) {
	case 0:
		return late_prologue(2) + late_prologue(9);
	case 1:
		return large_frame(n) * 2;
	case 2:
		return growing_frame(100) * 3;
	case 3:
		return aligned_frame(n) * 5;
	case 4:
		return (int)floating(1.5, 2.5);
	case 5:
		return many_arguments(8, 1, 2, 3, 4, 5, 6, 7, 8) + 1;
	case 6:
		return tail_call(n) + tail_call_by_pointer(leaf, n);
	default:
		abort();
	}
}

/* It loads an old return address into lr before a jump that is no tail call. */
#ifdef __aarch64__
void scratch_link_register(void);
asm(".text\n"
    ".type scratch_link_register, %function\n"
    "scratch_link_register:\n"
    "	stp x29, x30, [sp, -32]!\n"
    "	bl 2f\n"
    "	str x30, [sp, 16]\n"
    "	adr x2, 1f\n"
    "	ldr x30, [sp, 16]\n"
    "	br x2\n"
    "1:	ldp x29, x30, [sp], 32\n"
    "	ret\n"
    "2:	ret\n"
    ".size scratch_link_register, . - scratch_link_register\n");
#else
#define scratch_link_register()
#endif

SHAPE int recursive(int depth)
{
	return depth ? leaf(recursive(depth - 1)) + depth : 0;
}

static int called_back(const void *a, const void *b)
{
	return leaf(*(const int *)a) - leaf(*(const int *)b);
}

SHAPE __attribute__((noreturn)) void never_returns(const char *text)
{
	exit(consume(text) == '\0');
}

static __attribute__((constructor)) void before_main(void)
{
	scratch_link_register();
	recursive(3);
}

int main(void)
{
	int results[7];
	char text[64];

	for (int i = 0; i < 7; i++)
		results[i] = cases(i);
	qsort(results, 7, sizeof(*results), called_back);
	snprintf(text, sizeof(text), "%d %g", results[0], results[1] / 7.0);
	never_returns(text);
}
