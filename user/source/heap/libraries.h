/* SPDX-License-Identifier: GPL-2.0 */
/* The preloaded libraries, which the tool carries within itself. */
#ifndef SOURCE_HEAP_LIBRARIES_H
#define SOURCE_HEAP_LIBRARIES_H

#include "base/types.h"

/* The ELF file for programs of 32 or 64 @bits.  It is empty if this build has none. */
struct bytes heap_library(unsigned int bits);

#endif
