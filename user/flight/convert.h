/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FLIGHT_CONVERT_H
#define FLIGHT_CONVERT_H

#include "flight/snapshot.h"
#include "recording/record.h"

/* Gives @sink a finished recording, from INFO to END.  Fails only if the sink does. */
int snapshot_convert(const struct snapshot *snapshot, struct record_sink *sink);

#endif
