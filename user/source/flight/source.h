/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder's last snapshot, as a saved source.  Its recording is
 * finished.  With no input it reads the reserved memory through the module, and
 * frees it once the recording is on a disk.
 */
#ifndef SOURCE_FLIGHT_SOURCE_H
#define SOURCE_FLIGHT_SOURCE_H

#include "source/source.h"

extern const struct source_type flight_source;

/* Frees the reserved memory, and saves nothing. */
int flight_discard(void);

#endif
