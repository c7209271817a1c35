// SPDX-License-Identifier: GPL-2.0
#include "source/conditions.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "source/module/fault_around.h"
#include "system/restorer.h"

int conditions_put(struct record_sink *sink, const struct record_condition *conditions, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct record record = { .type = RECORD_CONDITION, .condition = conditions[i] };

		record.condition.text = record.condition.text ?: "";
		if (sink->put(sink, &record))
			return -1;
	}
	return 0;
}

static int put_readahead(struct record_sink *sink, const char *folder, const char *device,
			 const char *setting)
{
	struct record_condition condition = { .kind = CONDITION_READAHEAD };
	AUTO_FREE char *path = xasprintf("%s/%s/%s", folder, device, setting);
	AUTO_FREE char *kilobytes = NULL;
	char *end;

	condition.major = strtoul(device, &end, 10);
	if (*end != ':')
		return 0;
	condition.minor = strtoul(end + 1, NULL, 10);
	kilobytes = setting_read(path);
	if (!kilobytes)
		return 0;
	condition.value = strtoull(kilobytes, NULL, 10) << 10;
	return conditions_put(sink, &condition, 1);
}

/* Which devices the target will read is not known yet. */
static int put_readaheads(struct record_sink *sink, const char *folder, const char *setting)
{
	DIR *devices = opendir(folder);
	const struct dirent *device;
	int error = 0;

	if (!devices)
		return 0;
	while (!error && (device = readdir(devices)))
		error = put_readahead(sink, folder, device->d_name, setting);
	closedir(devices);
	return error;
}

int conditions_put_system(struct record_sink *sink)
{
	u64 page_size = sysconf(_SC_PAGESIZE);
	const struct record_condition conditions[] = {
		{ CONDITION_MEMORY, .value = sysconf(_SC_PHYS_PAGES) * page_size },
		{ CONDITION_FAULT_AROUND, .value = fault_around_pages(page_size) * page_size },
	};

	/* Disks and network filesystems have a setting.  A partition has its disk's. */
	return conditions_put(sink, conditions, conditions[1].value ? 2 : 1) ?:
	       put_readaheads(sink, "/sys/class/bdi", "read_ahead_kb") ?:
	       put_readaheads(sink, "/sys/dev/block", "../bdi/read_ahead_kb");
}
