/* SPDX-License-Identifier: GPL-2.0 */
/* The recorded kernel's description of its tracepoints, and with it their samples. */
#ifndef SOURCE_PERF_TRACING_H
#define SOURCE_PERF_TRACING_H

#include "source/perf/decode.h"

#define FILEMAP_EVENT	"filemap:mm_filemap_add_to_page_cache"

struct trace_field {
	u32 offset;
	u32 size;		/* 0 if this kernel lacks it */
};

struct filemap_format {
	bool present;
	u64 id;
	u32 page_size;
	struct trace_field device, inode, index, order;
};

struct filemap_add {
	struct perf_inode inode;
	u64 index;
	u32 order;
};

/* Returns false if it is damaged. */
bool filemap_format_read(struct filemap_format *format, struct bytes tracing_data);
bool filemap_add_read(const struct filemap_format *format, struct bytes raw, struct filemap_add *add);

#endif
