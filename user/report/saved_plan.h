/* SPDX-License-Identifier: GPL-2.0 */
/* A plan as a file, which is read in a small part of the time that its recordings take. */
#ifndef REPORT_SAVED_PLAN_H
#define REPORT_SAVED_PLAN_H

#include "report/plan.h"

#define NOT_A_PLAN 1

int plan_save(const struct plan *plan, const char *path);
/* Adds its reads, or none.  Returns NOT_A_PLAN, silently, for a file that does not begin as one. */
int plan_load(struct plan *plan, const char *path);

#endif
