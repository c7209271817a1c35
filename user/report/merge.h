/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the things of two models common ids, one for each name. */
#ifndef REPORT_MERGE_H
#define REPORT_MERGE_H

#include "model/model.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES
};

/* By a model's own id: the common one. */
struct id_maps {
	u32 *files;
	u32 *libraries;
	u32 *functions;
	u32 *stacks;
	u32 *processes;
	u32 *threads;
};

/*
 * Fills those six vectors of the zeroed @names, which borrows text from @models.
 * The maps are the caller's to free.
 */
void merge_names(struct model *names, const struct model *const models[NR_SIDES],
		 struct id_maps maps[NR_SIDES]);
void id_maps_free(struct id_maps *maps);

#endif
