// SPDX-License-Identifier: GPL-2.0
/*
 * One table describes each record's fields, for both directions.  A decoder
 * ignores fields past those it knows, and takes missing ones as zero, so new
 * fields go at the end of a list.
 */
#include "recording/codec.h"

#include <string.h>

enum encoding {
	AS_END,
	AS_U32,
	AS_U64,
	AS_INDEX,	/* a u64, relative to the previous one */
	AS_TEXT,
	AS_BYTES,
};

struct field {
	enum encoding encoding;
	size_t offset;
};

#define ENCODING(member) _Generic(((struct record *)0)->member, \
	u32 : AS_U32, u64 : AS_U64, const char * : AS_TEXT, struct bytes : AS_BYTES)
#define F(member) { ENCODING(member), offsetof(struct record, member) }
#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, {} })

static const struct field event_fields[] = {
	F(event.pid), F(event.tid), F(event.flags), F(event.cause), F(event.stack),
	F(event.file), F(event.pages), { AS_INDEX, offsetof(struct record, event.index) },
	F(event.value), F(event.order), F(event.around_before), F(event.around_after), {}
};

static const struct field *const layouts[NR_RECORD_TYPES] = {
	[RECORD_INFO] = FIELDS(F(info.raw), F(info.seen), F(info.page_size), F(info.pid),
			       F(info.stack_size), F(info.wall_ns), F(info.pointer_auth_mask),
			       F(info.anchor_address), F(info.anchor_name), F(info.machine),
			       F(info.kernel), F(info.command), F(info.event)),
	[RECORD_END] = FIELDS(F(end.reason), F(end.flags)),
	[RECORD_FILE] = FIELDS(F(file.id), F(file.kind), F(file.flags), F(file.major),
			       F(file.minor), F(file.generation), F(file.inode), F(file.subvolume),
			       F(file.size), F(file.mtime_ns), F(file.path)),
	[RECORD_COUNTERS] = FIELDS(F(counters.file), F(counters.loaded_pages),
				   F(counters.evicted_pages), F(counters.cached_pages),
				   F(counters.major_faults), F(counters.minor_faults),
				   F(counters.fault_wait_ns), F(counters.past_end_pages),
				   F(counters.lost_uses), F(counters.lost_use_index),
				   F(counters.lost_use_pages), F(counters.read_wait_ns),
				   F(counters.initial_pages), F(counters.initial_evicted_pages)),
	[RECORD_TOTALS] = FIELDS(F(totals.other_faults), F(totals.unresolved_faults),
				 F(totals.lost_records), F(totals.lost_added_pages),
				 F(totals.lost_deleted_pages), F(totals.lost_faults),
				 F(totals.untracked_pages), F(totals.untracked_processes),
				 F(totals.late_cpus), F(totals.oversize_records),
				 F(totals.missed_accesses), F(totals.lost_samples),
				 F(totals.touches_complete), F(totals.initial_noted),
				 F(totals.initial_missed)),
	[RECORD_THREAD] = FIELDS(F(thread.pid), F(thread.tid), F(thread.flags), F(thread.name)),
	[RECORD_MAPPING] = FIELDS(F(mapping.pid), F(mapping.flags), F(mapping.file),
				  F(mapping.start), F(mapping.end), F(mapping.offset)),
	[RECORD_USER_STACK] = FIELDS(F(user_stack.pid), F(user_stack.tid), F(user_stack.flags),
				     F(user_stack.abi), F(user_stack.slot), F(user_stack.nr_blocks),
				     F(user_stack.base), F(user_stack.registers),
				     F(user_stack.changed), F(user_stack.blocks)),
	[RECORD_KERNEL_STACK] = FIELDS(F(kernel_stack.slot), F(kernel_stack.flags),
				       F(kernel_stack.frames)),
	[RECORD_KERNEL_SYMBOL] = FIELDS(F(kernel_symbol.address), F(kernel_symbol.name)),
	[RECORD_BINARY] = FIELDS(F(binary.flags), F(binary.file), F(binary.build_id),
				 F(binary.image), F(binary.checksum), F(binary.size),
				 F(binary.mtime_ns)),
	[RECORD_LIBRARY] = FIELDS(F(library.path), F(library.build_id)),
	[RECORD_FRAME] = FIELDS(F(frame.kind), F(frame.library), F(frame.address), F(frame.name),
				F(frame.reason), F(frame.flags), F(frame.source), F(frame.line)),
	[RECORD_STACK] = FIELDS(F(stack.parent), F(stack.frame)),
	[RECORD_ADD] = event_fields,
	[RECORD_DELETE] = event_fields,
	[RECORD_FAULT] = event_fields,
	[RECORD_ACCESS] = event_fields,
	[RECORD_POPULATE] = event_fields,
	[RECORD_UNRESOLVED] = event_fields,
	[RECORD_ANON] = event_fields,
	[RECORD_SIGNAL] = event_fields,
	[RECORD_MEMORY] = FIELDS(F(memory.flags), F(memory.pid), F(memory.fullest), F(memory.limit),
				 F(memory.file_rss), F(memory.anon_rss), F(memory.shared_rss),
				 F(memory.address_space)),
	[RECORD_ANON_STATE] = FIELDS(F(anon_state.pid), F(anon_state.present), F(anon_state.index)),
	[RECORD_REGION] = FIELDS(F(region.pid), F(region.size), F(region.rss), F(region.name)),
	[RECORD_SHARER] = FIELDS(F(sharer.file), F(sharer.pid), F(sharer.name)),
	[RECORD_SAMPLE] = event_fields,
	[RECORD_CALL_CHAIN] = FIELDS(F(call_chain.pid), F(call_chain.tid), F(call_chain.flags),
				     F(call_chain.frames), F(call_chain.reason)),
	[RECORD_SYMBOL] = FIELDS(F(symbol.file), F(symbol.offset), F(symbol.size),
				 F(symbol.address), F(symbol.name), F(symbol.pid)),
	[RECORD_TARGET] = FIELDS(F(target.pid), F(target.candidate), F(target.found),
				 F(target.start_ns), F(target.command)),
	[RECORD_ENTRY] = FIELDS(F(entry.file), F(entry.index), F(entry.pages), F(entry.offset),
				F(entry.size), F(entry.name)),
	[RECORD_ACCESS_END] = event_fields,
	[RECORD_EXIT] = event_fields,
	[RECORD_UNMAP] = event_fields,
	[RECORD_CONDITION] = FIELDS(F(condition.kind), F(condition.value), F(condition.text),
				    F(condition.major), F(condition.minor)),
	[RECORD_HEAP] = FIELDS(F(heap.change), F(heap.program), F(heap.pid), F(heap.tid),
			       F(heap.stack), F(heap.address), F(heap.size), F(heap.interval)),
	[RECORD_HEAP_TOTALS] = FIELDS(F(heap_totals.interval), F(heap_totals.lost_allocations),
				      F(heap_totals.lost_frees), F(heap_totals.lost_processes),
				      F(heap_totals.other_allocators)),
	[RECORD_SECTION] = FIELDS(F(section.kind), F(section.file), F(section.offset),
				  F(section.size), F(section.name)),
	[RECORD_ART] = FIELDS(F(art.change), F(art.entry), F(art.pid), F(art.since_ns), F(art.look_ns),
			      F(art.address), F(art.size), F(art.file), F(art.offset), F(art.contents)),
	[RECORD_PROCESS] = FIELDS(F(process.pid), F(process.parent), F(process.flags), F(process.name),
				  F(process.command)),
	[RECORD_PRESSURE] = FIELDS(F(pressure.flags), F(pressure.limit), F(pressure.usage),
				   F(pressure.room), F(pressure.some_stall_ns), F(pressure.full_stall_ns),
				   F(pressure.cgroup)),
	[RECORD_CONSUMER] = FIELDS(F(consumer.pid), F(consumer.held), F(consumer.grown),
				   F(consumer.loaded), F(consumer.name)),
	[RECORD_READ_WAIT] = event_fields,
	[RECORD_INITIAL_DELETE] = event_fields,
	[RECORD_TOUCHED] = event_fields,
};

