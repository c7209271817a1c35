/* SPDX-License-Identifier: GPL-2.0 */
/* The cells of a model that pass the filters.  Every format is written from one. */
#ifndef REPORT_SELECTION_H
#define REPORT_SELECTION_H

#include "report/figures.h"
#include "report/filter.h"
#include "report/names.h"

struct selection {
	const struct model *model;
	const struct filter *filter;
	const struct metric *metric;	/* one that the model has */
	bool *files;			/* by id: does it pass? */
	bool *libraries;		/* likewise */
	bool *processes;		/* likewise */
	bool *stacks;			/* likewise; NULL if all do */
	struct inexact *inexact;	/* by file */
	VECTOR(const struct model_cell *) cells;
	/* Those under [lost], of the files that pass in whole or in part, by file. */
	VECTOR(const struct model_cell *) lost_cells;
	u64 lost[NR_FIELDS];		/* their sum */
	struct figures totals;
	u64 loaded_by_cause[NR_LOAD_CAUSES];
};

/* Whether the model has figures for them: they apply, and are not null. */
bool field_available(const struct model *model, enum field field);
bool metric_available(const struct model *model, const struct metric *metric);
/* Those that get a line or a column: among CPU samples, a dozen empty ones would be noise. */
u32 shown_fields(const struct model *model);
/* Why a field or view is null, or NULL if it is not. */
const char *unavailable_reason(const struct model *model, const char *field);
/* Likewise for a metric; NULL also for one that does not apply. */
const char *metric_unavailable_reason(const struct model *model, const struct metric *metric);
/* Fails, with the reason, unless it is available.  @label names the recording. */
int metric_require(const struct model *model, const struct metric *metric, const char *label);
/* The first available of loaded, cpu and faults; failing those, any; else NULL. */
const struct metric *metric_default(const struct model *model);

/* Whether model.main_wait_ns means something. */
bool has_main_wait(const struct model *model);
bool main_wait_is_partial(const struct model *model);

/* Whether it belongs to files, as CPU samples and anonymous memory do not. */
bool metric_has_files(const struct metric *metric);

/* Leaves it empty, so that the caller may pass more files and libraries... */
void selection_init(struct selection *selection, const struct model *model,
		    const struct filter *filter, const struct metric *metric);
/* ...before this collects their cells. */
void selection_fill(struct selection *selection);
void selection_free(struct selection *selection);

/* For events.  @file may be NO_ID. */
bool selection_has_file(const struct selection *selection, u32 file);
bool selection_has_eviction(const struct selection *selection, const struct model_eviction *eviction);
/* For a finding: it is shown if its file passes, and no process is picked. */
bool selection_has_finding(const struct selection *selection, const struct model_finding *finding);
/* Adds one of its cells to @figures. */
void selection_add(const struct selection *selection, struct figures *figures,
		   const struct model_cell *cell);
/* Adds up what is under [lost] in one file. */
void selection_sum_lost(const struct selection *selection, u32 file, u64 sum[NR_FIELDS]);
/* The sum of its metric. */
u64 selection_weight(const struct selection *selection);

#endif
