// SPDX-License-Identifier: GPL-2.0
#include "forgery.h"

#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "cli.h"

#define HEADER_SIZE	104

void append_words(struct buffer *out, const u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_uint(out, words[i], 8);
}

static void append_text(struct buffer *out, const char *text)
{
	buffer_append(out, text, strlen(text) + 1);
}

static void pad(struct buffer *out)
{
	buffer_uint(out, 0, -out->size % 8);
}

void forge_begin(struct forgery *capture, u32 type, u64 config)
{
	*capture = (struct forgery){
		.attr = {
			.type = type,
			.size = sizeof(capture->attr),
			.config = config,
			.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				       PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW,
			.sample_id_all = 1,
		},
	};
}

void forge_record(struct forgery *capture, u32 type, u16 misc, struct buffer *body)
{
	buffer_uint(&capture->records, type, 4);
	buffer_uint(&capture->records, misc, 2);
	buffer_uint(&capture->records, 8 + body->size, 2);
	buffer_append(&capture->records, body->data, body->size);
	buffer_free(body);
}

static void add_change(struct forgery *capture, u32 type, u64 time_ns, struct buffer *body)
{
	pad(body);
	WORDS(body, FORGED_TASK, time_ns);
	forge_record(capture, type, PERF_RECORD_MISC_USER, body);
}

void forge_comm(struct forgery *capture, u64 time_ns, const char *name)
{
	struct buffer body = {};

	WORDS(&body, FORGED_TASK);
	append_text(&body, name);
	add_change(capture, PERF_RECORD_COMM, time_ns, &body);
}

void forge_mapping(struct forgery *capture, u64 time_ns, u64 start, u64 offset, u64 inode,
		   const char *path)
{
	struct buffer body = {};

	WORDS(&body, FORGED_TASK, start, 0x1000, offset, 12ULL << 32 | 254, inode, 0, PROT_READ | PROT_EXEC);
	append_text(&body, path);
	add_change(capture, PERF_RECORD_MMAP2, time_ns, &body);
}

void forge_lost(struct forgery *capture, u64 count)
{
	struct buffer body = {};

	WORDS(&body, 0, count);
	add_change(capture, PERF_RECORD_LOST, 1, &body);
}

void forge_sample(struct forgery *capture, u64 time_ns, u64 period, u64 pc, u64 caller,
		  struct bytes raw)
{
	struct buffer body = {};

	WORDS(&body, pc, FORGED_TASK, time_ns, period, 3, PERF_CONTEXT_USER, pc, caller);
	buffer_uint(&body, raw.size, 4);
	buffer_append(&body, raw.data, raw.size);
	pad(&body);
	forge_record(capture, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &body);
}

struct buffer forge_tracing_data(u32 page_size, const char *fields)
{
	AUTO_FREE char *format = xasprintf("name: mm_filemap_add_to_page_cache\nID: %d\nformat:\n%s",
					   FILEMAP_ID, fields);
	struct buffer out = {};

	append_text(&out, "\027\010\104tracing0.6");
	buffer_uint(&out, 8 << 8, 2);
	buffer_uint(&out, page_size, 4);
	append_text(&out, "header_page");
	WORDS(&out, 0);
	append_text(&out, "header_event");
	WORDS(&out, 0, 1ULL << 32);	/* no ftrace formats, and one system */
	append_text(&out, "filemap");
	buffer_uint(&out, 1, 4);
	WORDS(&out, strlen(format));
	buffer_append(&out, format, strlen(format));
	return out;
}

struct buffer forge_end(struct forgery *capture)
{
	u64 event_size = sizeof(capture->attr) + 16, records_at = HEADER_SIZE + event_size;
	u64 next = records_at + capture->records.size;
	struct buffer out = {};
	u8 bits[32] = {};

	for (size_t i = 0; i < ARRAY_SIZE(capture->features); i++) {
		bits[i / 8] |= !!capture->features[i].size << i % 8;
		next += capture->features[i].size ? 16 : 0;
	}
	buffer_append(&out, "PERFILE2", 8);
	WORDS(&out, HEADER_SIZE, event_size, HEADER_SIZE, event_size, records_at,
	      capture->records.size, 0, 0);
	buffer_append(&out, bits, sizeof(bits));
	buffer_append(&out, &capture->attr, sizeof(capture->attr));
	WORDS(&out, 0, 0);
	buffer_append(&out, capture->records.data, capture->records.size);
	buffer_free(&capture->records);
	for (size_t i = 0; i < ARRAY_SIZE(capture->features); i++) {
		if (capture->features[i].size)
			WORDS(&out, next, capture->features[i].size);
		next += capture->features[i].size;
	}
	for (size_t i = 0; i < ARRAY_SIZE(capture->features); i++) {
		buffer_append(&out, capture->features[i].data, capture->features[i].size);
		buffer_free(&capture->features[i]);
	}
	return out;
}

void forge_event(struct forgery *capture, const struct perf_event_attr *attr, u64 id)
{
	struct buffer body = {};

	buffer_append(&body, attr, sizeof(*attr));
	WORDS(&body, id);
	forge_record(capture, 64, 0, &body);
}

struct buffer forge_pipe(struct forgery *capture)
{
	struct buffer out = {};

	buffer_append(&out, "PERFILE2", 8);
	WORDS(&out, 16);
	buffer_append(&out, capture->records.data, capture->records.size);
	buffer_free(&capture->records);
	return out;
}

void save_bytes(const char *path, const void *data, size_t size)
{
	FILE *out = fopen(path, "we");

	assert_non_null(out);
	assert_int_equal(fwrite(data, 1, size, out), size);
	assert_int_equal(fclose(out), 0);
}
