/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of CPU time, from the best perf event that this kernel and user can have. */
#ifndef SOURCE_PERF_CPU_H
#define SOURCE_PERF_CPU_H

#include "source/source.h"

extern const struct source_type cpu_source;

#endif
