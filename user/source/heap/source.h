/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of the target's allocations, which a library that it preloads takes. */
#ifndef SOURCE_HEAP_SOURCE_H
#define SOURCE_HEAP_SOURCE_H

#include "source/heap/folder.h"
#include "source/source.h"

extern const struct source_type heap_source;

/* A command gets the library by itself.  For a name, the caller sees to that. */
const struct heap_folder *heap_source_folder(struct source *source);

#endif
