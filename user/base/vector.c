// SPDX-License-Identifier: GPL-2.0
#include "base/vector.h"

#include <string.h>

#include "base/memory.h"

void *vector_extend(void *items, size_t item_size, size_t *count, size_t *capacity, size_t wanted)
{
	if (!items || wanted > *capacity) {
		*capacity = max(wanted, *capacity + *capacity / 2 + 4);
		items = xreallocarray(items, *capacity, item_size);
	}
	if (wanted > *count) {
		memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
		*count = wanted;
	}
	return items;
}
