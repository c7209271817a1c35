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

void free_range_format_parse(struct free_range_format *format, const char *text)
{
	format->present = number_after(text, "\nID: ", &format->id) &&
			  find_field(text, "addr", &format->start) && find_field(text, "length", &format->size);
}

bool filemap_format_parse(struct filemap_format *format, const char *text)
{
	format->present = true;
	/* Before Linux 5.16 each event is one page. */
	find_field(text, "order", &format->order);
	return number_after(text, "\nID: ", &format->id) && find_field(text, "s_dev", &format->device) &&
	       find_field(text, "i_ino", &format->inode) && find_field(text, "index", &format->index);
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

static u64 field_of(struct cursor *in, struct trace_field field)
{
	cursor_seek(in, field.offset);
	return cursor_uint(in, field.size);
}

bool filemap_folio_read(const struct filemap_format *format, struct bytes raw,
			struct filemap_folio *folio)
{
	struct cursor in = cursor_over(raw.data, raw.size);
	u32 device = field_of(&in, format->device);

	folio->inode.major = device >> PERF_MINOR_BITS;
	folio->inode.minor = device & PERF_MINOR_MASK;
	folio->inode.number = field_of(&in, format->inode);
	folio->index = field_of(&in, format->index);
	folio->order = field_of(&in, format->order);
	return !in.failed && folio->order <= MAX_ORDER && folio->index < INT64_MAX / format->page_size;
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
	struct cursor in = cursor_over(raw.data, raw.size);

	*start = field_of(&in, format->start);
	*size = field_of(&in, format->size);
}
