// SPDX-License-Identifier: GPL-2.0
#include "source/perf/areas.h"

#include <string.h>

#include "base/bisect.h"

static struct area part_from(struct area area, u64 address)
{
	area.offset += address - area.start;
	area.start = address;
	return area;
}

void areas_map(struct areas *areas, struct area area)
{
	size_t first = vector_bisect(old, &areas->sorted, old->end <= area.start);
	size_t end = vector_bisect(old, &areas->sorted, old->start < area.end);
	size_t nr_after = areas->sorted.count - end, count = 0;
	struct area parts[3];

	if (area.end <= area.start)
		return;
	if (first < end && areas->sorted.items[first].start < area.start) {
		parts[count] = areas->sorted.items[first];
		parts[count++].end = area.start;
	}
	if (area.file != AREA_UNKNOWN)
		parts[count++] = area;
	if (first < end && areas->sorted.items[end - 1].end > area.end)
		parts[count++] = part_from(areas->sorted.items[end - 1], area.end);

	vector_grow(&areas->sorted, areas->sorted.count + ARRAY_SIZE(parts));
	memmove(areas->sorted.items + first + count, areas->sorted.items + end, nr_after * sizeof(area));
	memcpy(areas->sorted.items + first, parts, count * sizeof(area));
	areas->sorted.count = first + count + nr_after;
}

static bool has(const struct areas *areas, size_t at, u64 address)
{
	return at < areas->sorted.count && address >= areas->sorted.items[at].start &&
	       address < areas->sorted.items[at].end;
}

struct area areas_find(struct areas *areas, u64 address)
{
	if (!has(areas, areas->latest, address))
		areas->latest = vector_bisect(area, &areas->sorted, area->end <= address);
	if (!has(areas, areas->latest, address))
		return (struct area){ .file = AREA_UNKNOWN };
	return part_from(areas->sorted.items[areas->latest], address);
}

void areas_copy(struct areas *copy, const struct areas *areas)
{
	copy->sorted.count = 0;
	vector_for_each(area, &areas->sorted)
		*vector_push(&copy->sorted) = *area;
}

void areas_free(struct areas *areas)
{
	vector_free(&areas->sorted);
}