static void put_step(struct buffer *out, u64 *last, u64 value)
{
	buffer_uleb128(out, step_between(*last, value));
	*last = value;
}

static u64 get_step(struct cursor *in, u64 *last)
{
	*last = step_from(*last, cursor_uleb128(in));
	return *last;
}

static void put_field(struct codec_state *state, struct buffer *out, enum encoding encoding,
		      const void *value)
{
	const struct bytes *bytes = value;
	const char *text;

	switch (encoding) {
	case AS_U32:
		buffer_uleb128(out, *(const u32 *)value);
		break;
	case AS_U64:
		buffer_uleb128(out, *(const u64 *)value);
		break;
	case AS_INDEX:
		put_step(out, &state->index, *(const u64 *)value);
		break;
	case AS_TEXT:
		text = *(const char *const *)value ?: "";
		buffer_append(out, text, strlen(text) + 1);
		break;
	case AS_BYTES:
		buffer_uleb128(out, bytes->size);
		buffer_append(out, bytes->data, bytes->size);
		break;
	case AS_END:
		break;
	}
}

static void get_field(struct codec_state *state, struct cursor *in, enum encoding encoding,
		      void *value)
{
	struct bytes *bytes = value;
	u64 number;

	switch (encoding) {
	case AS_U32:
		number = cursor_uleb128(in);
		in->failed |= number > UINT32_MAX;
		*(u32 *)value = number;
		break;
	case AS_U64:
		*(u64 *)value = cursor_uleb128(in);
		break;
	case AS_INDEX:
		*(u64 *)value = get_step(in, &state->index);
		break;
	case AS_TEXT:
		*(const char **)value = cursor_string(in);
		break;
	case AS_BYTES:
		number = cursor_uleb128(in);
		bytes->data = cursor_take(in, number);
		bytes->size = number;
		break;
	case AS_END:
		break;
	}
}

