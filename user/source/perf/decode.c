// SPDX-License-Identifier: GPL-2.0
#include "source/perf/decode.h"

#include <string.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "base/memory.h"

/* These are newer than some of the headers that we build with. */
#define FORMAT_LOST		(1U << 4)
#define BRANCH_HW_INDEX		(1U << 17)
#define BRANCH_COUNTERS		(1U << 19)
#define MISC_MMAP_BUILD_ID	(1U << 14)
#define MISC_LOST_TO_FILTER	(1U << 15)

#define BRANCH_WORDS		3
#define MAX_BUILD_ID_SIZE	20
#define TRAILER_FIELDS		(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static struct bytes take(struct cursor *in, u64 size)
{
	const u8 *data = cursor_take(in, size);

	return (struct bytes){ data, data ? size : 0 };
}

static struct bytes take_words(struct cursor *in, u64 count, u32 words_each)
{
	return take(in, min(count, UINT32_MAX) * words_each * sizeof(u64));
}

static u64 word_if(struct cursor *in, bool present)
{
	return present ? cursor_uint(in, sizeof(u64)) : 0;
}

static u32 count_bits(u64 bits)
{
	return __builtin_popcountll(bits);
}

static void take_task(struct cursor *in, struct perf_record *record)
{
	record->pid = cursor_uint(in, 4);
	record->tid = cursor_uint(in, 4);
}

