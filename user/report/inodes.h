/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the table from device and inode to path; docs/import.md has its schema. */
#ifndef REPORT_INODES_H
#define REPORT_INODES_H

#include <stdio.h>

#include "model/model.h"

/* Lists the model's files.  The caller checks @out for errors. */
void inodes_write(FILE *out, const struct model *model);

#endif
