/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a capture of perf's or simpleperf's into a raw recording; docs/import.md has the rules. */
#ifndef SOURCE_IMPORT_IMPORT_H
#define SOURCE_IMPORT_IMPORT_H

#include "source/import/inode_table.h"

/* @table may be NULL.  @path is only for messages. */
int perf_import_bytes(const char *path, struct bytes contents, const struct inode_table *table,
		      struct record_sink *sink);

#endif
