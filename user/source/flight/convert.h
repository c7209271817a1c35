/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_FLIGHT_CONVERT_H
#define SOURCE_FLIGHT_CONVERT_H

#include "recording/record.h"
#include "source/flight/snapshot.h"

/* Gives @sink a finished recording, from INFO to END.  Fails only if the sink does. */
int snapshot_convert(const struct snapshot *snapshot, struct record_sink *sink);

#endif
