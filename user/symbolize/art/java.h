/* SPDX-License-Identifier: GPL-2.0 */
/* The Java code that ART's processes had at each time, from the ART records.  Addresses are reused. */
#ifndef SYMBOLIZE_ART_JAVA_H
#define SYMBOLIZE_ART_JAVA_H

#include "symbolize/unwind/object.h"

/* Zeroed but for @places, it is empty. */
struct java {
	struct places *places;
	struct index pids;
	VECTOR(struct java_process *) processes;
	struct index numbers;
	VECTOR(struct java_entry *) entries;
};

/* Takes all records before anything is asked.  @file is for ART_DEX_IN_FILE; its path must last. */
void java_note(struct java *java, const struct record_art *record, const struct identity *file);
void java_deinit(struct java *java);
/* NULL if it has no ART records. */
struct java_process *java_process(const struct java *java, u32 pid);

/* The JIT code at @address, whose offsets are addresses; or NULL. */
struct object *java_find_compiled(struct java_process *process, u64 address, u64 time_ns);
/* The dex file that has an interpreter's @dex_pc, and the offset in it; or NULL. */
struct object *java_find_bytecode(struct java_process *process, u64 dex_pc, u64 time_ns, u64 *offset);

#endif
