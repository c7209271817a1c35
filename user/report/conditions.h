/* SPDX-License-Identifier: GPL-2.0 */
/* How a recording was made, and whether two were made alike. */
#ifndef REPORT_CONDITIONS_H
#define REPORT_CONDITIONS_H

#include <jansson.h>

#include "model/model.h"

struct condition_line {
	const char *name;
	char *value;
	bool of_system;		/* it describes the machine, not an option of the recorder */
};

struct conditions {
	VECTOR(struct condition_line) lines;
};

/* Those that the recording knows, in words. */
struct conditions conditions_describe(const struct model *model);
void conditions_free(struct conditions *conditions);
/* Those of one kind on one line, such as "cold yes, children no".  The caller frees it. */
char *conditions_join(const struct model *model, bool of_system);
/* All of them, with null for the unknown. */
json_t *conditions_json(const struct model *model);

/* Returns NULL if it is unknown. */
const struct record_condition *condition_find(const struct model *model, enum condition kind);
/* Likewise, for the device of @file. */
const struct record_condition *condition_readahead(const struct model *model,
						   const struct model_file *file);

struct difference {
	char *text;
	bool forbids;		/* it changes the metric by itself, so no gate can decide */
};

struct differences {
	VECTOR(struct difference) list;
};

/* All but the readahead, which only compares file by file. */
void conditions_compare(struct differences *differences, const struct model *before,
			const struct model *after, const struct metric *metric);
void conditions_compare_readahead(struct differences *differences, const char *path, u64 before,
				  u64 after, const struct metric *metric);
void differences_free(struct differences *differences);

#endif
