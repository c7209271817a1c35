/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the JSON report that are more than sums, and that a diff lacks. */
#ifndef REPORT_JSON_DETAIL_H
#define REPORT_JSON_DETAIL_H

#include "report/json.h"
#include "report/names.h"

#define SERIES_STEPS 20

struct file_detail {
	u64 loaded[NR_LOAD_CAUSES];
	u64 growth[SERIES_STEPS];	/* of its resident bytes; it wraps below zero */
	json_t *sharers;		/* or NULL */
};

/* By file.  Free it with file_details_free(). */
struct file_detail *file_details_gather(const struct selection *selection);
void file_details_free(const struct model *model, struct file_detail *details);
/* Adds loaded_by_cause, resident_series and mapped_by to a file's row. */
void json_add_file_detail(json_t *row, const struct selection *selection,
			  const struct file_detail *detail, u64 resident);

void json_add_causes(json_t *object, const struct model *model, const u64 loaded[NR_LOAD_CAUSES]);
json_t *json_memory(const struct model_memory *memory);
/* Adds growth and growing_mappings, if the memory was sampled. */
void json_add_growth(json_t *report, const struct model *model);

#endif
