// SPDX-License-Identifier: GPL-2.0
/* libtraceevent would parse print formats too, and is not made for hostile ones. */
#include "source/perf/tracing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define MAGIC		"\027\010\104tracing"
#define MAX_FORMAT_SIZE	(64U << 10)
#define MIN_PAGE_SIZE	(4U << 10)
#define MAX_PAGE_SIZE	(256U << 10)
#define MAX_ORDER	20

static bool number_after(const char *text, const char *label, u64 *number)
{
	const char *at = strstr(text, label);
	char *end;

	if (!at)
		return false;
	at += strlen(label);
	*number = strtoull(at, &end, 10);
	return end != at;
}

/* "\tfield:unsigned long index;\toffset:24;\tsize:8;\tsigned:0;" */
static bool find_field(const char *format, const char *name, struct trace_field *field)
{
	AUTO_FREE char *label = xasprintf(" %s;\toffset:", name);
	u64 offset, size;

	if (!number_after(format, label, &offset) ||
	    !number_after(strstr(format, label), "size:", &size) || offset > UINT16_MAX ||
	    size > sizeof(u64))
		return false;
	*field = (struct trace_field){ offset, size };
	return size;
}

static u32 end_of(struct trace_field field)
{
	return field.offset + field.size;
}

void free_range_format_parse(struct free_range_format *format, const char *text)
{
	format->present = number_after(text, "\nID: ", &format->id) &&
			  find_field(text, "addr", &format->start) && find_field(text, "length", &format->size);
}

void free_inode_format_parse(struct free_inode_format *format, const char *text)
{
	format->present = number_after(text, "\nID: ", &format->id) &&
			  find_field(text, "dev", &format->device) && find_field(text, "ino", &format->inode);
}

bool filemap_format_parse(struct filemap_format *format, const char *text)
{
	bool valid = number_after(text, "\nID: ", &format->id) && find_field(text, "s_dev", &format->device) &&
		     find_field(text, "i_ino", &format->inode) && find_field(text, "index", &format->index);

	format->present = true;
	/* Before Linux 5.16 each event is one page. */
	find_field(text, "order", &format->order);
	format->size = end_of(format->device);
	format->size = max(format->size, end_of(format->inode));
	format->size = max(format->size, end_of(format->index));
	format->size = max(format->size, end_of(format->order));
	return valid;
}

static bool read_formats(struct filemap_format *format, struct cursor *in)
{
	for (u32 count = cursor_uint(in, 4); count && !in->failed; count--) {
		u64 size = cursor_uint(in, 8);
		const u8 *bytes = cursor_take(in, size);
		AUTO_FREE char *text = xasprintf("%.*s", bytes ? (int)min(size, MAX_FORMAT_SIZE) : 0,
						 bytes ? (const char *)bytes : "");

		if (strstr(text, "name: mm_filemap_add_to_page_cache\n") && !filemap_format_parse(format, text))
			return false;
	}
	return !in->failed;
}

bool filemap_format_read(struct filemap_format *format, struct bytes tracing_data)
{
	struct cursor in = cursor_over(tracing_data.data, tracing_data.size);
	const u8 *start = cursor_take(&in, strlen(MAGIC));

	*format = (struct filemap_format){};
	if (!start || memcmp(start, MAGIC, strlen(MAGIC)))
		return false;
	cursor_string(&in);	/* the version */
	cursor_take(&in, 2);	/* the byte order, and the size of a long */
	format->page_size = cursor_uint(&in, 4);
	/* The two headers of ftrace's own buffer, each with its name. */
	for (int i = 0; i < 2; i++) {
		cursor_string(&in);
		cursor_take(&in, cursor_uint(&in, 8));
	}
	if (!read_formats(format, &in))
		return false;
	for (u32 systems = cursor_uint(&in, 4); systems; systems--) {
		cursor_string(&in);
		if (!read_formats(format, &in))
			return false;
	}
	return !in.failed && format->page_size >= MIN_PAGE_SIZE && format->page_size <= MAX_PAGE_SIZE &&
	       !(format->page_size & (format->page_size - 1));
}

/* The caller has checked that it is there. */
static inline u64 field_of(struct bytes raw, struct trace_field field)
{
	u64 value = 0;

	if (field.size == sizeof(u64))
		memcpy(&value, raw.data + field.offset, sizeof(u64));
	else if (field.size == sizeof(u32))
		memcpy(&value, raw.data + field.offset, sizeof(u32));
	else
		for (u32 i = 0; i < field.size; i++)
			value |= little_endian((u64)raw.data[field.offset + i] << i * 8);
	return little_endian(value);
}

static inline struct perf_inode inode_of(struct bytes raw, struct trace_field device, struct trace_field inode)
{
	u32 number = field_of(raw, device);

	return (struct perf_inode){ number >> PERF_MINOR_BITS, number & PERF_MINOR_MASK, field_of(raw, inode) };
}

bool filemap_folio_read(const struct filemap_format *format, struct bytes raw,
			struct filemap_folio *folio)
{
	if (raw.size < format->size)
		return false;
	*folio = (struct filemap_folio){
		.inode = inode_of(raw, format->device, format->inode),
		.index = field_of(raw, format->index),
		.order = field_of(raw, format->order),
	};
	return folio->order <= MAX_ORDER && folio->index < INT64_MAX / format->page_size;
}

struct record filemap_add_event(u32 file, const struct filemap_folio *folio)
{
	return (struct record){
		.type = RECORD_ADD,
		.event = { .file = file, .index = folio->index, .pages = 1U << folio->order, .order = folio->order },
	};
}

void free_range_read(const struct free_range_format *format, struct bytes raw, u64 *start, u64 *size)
{
	if (raw.size < max(end_of(format->start), end_of(format->size)))
		return;
	*start = field_of(raw, format->start);
	*size = field_of(raw, format->size);
}

bool free_inode_read(const struct free_inode_format *format, struct bytes raw, struct perf_inode *inode)
{
	if (raw.size < max(end_of(format->device), end_of(format->inode)))
		return false;
	*inode = inode_of(raw, format->device, format->inode);
	return true;
}
