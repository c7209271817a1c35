// SPDX-License-Identifier: GPL-2.0
/* The gzipped protocol buffer that pprof's profile.proto defines. */
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/message.h"
#include "report/conditions.h"
#include "report/formats.h"
#include "report/names.h"
#include "report/warnings.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

/* Field numbers, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
};

enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID = 6, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

/* Tells deflateInit2() to write gzip's header. */
#define GZIP_WINDOW	(MAX_WBITS + 16)
#define GZIP_MEMORY	8
#define GZIP_BLOCK	16384
/* zlib would name the system that it runs on, and the bytes would differ. */
#define GZIP_UNIX	3

struct profile {
	const struct model *model;
	FILE *out;
	z_stream gzip;
	struct buffer pending;		/* of the profile, not yet compressed */
	struct buffer message;		/* a member of the profile */
	struct buffer part;		/* a member of that */
	struct index strings;
};

static void put_number(struct buffer *to, u32 field, u64 value)
{
	buffer_uleb128(to, field << 3 | WIRE_VARINT);
	buffer_uleb128(to, value);
}

static void put_bytes(struct buffer *to, u32 field, const void *data, size_t size)
{
	buffer_uleb128(to, field << 3 | WIRE_BYTES);
	buffer_uleb128(to, size);
	if (size)
		buffer_append(to, data, size);
}

/* Empties @message for its next use. */
static void put_message(struct buffer *to, u32 field, struct buffer *message)
{
	put_bytes(to, field, message->data, message->size);
	message->size = 0;
}

static void put_text(struct profile *profile, struct buffer *to, u32 field, const char *text)
{
	put_number(to, field, index_add(&profile->strings, text, strlen(text) + 1, NULL));
}

static void compress_pending(struct profile *profile, int flush)
{
	z_stream *gzip = &profile->gzip;
	u8 block[GZIP_BLOCK];

	gzip->next_in = profile->pending.data;
	gzip->avail_in = profile->pending.size;
	do {
		gzip->next_out = block;
		gzip->avail_out = sizeof(block);
		deflate(gzip, flush);
		fwrite(block, 1, sizeof(block) - gzip->avail_out, profile->out);
	} while (!gzip->avail_out);
	profile->pending.size = 0;
}

static void end_message(struct profile *profile, u32 field)
{
	put_message(&profile->pending, field, &profile->message);
	if (profile->pending.size >= GZIP_BLOCK)
		compress_pending(profile, Z_NO_FLUSH);
}

static void put_comment(struct profile *profile, const char *label, char *text)
{
	AUTO_FREE char *comment = text ? xasprintf("%s%s", label, text) : NULL;

	if (comment)
		put_text(profile, &profile->pending, PROFILE_COMMENT, comment);
	free(text);
}

static void put_header(struct profile *profile, const struct selection *selection)
{
	static const char *const units[] = {
		[UNIT_BYTES] = "bytes", [UNIT_COUNT] = "count", [UNIT_NANOSECONDS] = "nanoseconds",
	};
	const struct model *model = profile->model;
	struct warnings warnings = warnings_collect(model);

	for (const struct metric *metric = metrics; metric->name; metric++) {
		if (!metric_available(model, metric))
			continue;
		put_text(profile, &profile->message, TYPE_NAME, metric->name);
		put_text(profile, &profile->message, TYPE_UNIT, units[metric->unit]);
		end_message(profile, PROFILE_SAMPLE_TYPE);
		put_comment(profile, "", warning_of_bounds(selection, metric));
	}
	put_text(profile, &profile->pending, PROFILE_DEFAULT_TYPE, selection->metric->name);
	put_number(&profile->pending, PROFILE_TIME, model->wall_ns);
	put_number(&profile->pending, PROFILE_DURATION, model->duration_ns);
	vector_for_each(line, &warnings.lines)
		put_text(profile, &profile->pending, PROFILE_COMMENT, *line);
	warnings_free(&warnings);
	put_comment(profile, "options: ", conditions_join(model, false));
	put_comment(profile, "system: ", conditions_join(model, true));
}

