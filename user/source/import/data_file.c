// SPDX-License-Identifier: GPL-2.0
#include "source/import/data_file.h"

#include <string.h>
#include <zstd.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/message.h"

#define MAGIC			"PERFILE2"
#define BIG_ENDIAN_MAGIC	"2ELIFREP"
#define ANCIENT_MAGIC		"PERFFILE"
#define PIPE_HEADER_SIZE	16
#define SECTION_SIZE		16

#define MAX_EVENTS		4096
#define MAX_IDS			(1U << 22)
#define MAX_RECORD_SIZE		(64U << 20)
/* Stack copies that are mostly empty shrink a thousandfold. */
#define MAX_EXPANSION		8192
#define EXPANSION_STEP		(256U << 10)

/* The records that the tools add to the kernel's. */
enum {
	TOOL_ATTR = 64,
	TOOL_TRACING_DATA = 66,
	TOOL_ROUND = 68,
	TOOL_AUXTRACE = 71,
	TOOL_FEATURE = 80,
	TOOL_COMPRESSED,
	TOOL_COMPRESSED_PADDED = 83,
	/* From here on, a header's misc is the upper half of its size. */
	SIMPLEPERF_RECORDS = 32768,
	SIMPLEPERF_KALLSYMS,
	SIMPLEPERF_PIECE = SIMPLEPERF_RECORDS + 4,
	SIMPLEPERF_LAST_PIECE,
	SIMPLEPERF_EVENT_IDS,
	SIMPLEPERF_TRACING_DATA = SIMPLEPERF_RECORDS + 9,
};

struct walk {
	struct perf_data *data;
	struct perf_visitor *visitor;
	bool learning;
	ZSTD_DCtx *decompressor;
	struct buffer expanded;	/* what is not yet a whole record */
	u64 expanded_size;
	struct buffer pieces;
};

static bool starts_with(struct bytes start, const char *magic)
{
	return start.size >= PERF_MAGIC_SIZE && !memcmp(start.data, magic, PERF_MAGIC_SIZE);
}

bool perf_data_has_magic(struct bytes start)
{
	return starts_with(start, MAGIC) || starts_with(start, BIG_ENDIAN_MAGIC) ||
	       starts_with(start, ANCIENT_MAGIC);
}

int perf_data_damaged(const struct perf_data *data, const char *part)
{
	return fail("%s is a perf capture with damage in its %s: copy it again, as binary, or record it again",
		    data->path, part);
}

static int cut_short(const struct perf_data *data)
{
	return fail("%s is a perf capture that is cut short, or whose recorder was killed: copy or record it again",
		    data->path);
}

static struct bytes rest_of(struct cursor *in)
{
	size_t size = cursor_left(in);

	return (struct bytes){ cursor_take(in, size), size };
}

/* Reads an offset and a size, and fails @in if they lead out of the file. */
static struct bytes take_section(const struct perf_data *data, struct cursor *in)
{
	u64 offset = cursor_uint(in, 8), size = cursor_uint(in, 8);

	if (offset > data->contents.size || size > data->contents.size - offset)
		in->failed = true;
	return in->failed ? (struct bytes){} : (struct bytes){ data->contents.data + offset, size };
}

static bool add_id(struct perf_data *data, u64 id, u64 event)
{
	u32 number = index_add(&data->ids, &id, sizeof(id), NULL);

	*vector_at(&data->event_of_id, number) = event;
	return event < data->events.count && number < MAX_IDS;
}

static bool add_event(struct perf_data *data, struct bytes attr, struct bytes ids)
{
	struct cursor in = cursor_over(ids.data, ids.size);
	struct perf_data_event *event = vector_push(&data->events);

	if (attr.size < PERF_ATTR_SIZE_VER0 || data->events.count > MAX_EVENTS)
		return false;
	memcpy(&event->attr, attr.data, min(attr.size, sizeof(event->attr)));
	while (cursor_left(&in))
		if (!add_id(data, cursor_uint(&in, 8), data->events.count - 1))
			return false;
	return !in.failed;
}

static bool read_events(struct perf_data *data, struct bytes table, u64 size_each)
{
	struct cursor in = cursor_over(table.data, table.size);
	u64 ids_size = 0;

	while (cursor_left(&in)) {
		struct bytes attr = { cursor_take(&in, size_each - SECTION_SIZE), size_each - SECTION_SIZE };
		struct bytes ids = take_section(data, &in);

		ids_size += ids.size;
		if (in.failed || ids_size > data->contents.size || !add_event(data, attr, ids))
			return false;
	}
	return data->events.count;
}

/* Their sections follow the records, one for each bit. */
static bool read_features(struct perf_data *data, const u8 *bits)
{
	struct cursor in = cursor_over(data->contents.data, data->contents.size);

	cursor_seek(&in, data->records.data + data->records.size - data->contents.data);
	for (int feature = 0; feature < NR_PERF_FEATURES; feature++) {
		if (!(bits[feature / 8] >> feature % 8 & 1))
			continue;
		data->features[feature] = take_section(data, &in);
		data->is_simpleperf |= feature >= PERF_FEATURE_FILES;
	}
	return !in.failed;
}

