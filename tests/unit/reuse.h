/* SPDX-License-Identifier: GPL-2.0 */
/* The module's own rule for reusing a stack, module/stacks/links.c, built for user space. */
#ifndef TESTS_REUSE_H
#define TESTS_REUSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reuse_stack {
	int abi;
	uint64_t *registers;
	size_t nr_registers;
	uint64_t sp;
	uint64_t base;
	uint8_t *memory;
	size_t size;
};

void reuse_forget_code(void);
void reuse_add_code(uint64_t start, uint64_t end);

/*
 * Changes every register and word of @stack that the module lets change while it
 * still reuses its copy.  Returns how many it changed.
 */
size_t reuse_change_all_allowed(struct reuse_stack *stack);

#endif
