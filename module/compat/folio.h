/* SPDX-License-Identifier: GPL-2.0 */
/* Include this after the kernel's headers: it may rename a type. */
#ifndef TRAIL_COMPAT_FOLIO_H
#define TRAIL_COMPAT_FOLIO_H

#include "compat/compat.h"

/* Under CFI a probe must have the very type that the tracepoint names. */
#ifndef HAVE_FOLIO_TRACEPOINTS
#define folio page
#define folio_nr_pages(page) (1UL << compound_order(page))
#define folio_test_uptodate(page) PageUptodate(page)
#endif

#endif
