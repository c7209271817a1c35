/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a raw recording, finishes it, and reads the stacks of its events back. */
#ifndef TESTS_RAW_H
#define TESTS_RAW_H

#include "base/index.h"
#include "recording/writer.h"
#include "symbolize/finish.h"
#include "symbolize/unwind/frame.h"

#define RAW_PID 100

struct raw {
	char *path;
	char *output;
	struct writer writer;
	struct index files;
	bool with_inlined;	/* else such frames are passed over: the C library may have them */

	/* What raw_finish() found; ids count from 1. */
	char *messages;
	struct index texts;
	struct record_info info;
	u32 counts[NR_RECORD_TYPES];
	u32 end_reason;
	VECTOR(struct record_library) libraries;
	VECTOR(struct record_frame) frames;
	VECTOR(struct record_stack) stacks;
	VECTOR(u32) events;	/* the stack of each */
};

/* Each gives text that lasts until the program ends. */
const char *raw_fixture(const char *name);
/* Runs a shell command in $FIXTURES, which must succeed, and gives its output. */
const char *raw_shell(const char *format, ...) PRINTF_LIKE(1, 2);

/* @info may be NULL. */
void raw_open(struct raw *raw, const struct record_info *info);
void raw_put(struct raw *raw, struct record record);
/* The id of the file at @path, which is recorded as it is now. */
u32 raw_file(struct raw *raw, const char *path);
/* With no @path, of anonymous memory. */
void raw_map(struct raw *raw, const char *path, u64 start, u64 end, u64 offset);
/* A whole stack, whose memory is whole blocks, and an event that has it. */
void raw_stack(struct raw *raw, const struct stack_copy *stack);

/* Returns what finish_recording() did.  @options may be NULL.  It can be repeated. */
int raw_finish(struct raw *raw, const struct finish_options *options);
/* Makes the output the next input. */
void raw_advance(struct raw *raw);
void raw_close(struct raw *raw);

/* Frame number @depth from the leaf of an event's stack, or NULL past the root. */
const struct record_frame *raw_frame(const struct raw *raw, size_t event, size_t depth);
const struct record_frame *raw_root(const struct raw *raw, size_t event);
/* "root;...;leaf" */
const char *raw_names(struct raw *raw, size_t event);

#endif
