// SPDX-License-Identifier: GPL-2.0
/*
 * The pack that Android 16's "prefetch replay" reads.  It is CBOR (RFC 8949).  Android
 * encodes what it has read again to check the digest, so every byte has to be as it
 * would write it: members in its order, keys ascending, numbers in their shortest form.
 */
#include <string.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/message.h"
#include "report/formats.h"
#include "report/plan.h"

enum cbor_type { CBOR_NUMBER = 0, CBOR_TEXT = 3, CBOR_ARRAY = 4, CBOR_MAP = 5 };

/* From this value on, the first byte says how many follow. */
#define CBOR_LONG 24

/* This is all of CBOR that a pack needs.  Debian 12 has no static build of a library for it. */
static void put_head(struct buffer *out, enum cbor_type type, u64 value)
{
	int order = (value > UINT8_MAX) + (value > UINT16_MAX) + (value > UINT32_MAX);

	buffer_uint(out, type << 5 | (value < CBOR_LONG ? value : CBOR_LONG + (u64)order), 1);
	for (int left = value < CBOR_LONG ? 0 : 1 << order; left--;)
		buffer_uint(out, value >> 8 * left & UINT8_MAX, 1);
}

static void put_text(struct buffer *out, const char *text)
{
	put_head(out, CBOR_TEXT, strlen(text));
	buffer_append(out, text, strlen(text));
}

static void put_member(struct buffer *out, const char *name, enum cbor_type type, u64 value)
{
	put_text(out, name);
	put_head(out, type, value);
}

static void put_header(struct buffer *out, u64 wall_ns, u32 digest)
{
	static const u8 magic[] = {
		0x10, 0x54, 0x3c, 0xb8, 0x60, 0xdb, 0x49, 0x45,
		0xa1, 0xd5, 0xde, 0xa7, 0xd2, 0x3b, 0x05, 0x49,
	};

	put_head(out, CBOR_MAP, 2);
	put_member(out, "header", CBOR_MAP, 5);
	put_member(out, "magic", CBOR_ARRAY, sizeof(magic));
	for (size_t i = 0; i < sizeof(magic); i++)
		put_head(out, CBOR_NUMBER, magic[i]);
	put_member(out, "major_number", CBOR_NUMBER, 0);
	put_member(out, "minor_number", CBOR_NUMBER, 1);
	put_member(out, "date", CBOR_MAP, 2);
	put_member(out, "secs_since_epoch", CBOR_NUMBER, wall_ns / NSEC_PER_SEC);
	put_member(out, "nanos_since_epoch", CBOR_NUMBER, wall_ns % NSEC_PER_SEC);
	put_member(out, "digest", CBOR_NUMBER, digest);
}

/* As Linux's stat() gives it. */
static u64 device_number(const struct plan_file *file)
{
	return (u64)file->major << 8 | (file->minor & 0xff) | (u64)(file->minor & ~0xffU) << 12;
}

static int ascending(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

static void put_filesystems(struct buffer *out, const struct plan *plan, u32 page_size)
{
	VECTOR(u64) devices = {};
	struct lookup lookup = {};

	vector_for_each(file, &plan->files) {
		u64 device = device_number(file);

		lookup_add(&lookup, &devices, &device, sizeof(device));
	}
	vector_sort(&devices, ascending);
	put_member(out, "filesystems", CBOR_MAP, 1);
	put_member(out, "map", CBOR_MAP, devices.count);
	vector_for_each(device, &devices) {
		put_head(out, CBOR_NUMBER, *device);
		put_head(out, CBOR_MAP, 1);
		put_member(out, "block_size", CBOR_NUMBER, page_size);
	}
	lookup_free(&lookup);
	vector_free(&devices);
}

static void put_files(struct buffer *out, const struct plan *plan)
{
	put_member(out, "inode_map", CBOR_MAP, 1);
	put_member(out, "map", CBOR_MAP, plan->files.count);
	vector_for_each(file, &plan->files) {
		put_head(out, CBOR_NUMBER, file - plan->files.items);
		put_head(out, CBOR_MAP, 4);
		put_member(out, "inode_number", CBOR_NUMBER, file->inode);
		put_member(out, "file_size", CBOR_NUMBER, file->size);
		put_member(out, "paths", CBOR_ARRAY, 1);
		put_text(out, file->path);
		put_member(out, "device_number", CBOR_NUMBER, device_number(file));
	}
}

static void put_reads(struct buffer *out, const struct plan *plan)
{
	put_member(out, "records", CBOR_ARRAY, plan->reads.count);
	vector_for_each(read, &plan->reads) {
		put_head(out, CBOR_MAP, 4);
		put_member(out, "file_id", CBOR_NUMBER, read->file);
		put_member(out, "offset", CBOR_NUMBER, read->offset);
		put_member(out, "length", CBOR_NUMBER,
			   min(read->size, plan->files.items[read->file].size - read->offset));
		put_member(out, "timestamp", CBOR_NUMBER, read->need_ns);
	}
}

/* The digest is that of the pack with a digest of 0. */
static void write_pack(FILE *out, const struct plan *plan, const struct model *model)
{
	struct buffer header = {}, body = {};
	u32 digest;

	put_member(&body, "inner", CBOR_MAP, 3);
	put_filesystems(&body, plan, model->page_size);
	put_files(&body, plan);
	put_reads(&body, plan);

	put_header(&header, model->wall_ns, 0);
	digest = crc32_z(crc32_z(0, header.data, header.size), body.data, body.size);
	header.size = 0;
	put_header(&header, model->wall_ns, digest);

	fwrite(header.data, 1, header.size, out);
	fwrite(body.data, 1, body.size, out);
	buffer_free(&header);
	buffer_free(&body);
}

int pack_write(FILE *out, const struct selection *selection)
{
	const struct model *model = selection->model;
	AUTO_FREE bool *files = xcalloc(model->files.count + 1, sizeof(*files));
	CLEANUP(plan_free) struct plan plan = {};
	struct selection named = *selection;

	/* One path that is not UTF-8 would make Android refuse the whole pack. */
	for (size_t i = 0; i < model->files.count; i++) {
		const struct model_file *file = &model->files.items[i];
		const char *path = file->entry_name ? model->files.items[file->archive].path : file->path;

		files[i] = selection->files[i] && utf8_valid(path);
		if (selection->files[i] && !files[i] && !file->entry_name)
			notice("%s is left out: a pack takes only paths in UTF-8", path);
	}
	named.files = files;
	if (plan_add(&plan, &named, "this recording"))
		return -1;
	plan_complete(&plan, UINT64_MAX);
	if (!plan.reads.count)
		return fail("the pack would be empty, as no page was loaded and used: record with --cold");
	write_pack(out, &plan, model);
	return 0;
}
