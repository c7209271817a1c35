// SPDX-License-Identifier: GPL-2.0
/*
 * The pack that Android 16's "prefetch replay" reads.  It is CBOR (RFC 8949).  Android
 * encodes what it has read again to check the digest, so every byte has to be as it
 * would write it: members in its order, keys ascending, numbers in their shortest form.
 */
#include <tinycbor/cbor.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/message.h"
#include "report/formats.h"
#include "report/plan.h"

static CborError append(void *buffer, const void *bytes, size_t size, CborEncoderAppendType type)
{
	(void)type;
	buffer_append(buffer, bytes, size);
	return CborNoError;
}

static void put_number(CborEncoder *map, const char *name, u64 value)
{
	cbor_encode_text_stringz(map, name);
	cbor_encode_uint(map, value);
}

static void open_map(CborEncoder *outer, const char *name, CborEncoder *map, size_t count)
{
	cbor_encode_text_stringz(outer, name);
	cbor_encoder_create_map(outer, map, count);
}

static void open_array(CborEncoder *outer, const char *name, CborEncoder *array, size_t count)
{
	cbor_encode_text_stringz(outer, name);
	cbor_encoder_create_array(outer, array, count);
}

/* As append() cannot fail, a wrong count is the only error that the encoder can have. */
static void close_container(CborEncoder *outer, const CborEncoder *container)
{
	if (cbor_encoder_close_container(outer, container) != CborNoError)
		die("a part of the pack has the wrong count: report this as a bug");
}

static void put_header(CborEncoder *pack, u64 wall_ns, u32 digest)
{
	static const u8 magic[] = {
		0x10, 0x54, 0x3c, 0xb8, 0x60, 0xdb, 0x49, 0x45,
		0xa1, 0xd5, 0xde, 0xa7, 0xd2, 0x3b, 0x05, 0x49,
	};
	CborEncoder header, bytes, date;

	open_map(pack, "header", &header, 5);
	open_array(&header, "magic", &bytes, sizeof(magic));
	for (size_t i = 0; i < sizeof(magic); i++)
		cbor_encode_uint(&bytes, magic[i]);
	close_container(&header, &bytes);
	put_number(&header, "major_number", 0);
	put_number(&header, "minor_number", 1);
	open_map(&header, "date", &date, 2);
	put_number(&date, "secs_since_epoch", wall_ns / NSEC_PER_SEC);
	put_number(&date, "nanos_since_epoch", wall_ns % NSEC_PER_SEC);
	close_container(&header, &date);
	put_number(&header, "digest", digest);
	close_container(pack, &header);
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

static void put_filesystems(CborEncoder *inner, const struct plan *plan, u32 page_size)
{
	CborEncoder filesystems, map, filesystem;
	VECTOR(u64) devices = {};
	struct lookup lookup = {};

	vector_for_each(file, &plan->files) {
		u64 device = device_number(file);

		lookup_add(&lookup, &devices, &device, sizeof(device));
	}
	vector_sort(&devices, ascending);
	open_map(inner, "filesystems", &filesystems, 1);
	open_map(&filesystems, "map", &map, devices.count);
	vector_for_each(device, &devices) {
		cbor_encode_uint(&map, *device);
		cbor_encoder_create_map(&map, &filesystem, 1);
		put_number(&filesystem, "block_size", page_size);
		close_container(&map, &filesystem);
	}
	close_container(&filesystems, &map);
	close_container(inner, &filesystems);
	lookup_free(&lookup);
	vector_free(&devices);
}

static void put_files(CborEncoder *inner, const struct plan *plan)
{
	CborEncoder inodes, map, inode, paths;

	open_map(inner, "inode_map", &inodes, 1);
	open_map(&inodes, "map", &map, plan->files.count);
	vector_for_each(file, &plan->files) {
		cbor_encode_uint(&map, file - plan->files.items);
		cbor_encoder_create_map(&map, &inode, 4);
		put_number(&inode, "inode_number", file->inode);
		put_number(&inode, "file_size", file->size);
		open_array(&inode, "paths", &paths, 1);
		cbor_encode_text_stringz(&paths, file->path);
		close_container(&inode, &paths);
		put_number(&inode, "device_number", device_number(file));
		close_container(&map, &inode);
	}
	close_container(&inodes, &map);
	close_container(inner, &inodes);
}

static void put_reads(CborEncoder *inner, const struct plan *plan)
{
	CborEncoder records, record;

	open_array(inner, "records", &records, plan->reads.count);
	vector_for_each(read, &plan->reads) {
		cbor_encoder_create_map(&records, &record, 4);
		put_number(&record, "file_id", read->file);
		put_number(&record, "offset", read->offset);
		put_number(&record, "length",
			   min(read->size, plan->files.items[read->file].size - read->offset));
		put_number(&record, "timestamp", read->need_ns);
		close_container(&records, &record);
	}
	close_container(inner, &records);
}

static void encode_pack(struct buffer *out, const struct plan *plan, const struct model *model, u32 digest)
{
	CborEncoder encoder, pack, inner;

	out->size = 0;
	cbor_encoder_init_writer(&encoder, append, out);
	cbor_encoder_create_map(&encoder, &pack, 2);
	put_header(&pack, model->wall_ns, digest);
	open_map(&pack, "inner", &inner, 3);
	put_filesystems(&inner, plan, model->page_size);
	put_files(&inner, plan);
	put_reads(&inner, plan);
	close_container(&pack, &inner);
	close_container(&encoder, &pack);
}

/* The digest is that of the pack with a digest of 0. */
static void write_pack(FILE *out, const struct plan *plan, const struct model *model)
{
	CLEANUP(buffer_free) struct buffer pack = {};

	encode_pack(&pack, plan, model, 0);
	encode_pack(&pack, plan, model, crc32_z(0, pack.data, pack.size));
	fwrite(pack.data, 1, pack.size, out);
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
