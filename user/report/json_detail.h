/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the JSON report that are more than sums, and that a diff lacks. */
#ifndef REPORT_JSON_DETAIL_H
#define REPORT_JSON_DETAIL_H

#include "report/group.h"
#include "report/json.h"

/* The changes and the sharers of a model, by file. */
struct file_details {
	const struct selection *selection;
	VECTOR(const struct model_change *) changes;
	VECTOR(const struct model_sharer *) sharers;
};

struct file_details file_details_gather(const struct selection *selection);
void file_details_free(struct file_details *details);
/* Adds loaded_by_cause, resident_series and mapped_by to a file's object. */
void json_add_file_detail(json_t *object, const struct file_details *details,
			  const struct rows *files, const struct row *file);

void json_add_causes(json_t *object, const struct model *model, const u64 loaded[NR_LOAD_CAUSES]);
json_t *json_memory(const struct model_memory *memory);
/* Adds growth and growing_mappings, if the memory was sampled. */
void json_add_growth(json_t *report, const struct model *model);
/* Adds "pressure", if any pages were reclaimed. */
void json_add_pressure(json_t *report, const struct model *model);
json_t *json_consumer(const struct record_consumer *consumer);

#endif
