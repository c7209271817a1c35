// SPDX-License-Identifier: GPL-2.0
#include "source/perf/decode.h"

#include <string.h>

#include "base/memory.h"

/* The bits of perf_event_attr's flags, */
#define FLAG_INHERIT		(1U << 1)
#define FLAG_FREQUENCY		(1U << 10)
#define FLAG_SAMPLE_ID_ALL	(1U << 18)
/* of its sample_type, */
#define HAS_IP			(1U << 0)
#define HAS_TID			(1U << 1)
#define HAS_TIME		(1U << 2)
#define HAS_ADDR		(1U << 3)
#define HAS_READ		(1U << 4)
#define HAS_CALLCHAIN		(1U << 5)
#define HAS_ID			(1U << 6)
#define HAS_CPU			(1U << 7)
#define HAS_PERIOD		(1U << 8)
#define HAS_STREAM_ID		(1U << 9)
#define HAS_RAW			(1U << 10)
#define HAS_BRANCH_STACK	(1U << 11)
#define HAS_REGS_USER		(1U << 12)
#define HAS_STACK_USER		(1U << 13)
#define HAS_IDENTIFIER		(1U << 16)
/* of its read_format, */
#define FORMAT_TIMES		(3U << 0)
#define FORMAT_ID		(1U << 2)
#define FORMAT_GROUP		(1U << 3)
#define FORMAT_LOST		(1U << 4)
/* of its branch_sample_type, */
#define BRANCH_CALL_STACK	(1U << 11)
#define BRANCH_HW_INDEX		(1U << 17)
#define BRANCH_COUNTERS		(1U << 19)
/* and of a record's misc. */
#define MISC_MMAP_DATA		(1U << 13)
#define MISC_MMAP_BUILD_ID	(1U << 14)
#define MISC_LOST_TO_FILTER	(1U << 15)

#define BRANCH_WORDS		3
#define MAX_BUILD_ID_SIZE	20
#define TRAILER_FIELDS		(HAS_TID | HAS_TIME | HAS_ID | HAS_STREAM_ID | HAS_CPU | HAS_IDENTIFIER)
#define HEAD_FIELDS		(TRAILER_FIELDS | HAS_IP | HAS_ADDR | HAS_PERIOD)

static u32 count_bits(u64 bits)
{
	return __builtin_popcountll(bits);
}

/* An old one is short, and the cursor then gives zeros. */
struct perf_attr perf_decode_attr(struct bytes data)
{
	struct cursor in = cursor_over(data.data, data.size);
	struct perf_attr attr = { .type = cursor_uint(&in, 4) };
	u64 flags;

	cursor_take(&in, 4);	/* its size */
	attr.config = cursor_uint(&in, 8);
	attr.period = cursor_uint(&in, 8);
	attr.sample_type = cursor_uint(&in, 8);
	attr.read_format = cursor_uint(&in, 8);
	flags = cursor_uint(&in, 8);
	cursor_take(&in, 24);	/* for wake-ups and breakpoints */
	attr.branch_type = cursor_uint(&in, 8);
	attr.register_mask = cursor_uint(&in, 8);
	attr.head_size = PERF_HEADER_SIZE + count_bits(attr.sample_type & HEAD_FIELDS) * sizeof(u64);
	attr.registers_size = count_bits(attr.register_mask) * sizeof(u64);
	attr.inherited = flags & FLAG_INHERIT;
	attr.has_trailer = flags & FLAG_SAMPLE_ID_ALL;
	if (flags & FLAG_FREQUENCY)
		attr.period = 0;
	return attr;
}

static struct bytes take(struct cursor *in, u64 size)
{
	const u8 *data = cursor_take(in, size);

	return (struct bytes){ data, data ? size : 0 };
}

static struct bytes take_words(struct cursor *in, u64 count, u32 words_each)
{
	return take(in, min(count, UINT32_MAX) * words_each * sizeof(u64));
}

/* The caller has checked that it is there. */
static inline u64 next_if(const u8 **at, bool present)
{
	u64 word = 0;

	if (present) {
		memcpy(&word, *at, sizeof(word));
		*at += sizeof(word);
	}
	return little_endian(word);
}

/* A live source decodes two samples for each page, so this is inline and cursor_uint() is not. */
static inline u64 word_if(struct cursor *in, bool present)
{
	const u8 *bytes = present ? cursor_take(in, sizeof(u64)) : NULL;

	return next_if(&bytes, bytes);
}

