/* SPDX-License-Identifier: GPL-2.0 */
/* The CONDITION records that follow a live recording's INFO. */
#ifndef SOURCE_CONDITIONS_H
#define SOURCE_CONDITIONS_H

#include "recording/record.h"

int conditions_put(struct record_sink *sink, const struct record_condition *conditions, size_t count);
/* This machine's settings, as they are now.  One that cannot be read is left out. */
int conditions_put_system(struct record_sink *sink);

#endif
