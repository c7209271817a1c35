// SPDX-License-Identifier: GPL-2.0
#include "script.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"

#define TRUNCATED "[truncated]"

void script_put(struct script *script, struct record record)
{
	record.time_ns = script->time_ns;
	if (writer_put(&script->writer, &record))
		die("cannot write a recording: %s", strerror(script->writer.error));
}

void script_open(struct script *script, const char *path, u32 seen)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct record_info info = {
		.seen = seen,
		.page_size = SCRIPT_PAGE,
		.pid = SCRIPT_PID,
		.wall_ns = 1700000000 * NSEC_PER_SEC,
		.anchor_name = "",
		.machine = "x86_64",
		.kernel = "6.1.0-test",
		.command = "app --start",
		.event = seen & SEEN_CPU ? "cpu-cycles" : "",
	};

	if (fd < 0)
		die("cannot create %s", path);
	*script = (struct script){ .time_ns = NSEC_PER_SEC, .build_id = 1, .end.reason = END_TARGET_EXITED };
	writer_init(&script->writer, fd, WRITE_FAST);
	script_put(script, (struct record){ .type = RECORD_INFO, .info = info });
	script_thread(script, SCRIPT_PID, "main");
}

void script_close(struct script *script)
{
	vector_for_each(counters, &script->counters)
		script_put(script, (struct record){ .type = RECORD_COUNTERS,
						    .counters = *counters });
	script_put(script, (struct record){ .type = RECORD_TOTALS, .totals = script->totals });
	script_put(script, (struct record){ .type = RECORD_END, .end = script->end });
	if (writer_flush(&script->writer))
		die("cannot write a recording: %s", strerror(script->writer.error));
	close(script->writer.fd);
	writer_deinit(&script->writer);
	vector_free(&script->counters);
	index_free(&script->libraries);
	index_free(&script->frames);
	index_free(&script->stacks);
}

u32 script_file(struct script *script, const char *path, u64 inode)
{
	struct record_file file = {
		.id = script->counters.count,
		.kind = path[0] == '[' ? FILE_METADATA : FILE_REGULAR,
		.flags = FILE_HAS_DEVICE | FILE_HAS_INODE,
		.major = 254,
		.minor = 12,
		.inode = inode,
		.size = 64 << 20,
		.path = path,
	};

	vector_push(&script->counters)->file = file.id;
	script_put(script, (struct record){ .type = RECORD_FILE, .file = file });
	return file.id;
}

void script_thread(struct script *script, u32 tid, const char *name)
{
	struct record_thread thread = { .pid = SCRIPT_PID, .tid = tid, .name = name };

	script->tid = tid;
	script_put(script, (struct record){ .type = RECORD_THREAD, .thread = thread });
}

static u32 library_id(struct script *script, const char *path)
{
	struct record_library library = { path, { &script->build_id, 1 } };
	bool added;
	u32 id = index_add(&script->libraries, path, strlen(path), &added) + 1;

	if (added)
		script_put(script, (struct record){ .type = RECORD_LIBRARY, .library = library });
	return id;
}

static u32 frame_id(struct script *script, char *text)
{
	struct record_frame frame = { .name = text, .reason = "" };
	char *library = strchr(text, '@');
	bool added;
	u32 id = index_add(&script->frames, text, strlen(text), &added) + 1;

	if (!added)
		return id;
	if (!strncmp(text, TRUNCATED, strlen(TRUNCATED))) {
		frame.kind = FRAME_TRUNCATED;
		frame.name = TRUNCATED;
		frame.reason = text + strlen(TRUNCATED);
	} else if (text[0] == '[' && !library) {
		frame.kind = FRAME_MARKER;
	} else {
		if (library)
			*library++ = '\0';
		frame.kind = library && !strcmp(library, "[kernel]") ? FRAME_KERNEL : FRAME_USER;
		frame.library = library_id(script, library ?: "/bin/app");
		frame.address = 0x1000 + 16 * (u64)id;
	}
	script_put(script, (struct record){ .type = RECORD_FRAME, .frame = frame });
	return id;
}

u32 script_stack(struct script *script, const char *frames)
{
	AUTO_FREE char *copy = xstrdup(frames);
	u32 id = 0;

	for (char *rest = copy; rest;) {
		struct record_stack stack = { id, frame_id(script, strsep(&rest, "|")) };
		bool added;

		id = index_add(&script->stacks, &stack, sizeof(stack), &added) + 1;
		if (added)
			script_put(script, (struct record){ .type = RECORD_STACK, .stack = stack });
	}
	return id;
}

static void put_event(struct script *script, enum record_type type, struct record_event event,
		      const char *frames)
{
	script->time_ns += NSEC_PER_MSEC;
	if (script->dropping) {
		script->totals.lost_records++;
		script->totals.lost_added_pages += type == RECORD_ADD ? event.pages : 0;
		script->totals.lost_deleted_pages += type == RECORD_DELETE ? event.pages : 0;
		script->totals.lost_faults += type == RECORD_FAULT;
		return;
	}
	event.pid = SCRIPT_PID;
	event.tid = script->tid;
	event.stack = frames ? script_stack(script, frames) : 0;
	script_put(script, (struct record){ .type = type, .event = event });
}

void script_add(struct script *script, u32 file, u64 index, u32 pages, const char *frames)
{
	struct record_event event = { .file = file, .index = index, .pages = pages };

	event.cause = CAUSE_READ;
	script->counters.items[file].loaded_pages += pages;
	script->counters.items[file].cached_pages += pages;
	put_event(script, RECORD_ADD, event, frames);
}

void script_delete(struct script *script, u32 file, u64 index, u32 pages)
{
	struct record_event event = { .file = file, .index = index, .pages = pages };

	script->counters.items[file].evicted_pages += pages;
	script->counters.items[file].cached_pages -= pages;
	put_event(script, RECORD_DELETE, event, NULL);
}

void script_fault(struct script *script, u32 file, u64 index, u64 wait_ns, const char *frames)
{
	struct record_event event = { .file = file, .index = index, .pages = 1, .value = wait_ns };
	struct record_counters *counters = &script->counters.items[file];

	event.cause = CAUSE_FAULT;
	event.flags = wait_ns ? EVENT_MAJOR : 0;
	counters->major_faults += !!wait_ns;
	counters->minor_faults += !wait_ns;
	counters->fault_wait_ns += wait_ns;
	put_event(script, RECORD_FAULT, event, frames);
}

void script_sample(struct script *script, u64 period, const char *frames)
{
	put_event(script, RECORD_SAMPLE, (struct record_event){ .value = period }, frames);
}
