// SPDX-License-Identifier: GPL-2.0
#include "source/import/data_file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <zstd.h>

#include "base/message.h"

#define MAGIC			"PERFILE2"
#define BIG_ENDIAN_MAGIC	"2ELIFREP"
#define ANCIENT_MAGIC		"PERFFILE"
#define PIPE_HEADER_SIZE	16
#define FILE_HEADER_SIZE	104
#define SECTION_SIZE		16
#define MIN_ATTR_SIZE		64
/* "perf record -o - 2>&1" leaves these lines among the records. */
#define STATUS_LINE		"[ perf record: "

#define MAX_EVENTS		4096
#define MAX_IDS			(1U << 22)
#define MAX_RECORD_SIZE		(64U << 20)
/* Stack copies that are mostly empty compress to a thousandth. */
#define MAX_EXPANSION		8192
#define READ_SIZE		(256U << 10)

/* The records that the tools add to the kernel's. */
enum {
	TOOL_ATTR = 64,
	TOOL_TRACING_DATA = 66,
	TOOL_BUILD_ID,
	TOOL_ROUND,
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
	LAST_TYPE = UINT16_MAX,
};

static const enum perf_feature used_features[] = {
	PERF_FEATURE_TRACING_DATA, PERF_FEATURE_BUILD_IDS, PERF_FEATURE_RELEASE, PERF_FEATURE_MACHINE,
	PERF_FEATURE_COMMAND, PERF_FEATURE_EVENTS, PERF_FEATURE_DIRECTORY, PERF_FEATURE_CLOCK,
	PERF_FEATURE_FILES, PERF_FEATURE_META, PERF_FEATURE_FILE_MESSAGES, PERF_FEATURE_FIRST_RECORDS,
};

struct section {
	u64 start;
	u64 size;
};

/* Records that arrive in parts of any size. */
struct stream {
	struct buffer pending;	/* not yet a whole record */
	u64 to_skip;		/* of the processor trace that follows a record */
};

struct walk {
	struct perf_data *data;
	struct perf_visitor *visitor;
	bool learning;
	ZSTD_DCtx *decompressor;
	struct stream stored;
	struct stream expanded;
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

static int read_more(const struct perf_data *data, size_t size, struct buffer *out)
{
	size_t got = fread(buffer_reserve(out, size), 1, size, data->file);

	out->size += got;
	if (ferror(data->file))
		return fail("cannot read %s: %s: copy it again", data->path, strerror(errno));
	return got == size ? 0 : cut_short(data);
}

static bool is_within(const struct perf_data *data, struct section section)
{
	return section.start <= data->size && section.size <= data->size - section.start;
}

static int read_section(const struct perf_data *data, struct section section, struct buffer *out)
{
	out->size = 0;
	if (!is_within(data, section) || section.size > SIZE_MAX / 2 ||
	    fseeko(data->file, (off_t)section.start, SEEK_SET))
		return cut_short(data);
	return read_more(data, section.size, out);
}

static struct section take_section(struct cursor *in)
{
	u64 start = cursor_uint(in, 8);

