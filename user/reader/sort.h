/* SPDX-License-Identifier: GPL-2.0 */
/* Equal items keep their order in glibc's qsort().  They must here too, for the same reports. */
#ifndef READER_SORT_H
#define READER_SORT_H

#include <stdlib.h>

#define qsort stable_sort

void stable_sort(void *items, size_t count, size_t size, int (*order)(const void *, const void *));

#endif
