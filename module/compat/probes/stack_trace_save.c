// SPDX-License-Identifier: GPL-2.0
/* It replaced save_stack_trace() in 5.2. */
#include <linux/stacktrace.h>

unsigned int probe(unsigned long *frames);
unsigned int probe(unsigned long *frames)
{
	return stack_trace_save(frames, 1, 0);
}
