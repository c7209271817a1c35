/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_MODULE_TRANSLATE_H
#define SOURCE_MODULE_TRANSLATE_H

#include "recording/record.h"
#include "uapi/pagetrail.h"

/* @out points into @in.  Returns false for a record that this tool does not know. */
bool translate_record(const struct pagetrail_record *in, u32 ring, struct record *out);
u32 translate_features(const struct pagetrail_info *info);
/* The same for a PROCESS.  Returns its command, for the caller to free, or NULL. */
char *translate_process(const struct pagetrail_record *header, struct record *out);

#endif
