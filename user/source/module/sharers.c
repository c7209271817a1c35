// SPDX-License-Identifier: GPL-2.0
#include "source/module/sharers.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "system/maps.h"
#include "system/setting.h"

/* On a phone every process maps the C library, which a few names say well enough. */
#define MOST_FOR_A_FILE 32

struct shared_file {
	u32 id;
	u32 nr_sharers;
	u32 latest_pid;
};

struct scan {
	const struct counters *counters;
	struct index inodes;
	VECTOR(struct shared_file) files;
};

void sharers_exclude(struct sharers *sharers, u32 pid)
{
	*vector_at(&sharers->excluded, pid / 8) |= 1U << pid % 8;
	sharers->latest = pid;
}

static bool is_excluded(const struct sharers *sharers, u32 pid)
{
	return pid / 8 < sharers->excluded.count && sharers->excluded.items[pid / 8] & 1U << pid % 8;
}

static int put_sharer(const struct scan *scan, u32 file, u32 pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/comm", pid);
	AUTO_FREE char *name = setting_read(path);
	struct record_sink *sink = scan->counters->sink;

	if (!name || !*name)
		return 0;
	name[strlen(name) - 1] = '\0';
	return sink->put(sink, &(struct record){
		.type = RECORD_SHARER,
		.time_ns = scan->counters->time_ns,
		.sharer = { file, pid, name },
	});
}

static int scan_process(struct scan *scan, u32 pid)
{
	CLEANUP(maps_close) struct maps maps;
	struct maps_entry entry;

	for (maps_open(&maps, pid, false); maps_next(&maps, &entry);) {
		const u64 key[] = { entry.major, entry.minor, entry.inode };
		u32 number = entry.inode ? index_find(&scan->inodes, key, sizeof(key)) : NO_ID;
		struct shared_file *file = number == NO_ID ? NULL : &scan->files.items[number];

		if (!file || file->latest_pid == pid || file->nr_sharers == MOST_FOR_A_FILE)
			continue;
		file->latest_pid = pid;
		file->nr_sharers++;
		if (put_sharer(scan, file->id, pid))
			return -1;
	}
	return 0;
}

int sharers_record(const struct sharers *sharers, const struct counters *counters)
{
	struct scan scan = { .counters = counters };
	DIR *processes = opendir("/proc");
	int error = 0;

	if (!processes)
		return 0;
	/* Where a number was reused, the latest file has it. */
	vector_for_each(file, &counters->files) {
		const u64 key[] = { file->major, file->minor, file->inode };

		if (file->has_id)
			vector_at(&scan.files, index_add(&scan.inodes, key, sizeof(key), NULL))->id = file->id;
	}
	for (struct dirent *entry; !error && (entry = readdir(processes));) {
		u32 pid = strtoul(entry->d_name, NULL, 10);

		if (pid && pid != (u32)getpid() && !is_excluded(sharers, pid))
			error = scan_process(&scan, pid);
	}
	closedir(processes);
	index_free(&scan.inodes);
	vector_free(&scan.files);
	return error;
}

void sharers_deinit(struct sharers *sharers)
{
	vector_free(&sharers->excluded);
}
