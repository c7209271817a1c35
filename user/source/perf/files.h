/* SPDX-License-Identifier: GPL-2.0 */
/* The files that perf's records refer to.  Each enters the recording when it is first needed. */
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
	const char *mapped_path;	/* the path that it had before... */
	u64 looked_up_ns;		/* ...we asked the kernel for its inode, if we did */
	bool written;		/* and not changed since */
	bool unlinked;
	u32 nr_reuses;		/* of its numbers, if it is the first loaded file that had them */
};

/* Set the first, and zero the rest. */
struct perf_files {
	const struct perf_names *names;

	struct index keys;
	VECTOR(struct perf_file) files;
	struct index strings;
	u32 latest;		/* that was loaded, plus one */
};

/* Whether a mapping of this name has no file that could be opened. */
bool perf_is_anonymous(const char *path);
/* Fills in all but the pid.  Returns false if no stack can lead there. */
bool perf_files_map(struct perf_files *files, const struct perf_mapping *in,
		    struct record_mapping *out);
/* A file in the page cache, with no path at first.  The pointer lasts until the next is added. */
struct perf_file *perf_files_loaded(struct perf_files *files, const struct perf_inode *inode);
/* The latest that had those numbers, or NULL. */
struct perf_file *perf_files_find_loaded(const struct perf_files *files, const struct perf_inode *inode);
/* @path is as the kernel prints it.  A file with none is written as DEV_INODE. */
void perf_files_name(struct perf_files *files, struct perf_file *file, const char *path);
/* The next file with its numbers is another. */
void perf_file_unlink(struct perf_file *file, u64 time_ns);
/* Puts the file, with its build id and symbols, unless that has been done. */
int perf_files_write(struct perf_files *files, u32 id, struct record_sink *sink, u64 time_ns);
void perf_files_deinit(struct perf_files *files);

#endif