static void take_task(struct cursor *in, struct perf_record *record)
{
	u64 both = word_if(in, true);

	record->pid = both;
	record->tid = both >> 32;
}

/* A group has its times before all the counts, and a single event within its one. */
static struct bytes take_counts(struct cursor *in, u64 format)
{
	u32 words = 1 + count_bits(format & (FORMAT_ID | FORMAT_LOST));
	u32 times = count_bits(format & FORMAT_TIMES);
	u64 members;

	if (!(format & FORMAT_GROUP))
		return take_words(in, 1, words + times);
	members = word_if(in, true);
	take_words(in, 1, times);
	return take_words(in, members, words);
}

bool perf_next_count(const struct perf_attr *attr, struct cursor *counts, u64 *id, u64 *total)
{
	u64 format = attr->read_format;

	*total = cursor_uint(counts, 8);
	take_words(counts, 1, format & FORMAT_GROUP ? 0 : count_bits(format & FORMAT_TIMES));
	*id = cursor_uint(counts, 8);
	word_if(counts, format & FORMAT_LOST);
	return !counts->failed;
}

static void take_branches(struct cursor *in, u64 type, struct perf_sample *sample)
{
	u64 count = word_if(in, true);

	word_if(in, type & BRANCH_HW_INDEX);
	sample->branches = take_words(in, count, BRANCH_WORDS);
	sample->branches_are_calls = type & BRANCH_CALL_STACK;
	take_words(in, count, !!(type & BRANCH_COUNTERS));
}

static struct bytes take_raw(struct cursor *in)
{
	const u8 *size = cursor_take(in, sizeof(u32));

	return take(in, size ? size[0] | size[1] << 8 | size[2] << 16 | (u32)size[3] << 24 : 0);
}

static void take_stack(struct cursor *in, struct perf_sample *sample)
{
	u64 room = word_if(in, true), used;

	sample->stack = take(in, room);
	used = word_if(in, room);
	sample->stack.size = min(sample->stack.size, used);
	sample->stack_clipped = room && used >= room;
}

static void read_head(const u8 *at, const struct perf_attr *attr, struct perf_record *record)
{
	u64 type = attr->sample_type, task;

	record->id = next_if(&at, type & HAS_IDENTIFIER);
	record->sample.ip = next_if(&at, type & HAS_IP);
	task = next_if(&at, type & HAS_TID);
	record->pid = task;
	record->tid = task >> 32;
	record->time_ns = next_if(&at, type & HAS_TIME);
	record->sample.address = next_if(&at, type & HAS_ADDR);
	record->id = next_if(&at, type & HAS_ID) ?: record->id;
	next_if(&at, type & HAS_STREAM_ID);
	next_if(&at, type & HAS_CPU);
	record->sample.period = type & HAS_PERIOD ? next_if(&at, true) : attr->period ?: 1;
}

/* With all its helpers inline, the cursor stays in registers. */
static __attribute__((flatten)) bool decode_sample(const struct perf_attr *attr, struct bytes data,
						   struct perf_record *record)
{
	struct cursor in = { data.data, data.size, attr->head_size, false };
	struct perf_sample *sample = &record->sample;
	u64 type = attr->sample_type;

	if (data.size < attr->head_size)
		return false;
	read_head(data.data + PERF_HEADER_SIZE, attr, record);
	if (type & HAS_READ) {
		sample->counts = take_counts(&in, attr->read_format);
		/* With no ids there is no telling which CPU's or thread's count goes on. */
		if (!(attr->read_format & FORMAT_ID))
			sample->counts.size = 0;
	}
	if (type & HAS_CALLCHAIN)
		sample->chain = take_words(&in, word_if(&in, true), 1);
	if (type & HAS_RAW)
		sample->raw = take_raw(&in);
	if (type & HAS_BRANCH_STACK)
		take_branches(&in, attr->branch_type, sample);
	sample->abi = word_if(&in, type & HAS_REGS_USER);
	if (sample->abi) {
		sample->register_mask = attr->register_mask;
		sample->registers = take(&in, attr->registers_size);
	}
	if (type & HAS_STACK_USER)
		take_stack(&in, sample);
	return !in.failed;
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
	mapping->inode.major = cursor_uint(in, 4);
	mapping->inode.minor = cursor_uint(in, 4);
	mapping->inode.number = cursor_uint(in, 8);
	mapping->generation = cursor_uint(in, 8);
}

