/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a capture of perf's or simpleperf's into a raw recording; docs/import.md has the rules. */
#ifndef SOURCE_IMPORT_IMPORT_H
#define SOURCE_IMPORT_IMPORT_H

#include <stdio.h>

#include "source/source.h"

extern const struct source_type import_source;

/* Looks at the contents, and prints nothing. */
bool import_recognizes(const char *path);
/* What the source does once it has opened options->input. */
int import_file(FILE *file, const struct source_options *options, struct record_sink *sink);

#endif
