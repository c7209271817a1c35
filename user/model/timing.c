// SPDX-License-Identifier: GPL-2.0
#include "model/timing.h"

#define MANY_NEW_FILES 8

static void note_load(struct timing *timing, const struct record *record)
{
	const struct record_event *event = &record->event;
	struct file_timing *file = vector_at(&timing->files, event->file);

	if (timing->tables->model->files.items[event->file].kind != FILE_REGULAR)
		return;
	/* Read-around adds the pages before a fault's first, so a major fault counts by itself. */
	if (event->cause == CAUSE_READ && (!file->first_ns || (u32)event->index != file->next_index))
		file->nr_jumps++;
	file->first_ns = file->first_ns ?: record->time_ns + 1;
	file->next_index = event->index + event->pages;
	timing->last_load_ns = record->time_ns;
}

void timing_note(struct timing *timing, const struct record *event)
{
	struct model *model = timing->tables->model;

	/* Anyone may evict or unmap, before the target runs and after it. */
	if (record_is_delete(event->type) || event->type == RECORD_TOUCHED)
		return;
	if (event->event.tid == model->pid &&
	    (event->type == RECORD_READ_WAIT || (event->type == RECORD_FAULT && event->event.flags & EVENT_MAJOR)))
		model->main_wait_ns += event->event.value;
	if (!timing->begun)
		model->begin_ns = event->time_ns;
	timing->begun = true;
	model->finish_ns = max(model->finish_ns, event->time_ns);

	if (event->type == RECORD_ADD) {
		note_load(timing, event);
	} else if (event->type == RECORD_FAULT && event->event.flags & EVENT_MAJOR) {
		struct file_timing *file = vector_at(&timing->files, event->event.file);

		file->nr_jumps++;
		file->wait_ns += event->event.value;
		timing->nr_major_faults++;
		timing->major_wait_ns += event->event.value;
		timing->last_load_ns = event->time_ns;
	} else if (event->type == RECORD_READ_WAIT) {
		vector_at(&timing->files, event->event.file)->wait_ns += event->event.value;
		timing->nr_read_waits++;
		timing->read_wait_ns += event->event.value;
		timing->last_load_ns = event->time_ns;
	}
}

bool timing_was_starting(const struct timing *timing, u64 time_ns)
{
	size_t count = 0;

	vector_for_each(file, &timing->files)
		count += file->first_ns > time_ns + 1;
	return count >= MANY_NEW_FILES;
}

void timing_deinit(struct timing *timing)
{
	vector_free(&timing->files);
}
