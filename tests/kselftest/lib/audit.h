/* SPDX-License-Identifier: GPL-2.0 */
/* A session whose rings are drained as it runs, so that its events can be checked against its counters. */
#ifndef LIB_AUDIT_H
#define LIB_AUDIT_H

#include "lib/module.h"

struct audit_counts {
	long long added;	/* in pages */
	long long deleted;
	long long faults;
};

struct audit;

struct audit *audit_begin(struct pagetrail_start start);
int audit_fd(const struct audit *audit);

/*
 * Stops the session, and requires that its counters equal the events received plus
 * those counted as lost.  Returns the counters.  The descriptor stays open.
 */
struct audit_counts audit_end(struct audit *audit);

#endif
