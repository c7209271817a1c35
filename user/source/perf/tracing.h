/* SPDX-License-Identifier: GPL-2.0 */
/* The recorded kernel's description of its tracepoints, and with it their samples. */
#ifndef SOURCE_PERF_TRACING_H
#define SOURCE_PERF_TRACING_H

#include "recording/record.h"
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
	u32 size;		/* up to the end of the last of those */
};

struct filemap_folio {
	struct perf_inode inode;
	u64 index;
	u32 order;
};

/* Of mmap:vm_unmapped_area. */
struct free_range_format {
	bool present;
	u64 id;
	struct trace_field start, size;
};

/* Of ext4:ext4_free_inode. */
struct free_inode_format {
	bool present;
	u64 id;
	struct trace_field device, inode;
};

/* Finds FILEMAP_EVENT in a capture's feature.  Returns false if that is damaged. */
bool filemap_format_read(struct filemap_format *format, struct bytes tracing_data);
/* From the "format" file of an add or a delete.  The page size is left to the caller. */
bool filemap_format_parse(struct filemap_format *format, const char *text);
bool filemap_folio_read(const struct filemap_format *format, struct bytes raw,
			struct filemap_folio *folio);
struct record filemap_add_event(u32 file, const struct filemap_folio *folio);

void free_range_format_parse(struct free_range_format *format, const char *text);
/* Sets nothing if @raw is too short. */
void free_range_read(const struct free_range_format *format, struct bytes raw, u64 *start, u64 *size);

void free_inode_format_parse(struct free_inode_format *format, const char *text);
bool free_inode_read(const struct free_inode_format *format, struct bytes raw, struct perf_inode *inode);

#endif
