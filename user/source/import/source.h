/* SPDX-License-Identifier: GPL-2.0 */
/* A capture of perf's or simpleperf's, as a saved source.  Its recording is raw. */
#ifndef SOURCE_IMPORT_SOURCE_H
#define SOURCE_IMPORT_SOURCE_H

#include "source/source.h"

extern const struct source_type import_source;

/* Judges by the contents, and prints nothing. */
bool import_recognizes(const char *path);

#endif
