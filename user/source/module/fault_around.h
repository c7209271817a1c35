/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel maps a fault's cached neighbours too, which are then used unseen. */
#ifndef SOURCE_MODULE_FAULT_AROUND_H
#define SOURCE_MODULE_FAULT_AROUND_H

#include "base/types.h"
#include "system/restorer.h"
#include "uapi/pagetrail.h"

/* The window's size, or 0 where it cannot be read, and so is the default. */
u32 fault_around_pages(u32 page_size);
int fault_around_disable(struct restorer *restorer, const struct pagetrail_info *info);

#endif
