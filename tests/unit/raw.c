// SPDX-License-Identifier: GPL-2.0
#include "raw.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"
#include "recording/reader.h"

static struct index lasting;

const char *raw_fixture(const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", getenv("FIXTURES"), name);

	return index_intern(&lasting, path);
}

const char *raw_shell(const char *format, ...)
{
	AUTO_FREE char *command = NULL;
	AUTO_FREE char *line = NULL;
	struct buffer output = {};
	va_list arguments;
	const char *text;
	FILE *shell;

	va_start(arguments, format);
	assert_true(vasprintf(&command, format, arguments) > 0);
	va_end(arguments);
	line = xasprintf("set -e; cd \"$FIXTURES\"; %s", command);
	shell = popen(line, "r");
	assert_non_null(shell);
	assert_int_equal(read_rest(fileno(shell), &output), 0);
	if (pclose(shell))
		fail_msg("failed: %s", command);
	if (output.size && output.data[output.size - 1] == '\n')
		output.data[output.size - 1] = '\0';
	text = index_intern(&lasting, (char *)output.data);
	buffer_free(&output);
	return text;
}

void raw_open(struct raw *raw, const struct record_info *info)
{
	struct record record = { .type = RECORD_INFO };
	int fd;

	*raw = (struct raw){ .path = xstrdup(raw_fixture("raw.XXXXXX")) };
	fd = mkostemp(raw->path, O_CLOEXEC);
	assert_true(fd >= 0);
	raw->output = xasprintf("%s.finished", raw->path);
	writer_init(&raw->writer, fd, WRITE_FAST);
	if (info)
		record.info = *info;
	record.info.raw = true;
	record.info.page_size = 4096;
	raw_put(raw, record);
}

void raw_put(struct raw *raw, struct record record)
{
	assert_int_equal(writer_put(&raw->writer, &record), 0);
}

u32 raw_file(struct raw *raw, const char *path)
{
	struct stat status;
	bool added;
	u32 id = index_add(&raw->files, path, strlen(path), &added) + 1;

	if (!added)
		return id;
	assert_int_equal(stat(path, &status), 0);
	raw_put(raw, (struct record){ .type = RECORD_FILE, .file = {
		.id = id,
		.size = status.st_size,
		.mtime_ns = status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec,
		.path = path,
	} });
	return id;
}

void raw_map(struct raw *raw, const char *path, u64 start, u64 end, u64 offset)
{
	raw_put(raw, (struct record){ .type = RECORD_MAPPING, .mapping = {
		.pid = RAW_PID,
		.flags = path ? 0 : MAPPING_ANONYMOUS,
		.file = path ? raw_file(raw, path) : 0,
		.start = start,
		.end = end,
		.offset = offset,
	} });
}

void raw_stack(struct raw *raw, const struct stack_copy *stack)
{
	size_t nr_blocks = stack->memory.size / STACK_BLOCK;
	AUTO_FREE u8 *changed = xcalloc(nr_blocks / 8 + 1, 1);

	memset(changed, 0xff, nr_blocks / 8 + 1);
	raw_put(raw, (struct record){ .type = RECORD_USER_STACK, .user_stack = {
		.pid = RAW_PID,
		.tid = RAW_PID,
		.flags = stack->flags,
		.abi = stack->abi,
		.nr_blocks = nr_blocks,
		.base = stack->base,
		.registers = { (const u8 *)stack->registers, sizeof(stack->registers) },
		.changed = { changed, nr_blocks / 8 + 1 },
		.blocks = stack->memory,
	} });
	raw_put(raw, (struct record){ .type = RECORD_FAULT, .event = {
		.pid = RAW_PID,
		.tid = RAW_PID,
		.flags = EVENT_USER_STACK,
	} });
}

static void forget_output(struct raw *raw)
{
	free(raw->messages);
	index_free(&raw->texts);
	vector_free(&raw->libraries);
	vector_free(&raw->frames);
	vector_free(&raw->stacks);
	vector_free(&raw->events);
	memset(raw->counts, 0, sizeof(raw->counts));
}