	return (struct section){ start, cursor_uint(in, 8) };
}

static bool add_id(struct perf_data *data, u64 id, u64 event)
{
	u32 number = index_add(&data->ids, &id, sizeof(id), NULL);

	*vector_at(&data->event_of_id, number) = event;
	return event < data->events.count && number < MAX_IDS;
}

u32 perf_data_event(const struct perf_data *data, u64 id)
{
	u32 number = index_find(&data->ids, &id, sizeof(id));

	return number == NO_ID ? NO_ID : data->event_of_id.items[number];
}

static bool add_event(struct perf_data *data, struct bytes attr, struct bytes ids)
{
	struct cursor in = cursor_over(ids.data, ids.size);

	if (attr.size < MIN_ATTR_SIZE || data->events.count >= MAX_EVENTS)
		return false;
	*vector_push(&data->events) = perf_decode_attr(attr);
	while (cursor_left(&in))
		if (!add_id(data, cursor_uint(&in, 8), data->events.count - 1))
			return false;
	return !in.failed;
}

static int read_events(struct perf_data *data, struct section section, u64 size_each)
{
	CLEANUP(buffer_free) struct buffer table = {};
	CLEANUP(buffer_free) struct buffer ids = {};
	struct cursor in;
	u64 ids_size = 0;

	if (read_section(data, section, &table))
		return -1;
	for (in = cursor_over(table.data, table.size); cursor_left(&in);) {
		struct bytes attr = { cursor_take(&in, size_each - SECTION_SIZE), size_each - SECTION_SIZE };

		if (read_section(data, take_section(&in), &ids))
			return -1;
		ids_size += ids.size;
		if (in.failed || ids_size > data->size ||
		    !add_event(data, attr, (struct bytes){ ids.data, ids.size }))
			return perf_data_damaged(data, "list of events");
	}
	return 0;
}

static bool is_used(u64 feature)
{
	for (size_t i = 0; i < ARRAY_SIZE(used_features); i++)
		if (used_features[i] == feature)
			return true;
	return false;
}

/* The records are followed by a section for each bit. */
static int read_features(struct perf_data *data, const u8 *bits)
{
	struct section next = { data->records_start + data->records_size, SECTION_SIZE };
	CLEANUP(buffer_free) struct buffer place = {};

	for (int feature = 0; feature < NR_PERF_FEATURES; feature++) {
		struct section section;
		struct cursor in;

		if (!(bits[feature / 8] >> feature % 8 & 1))
			continue;
		if (read_section(data, next, &place))
			return -1;
		next.start += SECTION_SIZE;
		in = cursor_over(place.data, place.size);
		section = take_section(&in);
		if (!is_within(data, section))
			return cut_short(data);
		if (is_used(feature) && read_section(data, section, &data->features[feature]))
			return -1;
		data->is_simpleperf |= feature >= PERF_FEATURE_FILES;
	}
	return 0;
}

static int read_header(struct perf_data *data, struct cursor *in)
{
	u64 event_size = cursor_uint(in, 8);
	struct section events = take_section(in), records = take_section(in);
	const u8 *bits;

	cursor_take(in, SECTION_SIZE);	/* the event types, long unused */
	bits = cursor_take(in, NR_PERF_FEATURES / 8);
	if (!bits || !is_within(data, records))
		return cut_short(data);
	data->records_start = records.start;
	data->records_size = records.size;
	if (read_features(data, bits))
		return -1;
	if (data->features[PERF_FEATURE_DIRECTORY].size)
		return fail("%s is one part of a capture in several files: record it without --threads",
			    data->path);
	return records.size ? read_events(data, events, event_size) : cut_short(data);
}

int perf_data_open(struct perf_data *data, const char *path, FILE *file)
{
	CLEANUP(buffer_free) struct buffer header = {};
	struct cursor in;

	*data = (struct perf_data){ .path = path, .file = file };
	data->size = fseeko(file, 0, SEEK_END) ? 0 : ftello(file);
	if (read_section(data, (struct section){ 0, min(data->size, FILE_HEADER_SIZE) }, &header))
		return -1;
	if (!starts_with((struct bytes){ header.data, header.size }, MAGIC))
		return fail("%s is not a little-endian perf capture of Linux 3.4 or later: read it with 'perf report'",
			    path);
	in = cursor_over(header.data, header.size);
	cursor_seek(&in, PERF_MAGIC_SIZE);
	if (cursor_uint(&in, 8) != PIPE_HEADER_SIZE || in.failed)
		return read_header(data, &in);
	data->is_pipe = true;
	data->records_start = PIPE_HEADER_SIZE;
	data->records_size = data->size - PIPE_HEADER_SIZE;
	return 0;
}

void perf_data_close(struct perf_data *data)
{
	vector_free(&data->events);
	index_free(&data->ids);
	vector_free(&data->event_of_id);
	for (int feature = 0; feature < NR_PERF_FEATURES; feature++)
		buffer_free(&data->features[feature]);
	buffer_free(&data->kallsyms);
}

static void keep(struct buffer *copy, struct cursor *in, u64 size)
{
	const u8 *bytes = cursor_take(in, size);

	copy->size = 0;
	if (bytes)
		buffer_append(copy, bytes, size);
}

static bool learn_event(struct perf_data *data, struct cursor *in)
{
	struct cursor ahead = *in;
	struct bytes attr;

	cursor_take(&ahead, 4);	/* the type */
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
		if (is_used(number) && cursor_left(in))
			keep(&data->features[number], in, cursor_left(in));
		break;
	case TOOL_BUILD_ID:
		/* The feature is a list of just such records. */
		buffer_append(&data->features[PERF_FEATURE_BUILD_IDS], in->data, in->size);
		break;
	case TOOL_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
		number = cursor_uint(in, 4);
		/* Some versions of perf have padding before it. */
		if (cursor_left(in) >= 4 && !memcmp(in->data + in->position, "\0\0\0", 4))
			cursor_take(in, 4);
		keep(&data->features[PERF_FEATURE_TRACING_DATA], in, number);
		break;
	case SIMPLEPERF_KALLSYMS:
		keep(&data->kallsyms, in, cursor_uint(in, 4));
		break;
	}
	return true;
}

