/* SPDX-License-Identifier: GPL-2.0 */
/* The page cache, faults and anonymous memory, from a session of the module. */
#ifndef SOURCE_MODULE_SOURCE_H
#define SOURCE_MODULE_SOURCE_H

#include "source/source.h"

extern const struct source_type module_source;

#endif
