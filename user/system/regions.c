// SPDX-License-Identifier: GPL-2.0
#include "system/regions.h"

#include <string.h>

#include "system/maps.h"

static void measure(struct regions *regions, u32 pid)
{
	CLEANUP(maps_close) struct maps maps;
	struct maps_entry entry;

	for (maps_open(&maps, pid, true); maps_next(&maps, &entry);) {
		const char *name = *entry.name ? entry.name : "[anonymous]";
		u32 id = index_add(&regions->names, name, strlen(name) + 1, NULL);
		struct region_size *sum = vector_at(&regions->sizes, id);

		sum->size += entry.size;
		sum->rss += entry.rss;
	}
}

static struct region_size size_in(const struct regions *regions, const char *name)
{
	u32 id = index_find(&regions->names, name, strlen(name) + 1);

	return id < regions->sizes.count ? regions->sizes.items[id] : (struct region_size){};
}

static int put_changes(const struct regions *before, const struct regions *now,
		       struct record *record, struct record_sink *sink)
{
	/* First those that are there now, then those that have gone. */
	for (size_t i = 0; i < now->sizes.count + before->sizes.count; i++) {
		bool present = i < now->sizes.count;
		const char *name = present ? index_key(&now->names, i) :
					     index_key(&before->names, i - now->sizes.count);
		struct region_size old = size_in(before, name), new = size_in(now, name);

		if (present ? old.size == new.size && old.rss == new.rss : new.size)
			continue;
		record->region.name = name;
		record->region.size = new.size;
		record->region.rss = new.rss;
		if (sink->put(sink, record))
			return -1;
	}
	return 0;
}

int regions_look(struct regions *regions, u32 pid, struct record_sink *sink, u64 time_ns)
{
	struct record record = { .type = RECORD_REGION, .time_ns = time_ns, .region.pid = pid };
	struct regions now = {};
	int error = 0;

	measure(&now, pid);
	/* The stack comes late in the list: without it, the process went while we read. */
	if (size_in(&now, "[stack]").size) {
		error = put_changes(regions, &now, &record, sink);
		regions_deinit(regions);
		*regions = now;
	} else {
		regions_deinit(&now);
	}
	return error;
}

void regions_deinit(struct regions *regions)
{
	index_free(&regions->names);
	vector_free(&regions->sizes);
}
