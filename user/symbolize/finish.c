// SPDX-License-Identifier: GPL-2.0
#include "symbolize/finish.h"

#include <string.h>

#include "base/file.h"
#include "base/message.h"
#include "symbolize/archives.h"
#include "symbolize/candidates.h"
#include "symbolize/kernel_stacks.h"
#include "symbolize/late_mappings.h"
#include "symbolize/rename.h"
#include "symbolize/sections.h"
#include "symbolize/user_stacks.h"

#define RECORDS_PER_STATUS 16384

struct finisher {
	const struct finish_options *options;
	struct reader reader;
	u64 read_ns;		/* the latest record's time, as the input has it */
	struct writer writer;
	struct catalog catalog;
	struct candidates candidates;
	struct late_mappings late;
	struct archives archives;
	struct sections sections;
	struct kernel_map kernel_map;
	struct tree tree;
	struct user_stacks user;
	struct kernel_stacks kernel;
	struct renamer renamer;
};

static void apply_mapping(struct finisher *finisher, const struct record_mapping *mapping)
{
	const mapping_list *late = late_mappings_from(&finisher->late, mapping->pid, finisher->read_ns);

	user_stacks_map(&finisher->user, mapping);
	for (size_t i = 0; late && i < late->count; i++)
		user_stacks_map(&finisher->user, &late->items[i]);
}

/* Returns whether the record, as it leaves it, belongs in the output. */
static bool unwind_record(struct finisher *finisher, struct record *record)
{
	struct record_event *event = &record->event;

	finisher->tree.time_ns = record->time_ns;
	sections_note(&finisher->sections, record);
	switch (record->type) {
	case RECORD_END:
		sections_write(&finisher->sections, record->time_ns);
		return true;
	case RECORD_MAPPING:
		apply_mapping(finisher, &record->mapping);
		return false;
	case RECORD_USER_STACK:
		if (candidates_has_process(&finisher->candidates, record->user_stack.pid))
			user_stacks_add(&finisher->user, &record->user_stack);
		else
			user_stacks_skip(&finisher->user, &record->user_stack);
		return false;
	case RECORD_CALL_CHAIN:
		user_stacks_add_chain(&finisher->user, &record->call_chain);
		return false;
	case RECORD_KERNEL_STACK:
		kernel_stacks_add(&finisher->kernel, &record->kernel_stack);
		return false;
	case RECORD_KERNEL_SYMBOL:
		kernel_stacks_name(&finisher->kernel, &record->kernel_symbol);
		return false;
	case RECORD_FILE:
		return record->file.id < RECORD_MAX_FILES &&
		       candidates_has_file(&finisher->candidates, record->file.id);
	case RECORD_HEAP:
		if (record->heap.change == HEAP_ALLOCATED || record->heap.change == HEAP_FAILED)
			record->heap.stack = user_stacks_for_heap(&finisher->user);
		return true;
	case RECORD_ART:
	case RECORD_BINARY:
	case RECORD_SYMBOL:
	case RECORD_LIBRARY:
	case RECORD_FRAME:
	case RECORD_STACK:
		return false;
	case RECORD_DELETE:
	case RECORD_INITIAL_DELETE:
	case RECORD_TOUCHED:
		event->stack = 0;
		return true;
	default:
		if (record->type == RECORD_EXIT)
			user_stacks_exit(&finisher->user, event->pid);
		if (record_is_event(record->type))
			event->stack = kernel_stacks_append(&finisher->kernel,
							    user_stacks_for_event(&finisher->user,
										  event),
							    event->stack);
		return true;
	}
}

static void convert_record(struct finisher *finisher, struct record *record)
{
	if (finisher->reader.raw && record_is_file_event(record->type))
		archives_cover(&finisher->archives, record);
	if (!finisher->reader.raw) {
		renamer_apply(&finisher->renamer, record);
	} else if (finisher->options->no_unwind) {
		if (record->type == RECORD_MAPPING)
			catalog_describe(&finisher->catalog, record, &finisher->writer);
	} else if (!unwind_record(finisher, record)) {
		return;
	}
	writer_put(&finisher->writer, record);
}

