/* SPDX-License-Identifier: GPL-2.0 */
/* What a session could not count for any file, so that neither top nor stream has it. */
#ifndef LIVE_GAPS_H
#define LIVE_GAPS_H

#include "live/table.h"

struct gap {
	u64 count;
	const char *cause;	/* as in a report's JSON */
	const char *what;	/* was counted */
	const char *events;	/* the kinds of stream's lines that may be missing, as JSON */
	u32 columns;		/* a bit for each of top's that may be wrong */
};

struct gaps {
	struct gap items[4];
	size_t count;
};

struct gaps gaps_find(const struct pagetrail_status *status);
/* Such as "pages not followed: 12".  Returns NULL if there are none.  The caller frees it. */
char *gaps_describe(const struct gaps *gaps);

#endif
