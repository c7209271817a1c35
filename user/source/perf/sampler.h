/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of CPU time, from perf events.  It needs no module. */
#ifndef SOURCE_PERF_SAMPLER_H
#define SOURCE_PERF_SAMPLER_H

#include "source/source.h"

extern const struct source_type cpu_source;

#endif