int perf_data_open(struct perf_data *data, const char *path, struct bytes contents)
{
	struct cursor in = cursor_over(contents.data, contents.size);
	struct bytes events;
	const u8 *bits;
	u64 event_size;

	*data = (struct perf_data){ .path = path, .contents = contents };
	if (!starts_with(contents, MAGIC))
		return fail("%s is not a little-endian perf capture of Linux 3.4 or later: read it with 'perf report'",
			    path);
	cursor_seek(&in, PERF_MAGIC_SIZE);
	if (cursor_uint(&in, 8) == PIPE_HEADER_SIZE) {
		data->records = rest_of(&in);
		return 0;
	}
	event_size = cursor_uint(&in, 8);
	events = take_section(data, &in);
	data->records = take_section(data, &in);
	cursor_take(&in, SECTION_SIZE);	/* the event types, long unused */
	bits = cursor_take(&in, NR_PERF_FEATURES / 8);
	if (!bits || !read_features(data, bits))
		return cut_short(data);
	if (data->features[PERF_FEATURE_DIRECTORY].size)
		return fail("%s is one part of a capture in several files: record it without --threads",
			    path);
	if (!data->records.size)
		return cut_short(data);
	return read_events(data, events, event_size) ? 0 : perf_data_damaged(data, "list of events");
}

void perf_data_close(struct perf_data *data)
{
	vector_free(&data->events);
	index_free(&data->ids);
	vector_free(&data->event_of_id);
	index_free(&data->copies);
}

static struct bytes keep(struct perf_data *data, struct cursor *in, u64 size)
{
	const u8 *bytes = cursor_take(in, size);

	if (!bytes || !size)
		return (struct bytes){};
	return (struct bytes){ index_key(&data->copies, index_add(&data->copies, bytes, size, NULL)), size };
}

static bool learn_event(struct perf_data *data, struct cursor *in)
{
	struct cursor ahead = *in;
	struct bytes attr;

	cursor_take(&ahead, offsetof(struct perf_event_attr, size));
	attr.size = cursor_uint(&ahead, 4);
	attr.data = cursor_take(in, attr.size);
	return attr.data && add_event(data, attr, rest_of(in));
}

static bool learn_ids(struct perf_data *data, struct cursor *in)
{
	for (u64 count = cursor_uint(in, 8); count && !in->failed; count--) {
		u64 event = cursor_uint(in, 8);

		if (!add_id(data, cursor_uint(in, 8), event))
			return false;
	}
	return true;
}

static bool learn(struct perf_data *data, u32 type, struct cursor *in)
{
	u64 number;

	switch (type) {
	case TOOL_ATTR:
		return learn_event(data, in);
	case SIMPLEPERF_EVENT_IDS:
		return learn_ids(data, in);
	case TOOL_FEATURE:
		number = cursor_uint(in, 8);
		if (number < NR_PERF_FEATURES && cursor_left(in))
			data->features[number] = keep(data, in, cursor_left(in));
		break;
	case TOOL_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
		/* perf's has some padding before it, and the reader looks for its start. */
		cursor_take(in, 4);
		data->features[PERF_FEATURE_TRACING_DATA] = keep(data, in, cursor_left(in));
		break;
	case SIMPLEPERF_KALLSYMS:
		data->kallsyms = keep(data, in, cursor_uint(in, 4));
		break;
	}
	return true;
}

/* Returns the size of the record that starts there, with all that belongs to it; 0 if unknown. */
static u64 measure(struct bytes start, u32 *type)
{
	struct cursor in = cursor_over(start.data, start.size);
	u64 upper, size;

	*type = cursor_uint(&in, 4);
	upper = cursor_uint(&in, 2);
	size = cursor_uint(&in, 2);
	if (*type > SIMPLEPERF_RECORDS)
		size |= upper << 16;
	else if (*type == TOOL_AUXTRACE)
		size += min(cursor_uint(&in, 8), UINT32_MAX);
	/* perf puts it after the record, and simpleperf within. */
	else if (*type == TOOL_TRACING_DATA && size <= PERF_HEADER_SIZE + 8)
		size += cursor_uint(&in, 4);
	return in.failed ? 0 : max(size, 1);
}

static int visit_kernel_record(struct walk *walk, struct bytes bytes)
{
	struct perf_data *data = walk->data;
	struct perf_record record;
	u32 event = 0;

	if (!data->events.count)
		return perf_data_damaged(data, "list of events");
	if (data->events.count > 1) {
		u64 id = perf_decode_id(&data->events.items[0].attr, bytes);
		u32 number = index_find(&data->ids, &id, sizeof(id));

		/* The records that the tool made up have no id, and are laid out as the first's. */
		event = number == NO_ID ? 0 : data->event_of_id.items[number];
	}
	if (!perf_decode(&data->events.items[event].attr, bytes, &record))
		return perf_data_damaged(data, "records");
	data->events.items[event].nr_samples += walk->learning && record.type == PERF_RECORD_SAMPLE;
	return walk->visitor->record(walk->visitor, &record, event);
}