/* The length goes in front once it is known.  Most take the one byte left for them. */
static void insert_length(struct buffer *out, size_t start)
{
	size_t length = out->size - start, extra = 0;

	for (size_t rest = length >> 7; rest; rest >>= 7)
		extra++;
	/* Enough that writing the length cannot move the buffer. */
	buffer_reserve(out, extra + ULEB128_MAX_SIZE);
	if (extra)
		memmove(out->data + start + extra, out->data + start, length);
	out->size = start - 1;
	buffer_uleb128(out, length);
	out->size += length;
}

void record_encode(struct codec_state *state, struct buffer *out, const struct record *record)
{
	size_t start;

	buffer_uleb128(out, record->type);
	put_step(out, &state->time_ns, record->time_ns);
	buffer_uint(out, 0, 1);
	start = out->size;
	for (const struct field *field = layouts[record->type]; field->encoding; field++)
		put_field(state, out, field->encoding, (const u8 *)record + field->offset);
	insert_length(out, start);
	if (record->type == RECORD_USER_STACK)
		precedents_note_stack(&state->precedents, &record->user_stack);
}

bool record_encode_difference(struct codec_state *state, struct buffer *out,
			      const struct record *record)
{
	u8 *fields, *end, *next = buffer_reserve(out, 2 + ULEB128_MAX_SIZE + DIFFERENCE_MAX_SIZE);

	*next++ = DIFFERENCE_TYPES + record->type;
	fields = store_uleb128(next, step_between(state->time_ns, record->time_ns)) + 1;
	end = difference_encode(&state->precedents, fields, record);
	if (!end)
		return false;
	state->time_ns = record->time_ns;
	out->size = end - out->data;
	if (end - fields < 0x80)
		fields[-1] = end - fields;
	else
		insert_length(out, fields - out->data);
	return true;
}

bool record_decode(struct codec_state *state, struct cursor *in, struct record *record)
{
	u64 type = cursor_uleb128(in), time_ns = get_step(in, &state->time_ns);
	u64 length = cursor_uleb128(in);
	struct cursor body = cursor_over(cursor_take(in, length), length);

	if (in->failed || !type)
		return false;
	record->time_ns = time_ns;
	if (type > DIFFERENCE_TYPES && has_differences(type - DIFFERENCE_TYPES)) {
		record->type = type - DIFFERENCE_TYPES;
		return difference_decode(&state->precedents, &body, record);
	}
	*record = (struct record){ .type = min(type, NR_RECORD_TYPES), .time_ns = time_ns };
	if (record->type == NR_RECORD_TYPES)
		return true;

	for (const struct field *field = layouts[type]; field->encoding; field++) {
		void *value = (u8 *)record + field->offset;

		if (cursor_left(&body))
			get_field(state, &body, field->encoding, value);
		else if (field->encoding == AS_TEXT)
			*(const char **)value = "";
	}
	if (type == RECORD_USER_STACK && !body.failed)
		precedents_note_stack(&state->precedents, &record->user_stack);
	return !body.failed;
}
