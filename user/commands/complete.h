/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMMANDS_COMPLETE_H
#define COMMANDS_COMPLETE_H

#include "capture/spool.h"
#include "uapi/pagetrail.h"

/* Turns a spool that has its END into @output, and then removes it. */
int complete_recording(struct spool *spool, const struct pagetrail_info *info, const char *output,
		       bool no_unwind);

#endif
