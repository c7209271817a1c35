/* SPDX-License-Identifier: GPL-2.0 */
/* Growing arrays.  A zeroed one is empty; growth moves the items.  @v is evaluated many times. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <stdlib.h>

#include "base/types.h"

#define VECTOR(type)			\
	struct {			\
		type *items;		\
		size_t count;		\
		size_t capacity;	\
	}

/* Makes it at least @n long; new items are zero. */
#define vector_grow(v, n)							\
	((void)((v)->items = vector_extend((v)->items, sizeof(*(v)->items),	\
					   &(v)->count, &(v)->capacity, n)))

/* Appends a zeroed item, and returns its address. */
#define vector_push(v) (vector_grow(v, (v)->count + 1), &(v)->items[(v)->count - 1])

/* The address of item @i, which it is grown to hold. */
#define vector_at(v, i) ({			\
	size_t at_ = (i);			\
						\
	if (at_ >= (v)->count)			\
		vector_grow(v, at_ + 1);	\
	&(v)->items[at_];			\
})

#define vector_for_each(item, v) \
	for (__typeof__(*(v)->items) *item = (v)->items; \
	     (item) && (item) < (v)->items + (v)->count; (item)++)

#define vector_sort(v, order) \
	((v)->count ? qsort((v)->items, (v)->count, sizeof(*(v)->items), order) : (void)0)

#define vector_free(v) (free((v)->items), (v)->items = NULL, (v)->count = (v)->capacity = 0)

void *vector_extend(void *items, size_t item_size, size_t *count, size_t *capacity, size_t wanted)
	__attribute__((returns_nonnull));

#endif
