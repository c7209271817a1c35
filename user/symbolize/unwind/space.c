// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/space.h"

#include <string.h>

#include "base/bisect.h"

static size_t first_ending_above(const struct space *space, u64 address)
{
	return vector_bisect(region, &space->regions, region->end <= address);
}

void space_map(struct space *space, const struct region *region)
{
	size_t first = first_ending_above(space, region->start), last = first;
	size_t count = space->regions.count, nr_pieces = 0;
	struct region *old = space->regions.items, pieces[3];

	if (region->start >= region->end)
		return;
	while (last < count && old[last].start < region->end)
		last++;

	if (first < last && old[first].start < region->start) {
		pieces[nr_pieces] = old[first];
		pieces[nr_pieces++].end = region->start;
	}
	pieces[nr_pieces++] = *region;
	if (first < last && old[last - 1].end > region->end) {
		pieces[nr_pieces] = old[last - 1];
		pieces[nr_pieces].offset += region->end - old[last - 1].start;
		pieces[nr_pieces++].start = region->end;
	}

	vector_grow(&space->regions, count + nr_pieces);
	old = space->regions.items;
	memmove(old + first + nr_pieces, old + last, (count - last) * sizeof(*old));
	memcpy(old + first, pieces, nr_pieces * sizeof(*old));
	space->regions.count = count - (last - first) + nr_pieces;
}

const struct region *space_find(const struct space *space, u64 address)
{
	size_t i = first_ending_above(space, address);

	if (i == space->regions.count || space->regions.items[i].start > address)
		return NULL;
	return &space->regions.items[i];
}

bool space_overlaps(const struct space *space, u64 start, u64 end)
{
	size_t i = first_ending_above(space, start);

	return i < space->regions.count && space->regions.items[i].start < end;
}

void space_clear(struct space *space)
{
	vector_free(&space->regions);
}
