// SPDX-License-Identifier: GPL-2.0
#include "live/lines.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "report/json.h"
#include "report/names.h"
#include "source/module/names.h"
#include "system/string_stream.h"

static struct lines *lines_of(struct listener *listener)
{
	return container_of(listener, struct lines, listener);
}

static void begin(struct listener *listener, int target_pid)
{
	struct lines *lines = lines_of(listener);

	mounts_follow(&lines->mounts, target_pid, lines->target->pids, lines->target->nr_pids);
}

static char *name_members(const struct record_file *file)
{
	json_t *object = json_object();
	AUTO_FREE char *braced = NULL;
	struct string_stream stream;

	json_set_name(object, "path", file->path);
	json_object_set_new(object, "kind", json_string(file_kind_names[file->kind]));
	json_object_set_new(object, "dev", file->flags & FILE_HAS_DEVICE ?
			    json_sprintf("%u:%u", file->major, file->minor) : json_null());
	json_object_set_new(object, "inode", file->flags & FILE_HAS_INODE ?
			    json_sprintf("%" PRIu64, file->inode) : json_null());
	if (file->flags & FILE_DELETED)
		json_object_set_new(object, "deleted", json_true());
	json_print(string_open(&stream), object);
	braced = string_close(&stream);
	return xasprintf("%.*s", (int)strlen(braced) - 2, braced + 1);
}

static void turn_to_file(struct listener *listener, const struct pagetrail_live_file *live,
			 const char *path)
{
	const struct pagetrail_file file = {
		.kind = live->kind,
		.flags = live->flags,
		.major = live->major,
		.minor = live->minor,
		.inode = live->inode,
	};
	struct lines *lines = lines_of(listener);
	struct known_file *known = vector_at(&lines->files, live->id);
	struct record_file named;
	char *name;

	lines->file = live->id;
	if (known->members && !memcmp(&known->file, live, sizeof(*live)))
		return;
	mounts_refresh(&lines->mounts);
	name = name_file(&lines->mounts, &file, path, &named);
	free(known->members);
	*known = (struct known_file){ name_members(&named), *live };
	free(name);
}

static const char *event_name(u16 type)
{
	switch (type) {
	case PAGETRAIL_RECORD_ADD:
		return "add";
	case PAGETRAIL_RECORD_DELETE:
		return "delete";
	case PAGETRAIL_RECORD_FAULT:
		return "fault";
	default:
		return NULL;
	}
}

static void print_event(struct listener *listener, const struct pagetrail_live_event *event)
{
	struct lines *lines = lines_of(listener);
	const char *name = event_name(event->type);

	if (!name)
		return;
	lines->nr_received++;
	fprintf(lines->out,
		"{\"event\": \"%s\", \"time_ns\": %llu, \"pid\": %d, \"tid\": %d, %s, \"offset\": %llu, \"bytes\": %llu, ",
		name, event->time_ns, event->pid, event->tid, lines->files.items[lines->file].members,
		event->offset, event->bytes);
	if (event->type != PAGETRAIL_RECORD_FAULT) {
		fprintf(lines->out, "\"cause\": \"%s\"}\n",
			cause_names[event->cause < NR_CAUSES ? event->cause : CAUSE_OTHER]);
		return;
	}
	fprintf(lines->out, "\"major\": %s, ", event->flags & PAGETRAIL_EVENT_MAJOR ? "true" : "false");
	if (lines->has_fault_wait)
		fprintf(lines->out, "\"wait_ns\": %llu}\n", event->wait_ns);
	else
		fputs("\"wait_ns\": null}\n", lines->out);
}

static void print_lost(struct listener *listener, const struct pagetrail_tally *missed)
{
	struct lines *lines = lines_of(listener);

	lines->nr_missed += missed->events;
	fprintf(lines->out,
		"{\"event\": \"lost\", \"events\": %llu, \"bytes\": %llu, \"added_bytes\": %llu, \"deleted_bytes\": %llu, \"faulted_bytes\": %llu}\n",
		missed->events, missed->added_bytes + missed->deleted_bytes + missed->faulted_bytes,
		missed->added_bytes, missed->deleted_bytes, missed->faulted_bytes);
}

void lines_print_gaps(FILE *out, const struct gaps *gaps)
{
	for (const struct gap *gap = gaps->items; gap < gaps->items + gaps->count; gap++)
		fprintf(out, "{\"event\": \"unseen\", \"cause\": \"%s\", \"count\": %" PRIu64 ", \"missing\": %s}\n",
			gap->cause, gap->count, gap->events);
}

void lines_init(struct lines *lines, const struct target *target)
{
	*lines = (struct lines){
		.listener = { .begin = begin, .file = turn_to_file, .event = print_event, .lost = print_lost },
		.target = target,
	};
	mounts_init(&lines->mounts);
}

void lines_deinit(struct lines *lines)
{
	listener_close(&lines->listener);
	mounts_deinit(&lines->mounts);
	vector_for_each(file, &lines->files)
		free(file->members);
	vector_free(&lines->files);
}
