// SPDX-License-Identifier: GPL-2.0
#include "source/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "recording/writer.h"

struct output {
	struct record_sink sink;
	struct writer writer;
	const char *path;
	const char *source;
};

struct source *source_open(const struct source_type *type, const struct source_options *options,
			   struct record_sink *sink)
{
	struct source *source = xcalloc(1, type->size);

	*source = (struct source){ .type = type, .options = options, .sink = sink };
	if (!type->open || !type->open(source))
		return source;
	source_close(source);
	return NULL;
}

void source_close(struct source *source)
{
	if (source && source->type->close)
		source->type->close(source);
	free(source);
}

static int cannot_write(const struct output *output)
{
	return fail("cannot write %s: %s: %s", output->path, strerror(output->writer.error),
		    write_error_remedy(output->writer.error));
}

static int put(struct record_sink *sink, const struct record *record)
{
	struct output *output = container_of(sink, struct output, sink);
	const struct record source = {
		.type = RECORD_CONDITION, .condition = { CONDITION_SOURCE, .text = output->source },
	};

	if (writer_put(&output->writer, record) ||
	    (record->type == RECORD_INFO && writer_put(&output->writer, &source)))
		return cannot_write(output);
	return 0;
}

static int drain_to_file(struct source *source, struct output *output)
{
	CLEANUP(new_file_close) struct new_file file = {};
	int error;

	if (new_file_open(&file, output->path, 0600))
		return -1;
	writer_init(&output->writer, file.fd, WRITE_FAST);
	error = source->type->drain(source);
	if (!error)
		error = writer_flush(&output->writer) ? cannot_write(output) : new_file_commit(&file);
	writer_deinit(&output->writer);
	return error;
}

int source_convert(const struct source_type *type, const struct source_options *options,
		   const char *path)
{
	struct output output = { .sink.put = put, .path = path, .source = type->name };
	struct source *source = source_open(type, options, &output.sink);
	int error = source ? drain_to_file(source, &output) : -1;

	if (!error && type->written)
		error = type->written(source, path);
	source_close(source);
	return error;
}
