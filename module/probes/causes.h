/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_CAUSES_H
#define TRAIL_CAUSES_H

#include "probes/context.h"

bool trail_explain_add(const struct trail_context *context, struct trail_file *file,
		       struct pagetrail_event *event);
enum pagetrail_cause trail_explain_delete(struct inode *inode, pgoff_t index, bool uptodate);

#endif
