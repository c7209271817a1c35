/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COMMANDS_COMPLETE_H
#define COMMANDS_COMPLETE_H

#include "source/spool.h"
#include "symbolize/finish.h"
#include "uapi/pagetrail.h"

/* Turns a spool that has its END into @output, and then removes it.  @info may be NULL. */
int complete_recording(struct spool *spool, const struct pagetrail_info *info, const char *output,
		       const struct finish_options *options);

#endif
