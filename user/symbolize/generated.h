/* SPDX-License-Identifier: GPL-2.0 */
/* The names of code that processes made at run time. */
#ifndef SYMBOLIZE_GENERATED_H
#define SYMBOLIZE_GENERATED_H

#include "recording/writer.h"
#include "symbolize/unwind/object.h"

struct generated_code {
	struct symbol_list symbols;	/* by address */
	bool searched;			/* they were recorded, or looked for */
	bool in_recording;
	struct object *object;		/* the catalog's; NULL until it is needed */
};

/* Zeroed but for the first three members, it is ready. */
struct generated {
	const struct places *places;
	bool ran_here;
	u64 start_ns;		/* of the recording, since 1970 */

	struct index pids;
	VECTOR(struct generated_code *) processes;
};

void generated_note(struct generated *generated, const struct record_symbol *symbol);
/* With no recorded symbols, it looks for a perf map. */
struct generated_code *generated_find(struct generated *generated, u32 pid);
/* For a recording that is finished elsewhere.  It writes them only once. */
void generated_write(struct generated_code *code, struct writer *writer, u32 pid, u64 time_ns);
void generated_deinit(struct generated *generated);

#endif