static void decode_mapping(struct cursor *in, struct perf_record *record)
{
	struct perf_mapping *mapping = &record->mapping;

	take_task(in, record);
	mapping->start = cursor_uint(in, 8);
	mapping->size = cursor_uint(in, 8);
	mapping->offset = cursor_uint(in, 8);
	if (record->type == PERF_KIND_MMAP2) {
		take_file_identity(in, record);
		mapping->prot = cursor_uint(in, 4);
		cursor_take(in, 4);	/* the flags */
	} else if (!(record->misc & MISC_MMAP_DATA)) {
		mapping->prot = PERF_PROT_EXEC;
	}
	mapping->path = cursor_string(in);
	record->type = PERF_KIND_MMAP;
}

static void decode_task(struct cursor *in, struct perf_record *record)
{
	record->pid = cursor_uint(in, 4);
	record->parent.pid = cursor_uint(in, 4);
	record->tid = cursor_uint(in, 4);
	record->parent.tid = cursor_uint(in, 4);
}

/* What is no sample ends with some of a sample's fields. */
static void decode_trailer(const struct perf_attr *attr, struct bytes data,
			   struct perf_record *record)
{
	struct cursor in = cursor_over(data.data, data.size);
	u64 type = attr->has_trailer ? attr->sample_type : 0;

	cursor_seek(&in, data.size - count_bits(type & TRAILER_FIELDS) * sizeof(u64));
	if (type & HAS_TID)
		take_task(&in, record);
	record->time_ns = word_if(&in, type & HAS_TIME);
	record->id = word_if(&in, type & HAS_ID);
	word_if(&in, type & HAS_STREAM_ID);
	word_if(&in, type & HAS_CPU);
	record->id = word_if(&in, type & HAS_IDENTIFIER) ?: record->id;
}

static NOINLINE bool decode_other(const struct perf_attr *attr, struct bytes data, struct perf_record *record)
{
	struct cursor in = cursor_over(data.data, data.size);

	cursor_take(&in, PERF_HEADER_SIZE);
	decode_trailer(attr, data, record);
	switch (record->type) {
	case PERF_KIND_MMAP:
	case PERF_KIND_MMAP2:
		decode_mapping(&in, record);
		break;
	case PERF_KIND_COMM:
		take_task(&in, record);
		record->comm = cursor_string(&in);
		break;
	case PERF_KIND_FORK:
	case PERF_KIND_EXIT:
		decode_task(&in, record);
		break;
	case PERF_KIND_LOST:
		cursor_take(&in, 8);	/* the id */
		record->lost = cursor_uint(&in, 8);
		break;
	case PERF_KIND_LOST_SAMPLES:
		record->lost = record->misc & MISC_LOST_TO_FILTER ? 0 : cursor_uint(&in, 8);
		break;
	}
	return !in.failed;
}

bool perf_decode(const struct perf_attr *attr, struct bytes data, struct perf_record *record)
{
	/* x86 copies this in half the instructions that it takes to clear it. */
	static const struct perf_record empty;
	const u8 *at = data.data;
	u64 header = next_if(&at, data.size >= PERF_HEADER_SIZE);

	*record = empty;
	record->type = header;
	record->misc = header >> 32;
	return record->type == PERF_KIND_SAMPLE ? decode_sample(attr, data, record) : decode_other(attr, data, record);
}

u64 perf_decode_id(const struct perf_attr *attr, struct bytes data)
{
	const u64 before_id = HAS_IP | HAS_TID | HAS_TIME | HAS_ADDR;
	struct cursor in = cursor_over(data.data, data.size);

	if ((u32)word_if(&in, true) != PERF_KIND_SAMPLE) {
		struct perf_record record = {};

		decode_trailer(attr, data, &record);
		return record.id;
	}
	if (attr->sample_type & HAS_IDENTIFIER)
		return word_if(&in, true);
	take_words(&in, count_bits(attr->sample_type & before_id), 1);
	return word_if(&in, attr->sample_type & HAS_ID);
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
	struct bytes *parts[5] = {};
	const char **text = NULL;
	u8 *room;

	if (draft.type == PERF_KIND_SAMPLE) {
		parts[0] = &draft.sample.chain;
		parts[1] = &draft.sample.raw;
		parts[2] = &draft.sample.registers;
		parts[3] = &draft.sample.stack;
		parts[4] = &draft.sample.branches;
		draft.sample.counts = (struct bytes){};
	} else if (draft.type == PERF_KIND_MMAP) {
		parts[0] = &draft.mapping.build_id;
		text = &draft.mapping.path;
	} else if (draft.type == PERF_KIND_COMM) {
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
