/* SPDX-License-Identifier: GPL-2.0 */
/* The table from device and inode to path; docs/import.md has its schema. */
#ifndef SOURCE_IMPORT_INODE_TABLE_H
#define SOURCE_IMPORT_INODE_TABLE_H

#include <stdio.h>

#include "model/model.h"

struct inode_entry {
	const char *path;
	u64 size;		/* 0 if unknown */
};

/* A zeroed one is empty. */
struct inode_table {
	struct index keys;
	struct index paths;
	VECTOR(struct inode_entry) entries;
};

/* Fails only if it cannot be read.  Other contents get a warning, and leave @table empty. */
int inode_table_read(struct inode_table *table, const char *path);
const struct inode_entry *inode_table_find(const struct inode_table *table, u32 major, u32 minor,
					   u64 inode);
void inode_table_free(struct inode_table *table);

/* Lists the model's files.  The caller checks @out for errors. */
void inode_table_write(FILE *out, const struct model *model);

#endif