static void put_label(struct profile *profile, const char *key, const char *text)
{
	put_text(profile, &profile->part, LABEL_KEY, key);
	put_text(profile, &profile->part, LABEL_TEXT, text);
	put_message(&profile->message, SAMPLE_LABEL, &profile->part);
}

/* Ids in a profile start at 1.  A function has one location, of the same id. */
static void put_sample(struct profile *profile, const struct model_cell *cell)
{
	const struct model *model = profile->model;

	for (u32 node = cell->stack; node != NO_ID; node = model->stacks.items[node].parent)
		buffer_uleb128(&profile->part, model->stacks.items[node].function + 1);
	put_message(&profile->message, SAMPLE_LOCATION, &profile->part);
	for (const struct metric *metric = metrics; metric->name; metric++)
		if (metric_available(model, metric))
			buffer_uleb128(&profile->part, cell_weight(cell, metric));
	put_message(&profile->message, SAMPLE_VALUE, &profile->part);
	if (cell->file != NO_ID)
		put_label(profile, "file", model->files.items[cell->file].path);
	if (cell->entry)
		put_label(profile, "entry", model->files.items[cell->entry].entry_name);
	put_label(profile, "thread", model->threads.items[cell->thread].name);
	end_message(profile, PROFILE_SAMPLE);
}

static void put_library(struct profile *profile, u32 id, const struct model_library *library)
{
	put_number(&profile->message, MAPPING_ID, id + 1);
	put_text(profile, &profile->message, MAPPING_FILE, library->path);
	put_text(profile, &profile->message, MAPPING_BUILD_ID, library->build_id);
	/* Keeps pprof from looking for the binary. */
	put_number(&profile->message, MAPPING_HAS_FUNCTIONS, true);
	end_message(profile, PROFILE_MAPPING);
}

static void put_function(struct profile *profile, u32 id)
{
	const struct model_function *function = &profile->model->functions.items[id];

	put_number(&profile->message, FUNCTION_ID, id + 1);
	put_text(profile, &profile->message, FUNCTION_NAME, function->name);
	put_text(profile, &profile->message, FUNCTION_FILE,
		 function_library(profile->model, function));
	end_message(profile, PROFILE_FUNCTION);

	put_number(&profile->message, LOCATION_ID, id + 1);
	if (function->library != NO_ID) {
		put_number(&profile->message, LOCATION_MAPPING, function->library + 1);
		put_number(&profile->message, LOCATION_ADDRESS, function->address);
	}
	put_number(&profile->part, LINE_FUNCTION, id + 1);
	put_message(&profile->message, LOCATION_LINE, &profile->part);
	end_message(profile, PROFILE_LOCATION);
}

/* They must be UTF-8, and pprof prints them on a terminal as they are. */
static void put_strings(struct profile *profile)
{
	for (u32 i = 0; i < profile->strings.keys.count; i++) {
		AUTO_FREE char *text = text_printable(index_key(&profile->strings, i));

		buffer_append(&profile->message, text, strlen(text));
		end_message(profile, PROFILE_STRING);
	}
}

int pprof_write(FILE *out, const struct selection *selection)
{
	const struct model *model = selection->model;
	struct profile profile = { .model = model, .out = out };
	struct model_library title = { "pagetrail", "" };
	gz_header header = { .os = GZIP_UNIX };

	if (deflateInit2(&profile.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
			 GZIP_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");
	deflateSetHeader(&profile.gzip, &header);
	/* The format wants the empty string first. */
	index_intern(&profile.strings, "");
	put_header(&profile, selection);
	vector_for_each(cell, &selection->cells)
		put_sample(&profile, *cell);
	/* pprof's title is the first mapping, which would be any library. */
	put_library(&profile, model->libraries.count, &title);
	for (u32 id = 0; id < model->libraries.count; id++)
		put_library(&profile, id, &model->libraries.items[id]);
	for (u32 id = 0; id < model->functions.count; id++)
		put_function(&profile, id);
	put_strings(&profile);
	compress_pending(&profile, Z_FINISH);

	deflateEnd(&profile.gzip);
	buffer_free(&profile.pending);
	buffer_free(&profile.message);
	buffer_free(&profile.part);
	index_free(&profile.strings);
	return 0;
}
