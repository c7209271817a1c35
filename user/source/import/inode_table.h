/* SPDX-License-Identifier: GPL-2.0 */
/* The table from device and inode to path; docs/import.md has its schema. */
#ifndef SOURCE_IMPORT_INODE_TABLE_H
#define SOURCE_IMPORT_INODE_TABLE_H

#include "base/index.h"
#include "source/perf/decode.h"

struct inode_row {
	const char *path;
	u64 size;		/* 0 if unknown */
};

/* A zeroed one is empty. */
struct inode_table {
	struct index keys;
	struct index paths;
	VECTOR(struct inode_row) rows;
};

/* Fails only if it cannot be read.  Other contents get a warning, and leave @table empty. */
int inode_table_read(struct inode_table *table, const char *path);
/* Replaces an earlier row for that inode. */
void inode_table_add(struct inode_table *table, const struct perf_inode *inode, const char *path,
		     u64 size);
const struct inode_row *inode_table_find(const struct inode_table *table,
					 const struct perf_inode *inode);
void inode_table_free(struct inode_table *table);

#endif