/* Returns the size of the record that starts there, or 0 if more must be read to tell. */
static u64 measure(struct bytes start, u32 *type)
{
	struct cursor in = cursor_over(start.data, start.size);
	u64 upper, size;

	*type = cursor_uint(&in, 4);
	upper = cursor_uint(&in, 2);
	size = cursor_uint(&in, 2);
	if (*type > LAST_TYPE)
		size = PERF_HEADER_SIZE;
	else if (*type > SIMPLEPERF_RECORDS)
		size |= upper << 16;
	/* perf puts it after the record, and simpleperf within. */
	else if (*type == TOOL_TRACING_DATA && size <= PERF_HEADER_SIZE + 8)
		size += cursor_uint(&in, 4);
	return in.failed ? 0 : max(size, 1);
}

static int visit_kernel_record(struct walk *walk, struct bytes bytes)
{
	struct perf_data *data = walk->data;
	struct perf_record record;
	u32 event = NO_ID;

	if (!data->events.count)
		return perf_data_damaged(data, "list of events");
	if (data->events.count > 1)
		event = perf_data_event(data, perf_decode_id(data->events.items, bytes));
	/* The records that the tool synthesized have no id, and are laid out as the first event's. */
	if (event == NO_ID)
		event = 0;
	if (!perf_decode(&data->events.items[event], bytes, &record))
		return perf_data_damaged(data, "records");
	return walk->visitor->record(walk->visitor, &record, event);
}

static bool is_text(struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (!isprint(bytes.data[i]) && !isspace(bytes.data[i]))
			return false;
	return true;
}

static int visit_plain(struct walk *walk, u32 type, struct bytes record)
{
	struct cursor in = cursor_over(record.data, record.size);

	if (type > LAST_TYPE && walk->data->is_pipe && is_text((struct bytes){ record.data, sizeof(type) }))
		return fail("%s is a perf capture with a program's output mixed into it: record it again, without 2>&1",
			    walk->data->path);
	if (!cursor_take(&in, PERF_HEADER_SIZE) || !type || type > LAST_TYPE)
		return perf_data_damaged(walk->data, "records");
	if (type < TOOL_ATTR)
		return visit_kernel_record(walk, record);
	if (type == TOOL_ROUND && walk->visitor->round)
		return walk->visitor->round(walk->visitor);
	if (walk->learning && (!learn(walk->data, type, &in) || in.failed))
		return perf_data_damaged(walk->data, "records");
	return 0;
}

/* simpleperf cuts a record of over 64 KiB into pieces, so that perf can read the file. */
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

static void skip_status_lines(struct cursor *in)
{
	while (cursor_left(in) > strlen(STATUS_LINE)) {
		const u8 *start = in->data + in->position, *end;

		if (memcmp(start, STATUS_LINE, strlen(STATUS_LINE)))
			return;
		end = memchr(start, '\n', cursor_left(in));
		if (!end)
			return;
		cursor_take(in, end + 1 - start);
	}
}

