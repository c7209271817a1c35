/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_WAITS_H
#define TRAIL_WAITS_H

#include "probes/context.h"

void trail_wait_begin(struct trail_context *context);
void trail_wait_end(struct trail_probes *probes, struct task_struct *task);

#endif
