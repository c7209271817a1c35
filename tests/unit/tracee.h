/* SPDX-License-Identifier: GPL-2.0 */
/* A program of any ABI, run by QEMU's user-mode emulator under our control. */
#ifndef TESTS_TRACEE_H
#define TESTS_TRACEE_H

#include <stdio.h>
#include <sys/types.h>

#include "raw.h"

struct tracee_mapping {
	u64 start;
	u64 end;
	u64 offset;
	char *path;		/* NULL if it is of no file */
	u64 load_address;	/* of the file's first byte */
	bool writable;		/* so that it holds no code */
	bool recorded;
};

struct tracee {
	struct stack_copy now;	/* the registers; the memory only after tracee_copy_stack() */

	pid_t pid;
	u64 first_sp;
	int socket;
	FILE *replies;
	char *reply;
	size_t reply_size;
	int memory;
	struct buffer stack;
	VECTOR(struct tracee_mapping) mappings;
};

/* Stops before the first instruction.  @argv starts with the program's path. */
void tracee_start(struct tracee *tracee, enum abi abi, const char *const *argv);
/* Runs one instruction.  Returns false once the program has ended. */
bool tracee_step(struct tracee *tracee);
/* Runs the rest of the dynamic loader, up to the program's own first instruction. */
void tracee_run_to_entry(struct tracee *tracee);
/* Runs up to a segmentation fault, and hands other signals to the program. */
void tracee_run_to_fault(struct tracee *tracee);
void tracee_end(struct tracee *tracee);

u64 tracee_word(const struct tracee *tracee, u64 address);
const struct tracee_mapping *tracee_mapping(struct tracee *tracee, u64 address);
/* Copies the stack into @now, and records the mappings that are new. */
void tracee_copy_stack(struct tracee *tracee, struct raw *raw);

#endif
