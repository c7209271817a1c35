/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a perf.data as described in tools/perf/Documentation/perf.data-file-format.txt. */
#ifndef TESTS_FORGERY_H
#define TESTS_FORGERY_H

#include <linux/perf_event.h>

#include "base/buffer.h"

#define FILEMAP_ID	77

#define FORGED_PID	100
#define FORGED_TASK	((u64)FORGED_PID << 32 | FORGED_PID)

#define WORDS(out, ...) \
	append_words(out, (const u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((const u64[]){ __VA_ARGS__ })))
void append_words(struct buffer *out, const u64 *words, size_t count);

/* Has one event, and all its records are of one process.  Samples have a chain and raw data. */
struct forgery {
	struct perf_event_attr attr;
	struct buffer records;
	struct buffer features[256];
};

void forge_begin(struct forgery *capture, u32 type, u64 config);
/* Takes over @body. */
void forge_record(struct forgery *capture, u32 type, u16 misc, struct buffer *body);
void forge_comm(struct forgery *capture, u64 time_ns, const char *name);
void forge_mapping(struct forgery *capture, u64 time_ns, u64 start, u64 offset, u64 inode,
		   const char *path);
void forge_lost(struct forgery *capture, u64 count);
void forge_sample(struct forgery *capture, u64 time_ns, u64 period, u64 pc, u64 caller,
		  struct bytes raw);
/* The tracing data of a kernel with that page size, whose filemap event has those fields. */
struct buffer forge_tracing_data(u32 page_size, const char *fields);
/* Frees @capture. */
struct buffer forge_end(struct forgery *capture);
/* Starts the records with an event, as "perf record -o -" does.  It has one id. */
void forge_event(struct forgery *capture, const struct perf_event_attr *attr, u64 id);
/* In the place of forge_end(), for a capture that went to a pipe. */
struct buffer forge_pipe(struct forgery *capture);
void save_bytes(const char *path, const void *data, size_t size);

#endif