static void keep_record(struct raw *raw, struct record *record)
{
	struct bytes *build_id = &record->library.build_id;

	raw->counts[record->type]++;
	if (record->type == RECORD_INFO) {
		raw->info = record->info;
	} else if (record->type == RECORD_END) {
		raw->end_reason = record->end.reason;
	} else if (record->type == RECORD_LIBRARY) {
		record->library.path = index_intern(&raw->texts, record->library.path);
		build_id->data = index_key(&raw->texts, index_add(&raw->texts, build_id->data,
								  build_id->size, NULL));
		*vector_push(&raw->libraries) = record->library;
	} else if (record->type == RECORD_FRAME) {
		assert_true(record->frame.library <= raw->libraries.count);
		record->frame.name = index_intern(&raw->texts, record->frame.name);
		record->frame.reason = index_intern(&raw->texts, record->frame.reason);
		record->frame.source = index_intern(&raw->texts, record->frame.source);
		*vector_push(&raw->frames) = record->frame;
	} else if (record->type == RECORD_STACK) {
		assert_true(record->stack.parent <= raw->stacks.count);
		assert_in_range(record->stack.frame, 1, raw->frames.count);
		*vector_push(&raw->stacks) = record->stack;
	} else if (record_is_event(record->type)) {
		assert_true(raw->info.raw || record->event.stack <= raw->stacks.count);
		*vector_push(&raw->events) = record->event.stack;
	}
}

static int finish_quietly(struct raw *raw, const struct finish_options *options)
{
	FILE *terminal = stderr;
	size_t size;
	int result;

	stderr = open_memstream(&raw->messages, &size);
	result = finish_recording(raw->path, raw->output, options);
	fclose(stderr);
	stderr = terminal;
	return result;
}

int raw_finish(struct raw *raw, const struct finish_options *options)
{
	struct reader reader;
	struct record record;

	assert_int_equal(writer_flush(&raw->writer), 0);
	forget_output(raw);
	if (finish_quietly(raw, options ?: &(struct finish_options){}))
		return -1;
	assert_int_equal(reader_open(&reader, raw->output), 0);
	while (reader_next(&reader, &record))
		keep_record(raw, &record);
	assert_true(reader.ended);
	reader_close(&reader);
	return 0;
}

void raw_advance(struct raw *raw)
{
	assert_int_equal(rename(raw->output, raw->path), 0);
}

void raw_close(struct raw *raw)
{
	forget_output(raw);
	close(raw->writer.fd);
	writer_deinit(&raw->writer);
	index_free(&raw->files);
	unlink(raw->output);
	unlink(raw->path);
	free(raw->output);
	free(raw->path);
}

const struct record_frame *raw_frame(const struct raw *raw, size_t event, size_t depth)
{
	assert_true(event < raw->events.count);
	for (u32 stack = raw->events.items[event]; stack; stack = raw->stacks.items[stack - 1].parent) {
		const struct record_frame *frame = &raw->frames.items[raw->stacks.items[stack - 1].frame - 1];

		if ((raw->with_inlined || !(frame->flags & FRAME_INLINED)) && !depth--)
			return frame;
	}
	return NULL;
}

static size_t count_frames(const struct raw *raw, size_t event)
{
	size_t count = 0;

	while (raw_frame(raw, event, count))
		count++;
	return count;
}

const struct record_frame *raw_root(const struct raw *raw, size_t event)
{
	return raw_frame(raw, event, count_frames(raw, event) - 1);
}

const char *raw_names(struct raw *raw, size_t event)
{
	AUTO_FREE char *names = xstrdup("");

	for (size_t depth = count_frames(raw, event); depth--;) {
		AUTO_FREE char *so_far = names;

		names = xasprintf("%s%s%s", so_far, raw_frame(raw, event, depth)->name,
				  depth ? ";" : "");
	}
	return index_intern(&raw->texts, names);
}
