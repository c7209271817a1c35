// SPDX-License-Identifier: GPL-2.0
#include "symbolize/live/inspector.h"

#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "symbolize/live/unmounted.h"

u32 digest_of_inode(u64 inode)
{
	return inode;
}

u32 digest_of_version(u64 size, u64 mtime_ns)
{
	const u64 version[] = { size, mtime_ns };

	return crc32(0, (const u8 *)version, sizeof(version));
}

static bool has_digest(const struct stat *status, u32 digest)
{
	u64 mtime_ns = file_mtime_ns(status);

	return digest == digest_of_inode(status->st_ino) ||
	       digest == digest_of_version(status->st_size, mtime_ns);
}

bool inspector_init(struct inspector *inspector)
{
	inspector->art = (struct art_output){
		.out = inspector->out, .handles = &inspector->handles, .held = &inspector->held,
	};
	return handles_init(&inspector->handles);
}

static void forget_process(struct inspected_process *process)
{
	art_reader_free(process->art);
	close(process->folder);
}

void inspector_deinit(struct inspector *inspector)
{
	struct held *held = &inspector->held;

	vector_for_each(process, &inspector->processes)
		forget_process(process);
	index_free(&inspector->art.files);
	vector_free(&inspector->processes);
	vector_free(&inspector->devices);
	index_free(&held->ids);
	vector_free(&held->files);
	index_free(&held->pids);
	vector_free(&held->perf_maps);
	vector_free(&held->roots);
	handles_deinit(&inspector->handles);
}

/* Returns NULL if it has gone. */
static struct inspected_process *process_of(struct inspector *inspector, u32 pid)
{
	AUTO_FREE char *name = NULL;
	int folder;

	vector_for_each(process, &inspector->processes)
		if (process->pid == pid)
			return process;
	if (inspector->processes.count >= inspector->handles.limit)
		return NULL;
	name = xasprintf("%u", pid);
	folder = openat(inspector->handles.proc, name, O_PATH | O_CLOEXEC);
	if (folder < 0)
		return NULL;
	*vector_push(&inspector->processes) = (struct inspected_process){ .pid = pid, .folder = folder };
	return &inspector->processes.items[inspector->processes.count - 1];
}

static void look_for_map(struct inspector *inspector, const struct inspected_process *process)
{
	struct held *held = &inspector->held;
	u32 number = index_add(&held->pids, &process->pid, sizeof(process->pid), NULL);

	map_search_look(&process->maps, &inspector->handles, vector_at(&held->perf_maps, number));
}

static void inspect_generated_code(struct inspector *inspector, struct inspected_process *process)
{
	if ((process->makes_code && !process->may_have_new_root) ||
	    !handles_enter(&inspector->handles, process->folder))
		return;
	map_search_begin(&process->maps, &inspector->handles, process->folder, process->pid);
	handles_leave(&inspector->handles);
	process->may_have_new_root = false;
	process->makes_code = false;
	for (size_t i = 0; i < NR_PERF_MAP_FOLDERS; i++)
		process->makes_code |= !!process->maps.folders[i];
	if (process->makes_code)
		look_for_map(inspector, process);
}

static void inspect_file(struct inspector *inspector, struct inspected_process *process,
			 const struct record_mapping *mapping, u32 digest)
{
	CLEANUP(mapped_file_deinit) struct mapped_file file = {};

	/* The process may have gone on to another program. */
	if (!mapped_file_find(&file, process->folder, process->pid, mapping->start, mapping->end) ||
	    !has_digest(&file.status, digest) || !handles_enter(&inspector->handles, process->folder))
		return;
	mapped_file_hold(&file, mapping->file, &inspector->handles, &inspector->held, inspector->out);
	handles_leave(&inspector->handles);
	if (is_shared_memory(file.path))
		inspect_generated_code(inspector, process);
}

void inspect_mapping(struct inspector *inspector, const struct record_mapping *mapping, u32 digest)
{
	struct inspected_process *process = process_of(inspector, mapping->pid);

	if (!process)
		return;
	/* That follows an exec, but also the loss of a mapping's record. */
	if (mapping->flags & MAPPING_FIRST)
		process->may_have_new_root = true;
	if (mapping->flags & MAPPING_VDSO)
		return;
	if (mapping->flags & MAPPING_ANONYMOUS)
		inspect_generated_code(inspector, process);
	else if (!held_file(&inspector->held, mapping->file))
		inspect_file(inspector, process, mapping, digest);
}

static void poll_art(struct inspected_process *process)
{
	if (process->art && !art_reader_poll(process->art)) {
		art_reader_free(process->art);
		process->art = NULL;
	}
}

void inspect_art(struct inspector *inspector, u32 pid)
{
	struct inspected_process *process = process_of(inspector, pid);

	if (!process)
		return;
	/* One that it has may be of its former program. */
	poll_art(process);
	if (!process->art)
		process->art = art_reader_new(&inspector->art, process->folder, pid);
}

bool inspect_art_lists(struct inspector *inspector)
{
	bool any = false;

	vector_for_each(process, &inspector->processes) {
		poll_art(process);
		any |= !!process->art;
	}
	return any;
}

void inspect_processes(struct inspector *inspector)
{
	size_t kept = 0;

	vector_for_each(process, &inspector->processes) {
		/* Asked first, since a JVM writes its map as it exits. */
		bool lives = !faccessat(process->folder, "stat", F_OK, 0);

		if (process->makes_code)
			look_for_map(inspector, process);
		if (lives)
			inspector->processes.items[kept++] = *process;
		else
			forget_process(process);
	}
	inspector->processes.count = kept;
}

static bool find_user(const struct inspector *inspector, struct held_device *device)
{
	if (process_uses_device(device->user, device->number))
		return true;
	device->user = getpid();
	if (process_uses_device(device->user, device->number))
		return true;
	vector_for_each(process, &inspector->processes) {
		device->user = (pid_t)process->pid;
		if (process_uses_device(device->user, device->number))
			return true;
	}
	return false;
}

/* Any other filesystem is made anew by each mount, so nobody meets the one that we hold. */
static void list_block_devices(struct inspector *inspector)
{
	vector_for_each(handle, &inspector->handles.open) {
		bool listed = handle->fd < 0 || !major(handle->device);

		vector_for_each(device, &inspector->devices)
			listed |= device->number == handle->device;
		if (!listed)
			*vector_push(&inspector->devices) = (struct held_device){ handle->device, -1 };
	}
}

static bool let_go(struct inspector *inspector, struct held_device *device)
{
	bool copied = copy_from_device(&inspector->held, &inspector->handles, device->number,
				       inspector->neighbour);

	if (!copied || find_user(inspector, device)) {
		notice("warning: device %u:%u was unmounted, but its pages stayed in the cache, as pagetrail held binaries there: unmount it before or after the recording",
		       major(device->number), minor(device->number));
		device->user = 0;
		return false;
	}
	vector_for_each(process, &inspector->processes)
		for (size_t i = 0; i < NR_PERF_MAP_FOLDERS; i++)
			if (handle_is_on(&inspector->handles, process->maps.folders[i], device->number))
				process->maps.folders[i] = NULL;
	handles_close_device(&inspector->handles, device->number);
	return true;
}

void inspect_devices(struct inspector *inspector, bool our_mounts_changed)
{
	size_t kept = 0;

	list_block_devices(inspector);
	vector_for_each(device, &inspector->devices) {
		bool unchanged = !device->user || (device->user == getpid() && !our_mounts_changed);

		if (unchanged || find_user(inspector, device) || !let_go(inspector, device))
			inspector->devices.items[kept++] = *device;
	}
	inspector->devices.count = kept;
}