static void skip_counts(struct cursor *in, u64 format)
{
	u64 members = format & PERF_FORMAT_GROUP ? cursor_uint(in, 8) : 1;

	take_words(in, 1, count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					       PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take_words(in, members, 1 + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

static void skip_branches(struct cursor *in, u64 type)
{
	u64 count = cursor_uint(in, 8);

	word_if(in, type & BRANCH_HW_INDEX);
	take_words(in, count, BRANCH_WORDS + !!(type & BRANCH_COUNTERS));
}

static void take_user_state(struct cursor *in, const struct perf_event_attr *attr,
			    struct perf_sample *sample)
{
	u64 room, used;

	sample->abi = word_if(in, attr->sample_type & PERF_SAMPLE_REGS_USER);
	if (sample->abi) {
		sample->register_mask = attr->sample_regs_user;
		sample->registers = take_words(in, count_bits(sample->register_mask), 1);
	}
	room = word_if(in, attr->sample_type & PERF_SAMPLE_STACK_USER);
	sample->stack = take(in, room);
	used = word_if(in, room);
	sample->stack.size = min(sample->stack.size, used);
	sample->stack_clipped = room && used >= room;
}

static void decode_sample(struct cursor *in, const struct perf_event_attr *attr,
			  struct perf_record *record)
{
	struct perf_sample *sample = &record->sample;
	u64 type = attr->sample_type;

	record->id = word_if(in, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = word_if(in, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID)
		take_task(in, record);
	record->time_ns = word_if(in, type & PERF_SAMPLE_TIME);
	word_if(in, type & PERF_SAMPLE_ADDR);
	record->id = word_if(in, type & PERF_SAMPLE_ID) ?: record->id;
	word_if(in, type & PERF_SAMPLE_STREAM_ID);
	word_if(in, type & PERF_SAMPLE_CPU);
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = cursor_uint(in, 8);
	else
		sample->period = attr->freq ? 1 : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(in, attr->read_format);
	sample->chain = take_words(in, word_if(in, type & PERF_SAMPLE_CALLCHAIN), 1);
	if (type & PERF_SAMPLE_RAW)
		sample->raw = take(in, cursor_uint(in, 4));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(in, attr->branch_sample_type);
	take_user_state(in, attr, sample);
}

static void take_file_identity(struct cursor *in, struct perf_record *record)
{
	struct perf_mapping *mapping = &record->mapping;

	if (record->misc & MISC_MMAP_BUILD_ID) {
		size_t size = cursor_uint(in, 4) & UINT8_MAX;

		mapping->build_id = take(in, MAX_BUILD_ID_SIZE);
		mapping->build_id.size = min(mapping->build_id.size, size);
		return;
	}
	mapping->major = cursor_uint(in, 4);
	mapping->minor = cursor_uint(in, 4);
	mapping->inode = cursor_uint(in, 8);
	cursor_take(in, 8);	/* the generation */
}

static void decode_mapping(struct cursor *in, struct perf_record *record)
{
	struct perf_mapping *mapping = &record->mapping;

	take_task(in, record);
	mapping->start = cursor_uint(in, 8);
	mapping->size = cursor_uint(in, 8);
	mapping->offset = cursor_uint(in, 8);
	if (record->type == PERF_RECORD_MMAP2) {
		take_file_identity(in, record);
		mapping->prot = cursor_uint(in, 4);
		cursor_take(in, 4);	/* the flags */
	} else if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		mapping->prot = PROT_EXEC;
	}
	mapping->path = cursor_string(in);
	record->type = PERF_RECORD_MMAP;
}

static void decode_task(struct cursor *in, struct perf_record *record)
{
	record->pid = cursor_uint(in, 4);
	record->parent.pid = cursor_uint(in, 4);
	record->tid = cursor_uint(in, 4);
	record->parent.tid = cursor_uint(in, 4);
}

/* What is no sample ends with some of a sample's fields. */
static void decode_trailer(const struct perf_event_attr *attr, struct bytes data,
			   struct perf_record *record)
{
	struct cursor in = cursor_over(data.data, data.size);
	u64 type = attr->sample_id_all ? attr->sample_type : 0;

	cursor_seek(&in, data.size - count_bits(type & TRAILER_FIELDS) * sizeof(u64));
	if (type & PERF_SAMPLE_TID)
		take_task(&in, record);
	record->time_ns = word_if(&in, type & PERF_SAMPLE_TIME);
	record->id = word_if(&in, type & PERF_SAMPLE_ID);
	word_if(&in, type & PERF_SAMPLE_STREAM_ID);
	word_if(&in, type & PERF_SAMPLE_CPU);
	record->id = word_if(&in, type & PERF_SAMPLE_IDENTIFIER) ?: record->id;
}

bool perf_decode(const struct perf_event_attr *attr, struct bytes data, struct perf_record *record)
{
	struct cursor in = cursor_over(data.data, data.size);

	memset(record, 0, sizeof(*record));
	record->type = cursor_uint(&in, 4);
	record->misc = cursor_uint(&in, 2);
	cursor_take(&in, 2);
	if (record->type != PERF_RECORD_SAMPLE)
		decode_trailer(attr, data, record);

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		decode_sample(&in, attr, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		decode_mapping(&in, record);
		break;
	case PERF_RECORD_COMM:
		take_task(&in, record);
		record->comm = cursor_string(&in);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		decode_task(&in, record);
		break;
	case PERF_RECORD_LOST:
		cursor_take(&in, 8);	/* the id */
		record->lost = cursor_uint(&in, 8);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		record->lost = record->misc & MISC_LOST_TO_FILTER ? 0 : cursor_uint(&in, 8);
		break;
	}
	return !in.failed;
}

u64 perf_decode_id(const struct perf_event_attr *attr, struct bytes data)
{
	const u64 before_id = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	struct cursor in = cursor_over(data.data, data.size);
	struct perf_record record = {};

	if (cursor_uint(&in, 4) != PERF_RECORD_SAMPLE) {
		decode_trailer(attr, data, &record);
		return record.id;
	}
	cursor_seek(&in, PERF_HEADER_SIZE);
	if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		return cursor_uint(&in, 8);
	take_words(&in, count_bits(attr->sample_type & before_id), 1);
	return word_if(&in, attr->sample_type & PERF_SAMPLE_ID);
}

static const void *move_to(u8 **room, const void *data, size_t size)
{
	if (size)
		memcpy(*room, data, size);
	*room += size;
	return *room - size;
}

struct perf_record *perf_record_copy(const struct perf_record *record, size_t *size)
{
	struct perf_record draft = *record, *copy;
	struct bytes *parts[4] = {};
	const char **text = NULL;
	u8 *room;

	if (draft.type == PERF_RECORD_SAMPLE) {
		parts[0] = &draft.sample.chain;
		parts[1] = &draft.sample.raw;
		parts[2] = &draft.sample.registers;
		parts[3] = &draft.sample.stack;
	} else if (draft.type == PERF_RECORD_MMAP) {
		parts[0] = &draft.mapping.build_id;
		text = &draft.mapping.path;
	} else if (draft.type == PERF_RECORD_COMM) {
		text = &draft.comm;
	}

	*size = sizeof(draft) + (text ? strlen(*text) + 1 : 0);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && parts[i]; i++)
		*size += parts[i]->size;
	copy = xreallocarray(NULL, *size, 1);
	room = (u8 *)(copy + 1);
	for (size_t i = 0; i < ARRAY_SIZE(parts) && parts[i]; i++)
		parts[i]->data = move_to(&room, parts[i]->data, parts[i]->size);
	if (text)
		*text = move_to(&room, *text, strlen(*text) + 1);
	*copy = draft;
	return copy;
}
