/* SPDX-License-Identifier: GPL-2.0 */
/* The names under which the module's files appear in a recording. */
#ifndef SOURCE_MODULE_NAMES_H
#define SOURCE_MODULE_NAMES_H

#include "recording/record.h"
#include "system/mounts.h"
#include "uapi/pagetrail.h"

/* Fills in all but the id.  Returns out->path, for the caller to free.  Touches no file. */
char *name_file(struct mounts *mounts, const struct pagetrail_file *file, const char *path,
		struct record_file *out);

/*
 * Asks the filesystem what became of a file, so only for when capture is over.
 * Returns as name_file() if its name or flags have changed, else NULL.
 */
char *name_file_again(struct mounts *mounts, const struct pagetrail_file *file,
		      const char *path, struct record_file *out);

#endif
