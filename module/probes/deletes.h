/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_DELETES_H
#define TRAIL_DELETES_H

#include "probes/context.h"

void trail_delete_record(struct trail_probes *probes, struct inode *inode, pgoff_t first,
			 unsigned int pages, bool uptodate);

#endif