/* Returns false once no whole record is left. */
static bool next_record(struct stream *stream, struct cursor *in, u32 *type, struct bytes *record)
{
	u64 size = min(stream->to_skip, cursor_left(in));
	struct cursor body;

	cursor_take(in, size);
	stream->to_skip -= size;
	skip_status_lines(in);
	*record = (struct bytes){ in->data + in->position, cursor_left(in) };
	size = measure(*record, type);
	/* The start of a status line waits for its end. */
	if (!size || size > record->size ||
	    !memcmp(record->data, STATUS_LINE, min(record->size, strlen(STATUS_LINE))))
		return false;
	*record = (struct bytes){ cursor_take(in, size), size };
	body = cursor_over(record->data, record->size);
	cursor_take(&body, PERF_HEADER_SIZE);
	stream->to_skip = *type == TOOL_AUXTRACE ? cursor_uint(&body, 8) : 0;
	return true;
}

static int visit_pending(struct walk *walk, struct stream *stream,
			 int (*take)(struct walk *walk, u32 type, struct bytes record))
{
	struct buffer *pending = &stream->pending;
	struct cursor in = cursor_over(pending->data, pending->size);
	struct bytes record;
	u32 type;

	while (next_record(stream, &in, &type, &record))
		if (take(walk, type, record))
			return -1;
	pending->size = cursor_left(&in);
	if (in.position)
		memmove(pending->data, pending->data + in.position, pending->size);
	return pending->size > MAX_RECORD_SIZE ? perf_data_damaged(walk->data, "records") : 0;
}

/* All of a file's compressed records are one zstd stream, which they cut anywhere. */
static int expand(struct walk *walk, u32 type, struct bytes record)
{
	struct cursor body = cursor_over(record.data, record.size);
	ZSTD_outBuffer out = { .size = READ_SIZE };
	ZSTD_inBuffer in = {};

	if (type != TOOL_COMPRESSED && type != TOOL_COMPRESSED_PADDED)
		return visit(walk, type, record);
	cursor_take(&body, PERF_HEADER_SIZE);
	in.size = type == TOOL_COMPRESSED ? cursor_left(&body) : cursor_uint(&body, 8);
	in.src = cursor_take(&body, in.size);
	walk->decompressor = walk->decompressor ?: ZSTD_createDCtx();
	if (!walk->decompressor)
		die("out of memory: free some, then try again");
	do {
		out.dst = buffer_reserve(&walk->expanded.pending, out.size);
		out.pos = 0;
		if (!in.src || ZSTD_isError(ZSTD_decompressStream(walk->decompressor, &out, &in)))
			return perf_data_damaged(walk->data, "compressed records");
		walk->expanded.pending.size += out.pos;
		walk->expanded_size += out.pos;
		if (walk->expanded_size / MAX_EXPANSION > walk->data->size)
			return fail("%s expands further than any capture should: record it without -z",
				    walk->data->path);
		if (visit_pending(walk, &walk->expanded, visit))
			return -1;
	} while (in.pos < in.size || out.pos == out.size);
	return 0;
}

static int visit_all(struct walk *walk)
{
	const struct perf_data *data = walk->data;
	const struct buffer *first = &data->features[PERF_FEATURE_FIRST_RECORDS];
	struct stream *stored = &walk->stored;

	if (!data->is_pipe && first->size)
		buffer_append(&stored->pending, first->data, first->size);
	if (fseeko(data->file, (off_t)data->records_start, SEEK_SET))
		return cut_short(data);
	for (u64 done = 0; done < data->records_size; done += READ_SIZE)
		if (read_more(data, min(data->records_size - done, READ_SIZE), &stored->pending) ||
		    visit_pending(walk, stored, expand))
			return -1;
	if (!stored->pending.size && !stored->to_skip && !walk->expanded.pending.size)
		return 0;
	return data->is_pipe ? cut_short(data) : perf_data_damaged(data, "records");
}

static int walk_records(struct perf_data *data, struct perf_visitor *visitor, bool learning)
{
	struct walk walk = { .data = data, .visitor = visitor, .learning = learning };
	int error = visit_all(&walk);

	ZSTD_freeDCtx(walk.decompressor);
	buffer_free(&walk.stored.pending);
	buffer_free(&walk.expanded.pending);
	buffer_free(&walk.pieces);
	return error;
}

int perf_data_scan(struct perf_data *data, struct perf_visitor *visitor)
{
	return walk_records(data, visitor, true);
}

int perf_data_replay(struct perf_data *data, struct perf_visitor *visitor)
{
	return walk_records(data, visitor, false);
}
