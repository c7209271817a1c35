/* SPDX-License-Identifier: GPL-2.0 */
/* The files that perf's records speak of.  Each enters the recording when it is first needed. */
#ifndef SOURCE_PERF_FILES_H
#define SOURCE_PERF_FILES_H

#include "recording/record.h"
#include "source/perf/decode.h"
#include "source/perf/names.h"

struct perf_file {
	struct record_file record;
	struct bytes build_id;
	const struct perf_binary *stored;	/* or NULL */
	u64 bias;		/* a stored symbol's address, less its offset */
	bool written;
};

/* Set the first two, and zero the rest. */
struct perf_files {
	const struct perf_names *names;
	bool are_here;		/* the paths are of this system, now */

	struct index keys;
	VECTOR(struct perf_file) files;
	struct index strings;
};

/* Whether a mapping of this name has no file that could be opened. */
bool perf_is_anonymous(const char *path);
/* Fills in all but the pid.  Returns false if no stack can lead there. */
bool perf_files_map(struct perf_files *files, const struct perf_mapping *in,
		    struct record_mapping *out);
/* The id of a file in the page cache.  A new one is also in *@unnamed, for the caller to name. */
u32 perf_files_loaded(struct perf_files *files, const struct perf_inode *inode,
		      struct record_file **unnamed);
/* For a file with no path: DEV_INODE, as --dev-inode takes it.  The caller frees it. */
char *perf_inode_name(const struct perf_inode *inode);
/* @path is as the kernel prints it. */
void perf_files_name(struct perf_files *files, struct record_file *file, const char *path);
/* Puts the file, with its build id and symbols, unless that has been done. */
int perf_files_write(struct perf_files *files, u32 id, struct record_sink *sink, u64 time_ns);
void perf_files_deinit(struct perf_files *files);

#endif