static int visit_plain(struct walk *walk, u32 type, struct bytes record)
{
	struct cursor in = cursor_over(record.data, record.size);

	if (!cursor_take(&in, PERF_HEADER_SIZE) || !type)
		return perf_data_damaged(walk->data, "records");
	if (type < TOOL_ATTR)
		return visit_kernel_record(walk, record);
	if (type == TOOL_ROUND && walk->visitor->round)
		return walk->visitor->round(walk->visitor);
	if (walk->learning && (!learn(walk->data, type, &in) || in.failed))
		return perf_data_damaged(walk->data, "records");
	return 0;
}

/* simpleperf cuts a record of over 64 KiB into pieces, for the sake of perf. */
static int visit(struct walk *walk, u32 type, struct bytes record)
{
	struct buffer *pieces = &walk->pieces;
	u64 size;

	if (type == SIMPLEPERF_PIECE && record.size > PERF_HEADER_SIZE) {
		buffer_append(pieces, record.data + PERF_HEADER_SIZE, record.size - PERF_HEADER_SIZE);
		return pieces->size > MAX_RECORD_SIZE ? perf_data_damaged(walk->data, "records") : 0;
	}
	if (type != SIMPLEPERF_LAST_PIECE)
		return visit_plain(walk, type, record);
	record = (struct bytes){ pieces->data, pieces->size };
	pieces->size = 0;
	size = measure(record, &type);
	return size == record.size ? visit_plain(walk, type, record) :
				     perf_data_damaged(walk->data, "records");
}

/* Returns false once no whole record is left. */
static bool next_record(struct bytes *rest, u32 *type, struct bytes *record)
{
	u64 size = measure(*rest, type);

	if (!size || size > rest->size)
		return false;
	*record = (struct bytes){ rest->data, size };
	*rest = (struct bytes){ rest->data + size, rest->size - size };
	return true;
}

static int visit_expanded(struct walk *walk)
{
	struct bytes rest = { walk->expanded.data, walk->expanded.size }, record;
	u32 type;

	while (next_record(&rest, &type, &record))
		if (visit(walk, type, record))
			return -1;
	if (rest.size != walk->expanded.size)
		memmove(walk->expanded.data, rest.data, rest.size);
	walk->expanded.size = rest.size;
	return 0;
}

/* All of a file's compressed records are one stream, which ends no record on purpose. */
static int expand(struct walk *walk, u32 type, struct bytes record)
{
	struct cursor body = cursor_over(record.data, record.size);
	ZSTD_outBuffer out = { .size = EXPANSION_STEP };
	ZSTD_inBuffer in = {};

	cursor_take(&body, PERF_HEADER_SIZE);
	in.size = type == TOOL_COMPRESSED ? cursor_left(&body) : cursor_uint(&body, 8);
	in.src = cursor_take(&body, in.size);
	walk->decompressor = walk->decompressor ?: ZSTD_createDCtx();
	if (!walk->decompressor)
		die("out of memory: free some, then try again");
	do {
		out.dst = buffer_reserve(&walk->expanded, out.size);
		out.pos = 0;
		if (!in.src || ZSTD_isError(ZSTD_decompressStream(walk->decompressor, &out, &in)))
			return perf_data_damaged(walk->data, "compressed records");
		walk->expanded.size += out.pos;
		walk->expanded_size += out.pos;
		if (walk->expanded.size > MAX_RECORD_SIZE ||
		    walk->expanded_size / MAX_EXPANSION > walk->data->contents.size)
			return fail("%s expands further than any capture should: record it without -z",
				    walk->data->path);
		if (visit_expanded(walk))
			return -1;
	} while (in.pos < in.size || out.pos == out.size);
	return 0;
}

static int visit_all(struct walk *walk, struct bytes rest)
{
	struct bytes record;
	u32 type;

	while (next_record(&rest, &type, &record))
		if (type == TOOL_COMPRESSED || type == TOOL_COMPRESSED_PADDED ?
		    expand(walk, type, record) : visit(walk, type, record))
			return -1;
	if (!rest.size && !walk->expanded.size)
		return 0;
	/* Only a pipe's records run to the end of the file. */
	return rest.data + rest.size == walk->data->contents.data + walk->data->contents.size ?
	       cut_short(walk->data) : perf_data_damaged(walk->data, "records");
}

static int walk_records(struct perf_data *data, struct perf_visitor *visitor, bool learning)
{
	struct walk walk = { .data = data, .visitor = visitor, .learning = learning };
	struct bytes first = data->features[PERF_FEATURE_FIRST_RECORDS];
	int error = (first.size && visit_all(&walk, first)) || visit_all(&walk, data->records);

	ZSTD_freeDCtx(walk.decompressor);
	buffer_free(&walk.expanded);
	buffer_free(&walk.pieces);
	return -error;
}

int perf_data_scan(struct perf_data *data, struct perf_visitor *visitor)
{
	return walk_records(data, visitor, true);
}

int perf_data_replay(struct perf_data *data, struct perf_visitor *visitor)
{
	return walk_records(data, visitor, false);
}
