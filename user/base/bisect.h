/* SPDX-License-Identifier: GPL-2.0 */
/* Binary search. */
#ifndef BASE_BISECT_H
#define BASE_BISECT_H

#include "base/vector.h"

/* How many items meet @condition, in a vector where all that do come first. */
#define vector_bisect(item, v, condition) ({						\
	size_t low_ = 0, high_ = (v)->count;						\
											\
	while (low_ < high_) {								\
		size_t middle_ = low_ + (high_ - low_) / 2;				\
		const __typeof__(*(v)->items) *item = &(v)->items[middle_];		\
											\
		if (condition)								\
			low_ = middle_ + 1;						\
		else									\
			high_ = middle_;						\
	}										\
	low_;										\
})

#endif
