/* SPDX-License-Identifier: GPL-2.0 */
/* --file, --dev-inode, --dsos and --process. */
#ifndef REPORT_FILTER_H
#define REPORT_FILTER_H

#include "model/model.h"

enum filter_kind {
	FILTER_FILE,
	FILTER_DEV_INODE,
	FILTER_DSOS,
	FILTER_PROCESS,
	NR_FILTER_KINDS
};

struct filter_term {
	enum filter_kind kind;
	const char *text;	/* as it was typed; the caller's */
	u32 major;		/* these three for FILTER_DEV_INODE */
	u32 minor;
	u64 inode;
};

/*
 * A cell passes if its file matches any term about files, its stack runs through a
 * library that matches any term about libraries, and its process matches any term
 * about processes.  A zeroed filter passes everything.
 */
struct filter {
	VECTOR(struct filter_term) terms;
};

extern const char *const filter_options[NR_FILTER_KINDS];	/* "--file"... */

int filter_add(struct filter *filter, enum filter_kind kind, const char *text);
void filter_free(struct filter *filter);

bool filter_limits_files(const struct filter *filter);
bool filter_limits_libraries(const struct filter *filter);
bool filter_limits_processes(const struct filter *filter);
/* Whether it picks among the figures of one file, which only cells can tell apart. */
bool filter_splits_files(const struct filter *filter);
bool filter_passes_process(const struct filter *filter, const struct model_process *process);
bool filter_passes_file(const struct filter *filter, const struct model_file *file);
bool filter_passes_library(const struct filter *filter, const struct model_library *library);

/*
 * Names each term that matches nothing in any of the models.  Returns false if
 * that leaves no file, no library or no process.
 */
bool filter_check(const struct filter *filter, const struct model *const *models, size_t count);

#endif