static int convert_info(struct finisher *finisher)
{
	const struct finish_options *options = finisher->options;
	struct record record;
	struct record_info *info = &record.info;

	if (!reader_next(&finisher->reader, &record) || record.type != RECORD_INFO)
		return fail("%s changed while it was read: try again", finisher->reader.path);
	if (options->vmlinux && kernel_map_load(&finisher->kernel_map, options->vmlinux,
						info->anchor_name, info->anchor_address))
		return -1;
	candidates_apply(&finisher->candidates, &record);
	finisher->archives.page_size = info->page_size;
	finisher->sections.page_size = info->page_size;
	finisher->user.pointer_auth_mask = info->pointer_auth_mask;
	info->raw = info->raw && options->no_unwind;
	if (options->vmlinux && !info->raw)
		info->seen |= SEEN_KERNEL_NAMES;
	writer_put(&finisher->writer, &record);
	return 0;
}

/* What comes late in a raw recording bears on all of it. */
static int look_ahead(struct finisher *finisher)
{
	struct record record;

	if (catalog_init(&finisher->catalog, finisher->options->sysroot, finisher->options->held))
		return -1;
	while (reader_next(&finisher->reader, &record)) {
		catalog_note(&finisher->catalog, &record);
		candidates_note(&finisher->candidates, &record);
		late_mappings_note(&finisher->late, &record);
	}
	reader_rewind(&finisher->reader);
	if (catalog_lacks_files(&finisher->catalog)) {
		while (reader_next(&finisher->reader, &record))
			catalog_note_again(&finisher->catalog, &record);
		reader_rewind(&finisher->reader);
	}
	candidates_select(&finisher->candidates, &finisher->reader);
	return 0;
}

static int convert(struct finisher *finisher, const char *output)
{
	struct reader *reader = &finisher->reader;
	struct writer *writer = &finisher->writer;
	struct record record;
	struct stat status;

	if ((reader->raw && look_ahead(finisher)) || convert_info(finisher))
		return -1;
	for (u64 count = 1; !writer->error && reader_next(reader, &record); count++) {
		finisher->read_ns = record.time_ns;
		if (record.type != RECORD_INFO && candidates_apply(&finisher->candidates, &record))
			convert_record(finisher, &record);
		if (!(count % RECORDS_PER_STATUS) && !fstat(reader->fd, &status) && status.st_size)
			status_show("finishing: %d%%", (int)(reader->offset * 100 / status.st_size));
	}
	status_clear();
	user_stacks_advise(&finisher->user);
	archives_advise(&finisher->archives);
	if (!reader->ended)
		convert_record(finisher, &(struct record){
			.type = RECORD_END,
			.time_ns = reader->latest_ns,
			.end.reason = END_CUT,
		});
	if (writer_flush(writer))
		return fail("cannot write %s: %s: %s", output, strerror(writer->error),
			    write_error_remedy(writer->error));
	return 0;
}

int finish_recording(const char *input, const char *output, const struct finish_options *options)
{
	struct finisher finisher = {
		.options = options,
		.tree.writer = &finisher.writer,
		.user = { .tree = &finisher.tree, .catalog = &finisher.catalog },
		.kernel = { .tree = &finisher.tree, .map = &finisher.kernel_map },
		.archives = { .catalog = &finisher.catalog, .writer = &finisher.writer },
		.sections = { .catalog = &finisher.catalog, .writer = &finisher.writer },
		.renamer.map = &finisher.kernel_map,
	};
	struct new_file file;
	int result;

	if (reader_open(&finisher.reader, input))
		return -1;
	result = new_file_open(&file, output, 0600);
	if (!result) {
		/* FAT has no modes to set. */
		if (options->readable)
			fchmod(file.fd, 0644);
		writer_init(&finisher.writer, file.fd, WRITE_SMALL);
		result = convert(&finisher, output) ?: new_file_commit(&file);
		writer_deinit(&finisher.writer);
	}
	new_file_close(&file);
	if (options->refused)
		*options->refused = finisher.user.nr_refused;
	renamer_deinit(&finisher.renamer);
	kernel_stacks_deinit(&finisher.kernel);
	user_stacks_deinit(&finisher.user);
	tree_deinit(&finisher.tree);
	kernel_map_free(&finisher.kernel_map);
	archives_deinit(&finisher.archives);
	sections_deinit(&finisher.sections);
	late_mappings_deinit(&finisher.late);
	candidates_deinit(&finisher.candidates);
	catalog_deinit(&finisher.catalog);
	reader_close(&finisher.reader);
	return result;
}
