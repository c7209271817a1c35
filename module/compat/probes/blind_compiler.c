// SPDX-License-Identifier: GPL-2.0
/* Fails on every kernel, so that a compiler told to be silent (-w) does not read as a new kernel. */
#include <linux/types.h>

void probe(void);
void probe(void)
{
	function_that_no_kernel_has();
}
