// SPDX-License-Identifier: GPL-2.0
#include "symbolize/tree.h"

#include <string.h>
#include <zlib.h>

static u32 number(struct tree *tree, struct index *index, const void *key, size_t size,
		  struct record *record)
{
	bool added;
	u32 id = index_add(index, key, size, &added) + 1;

	record->time_ns = tree->time_ns;
	if (added)
		writer_put(tree->writer, record);
	return id;
}

u32 tree_library(struct tree *tree, const char *path, struct bytes build_id)
{
	struct record record = { .type = RECORD_LIBRARY, .library = { path, build_id } };
	struct buffer *key = &tree->key;

	key->size = 0;
	buffer_append(key, path, strlen(path) + 1);
	buffer_append(key, build_id.data, build_id.size);
	return number(tree, &tree->libraries, key->data, key->size, &record);
}

u32 tree_frame(struct tree *tree, const struct record_frame *frame)
{
	struct record record = { .type = RECORD_FRAME, .frame = *frame };
	struct buffer *key = &tree->key;

	key->size = 0;
	buffer_uint(key, frame->kind, 1);
	buffer_uint(key, frame->library, 4);
	buffer_uint(key, frame->address, 8);
	buffer_uleb128(key, (u64)frame->line << 8 | frame->flags);
	/* Names of code can be long.  At one address they differ only where it was made at run time. */
	if (frame->library) {
		buffer_uint(key, crc32(0, (const u8 *)frame->name, strlen(frame->name)), 4);
	} else {
		buffer_append(key, frame->name, strlen(frame->name) + 1);
		buffer_append(key, frame->reason, strlen(frame->reason));
	}
	return number(tree, &tree->frames, key->data, key->size, &record);
}

u32 tree_stack(struct tree *tree, u32 parent, u32 frame)
{
	struct record record = { .type = RECORD_STACK, .stack = { parent, frame } };

	return number(tree, &tree->stacks, &record.stack, sizeof(record.stack), &record);
}

u32 tree_root(struct tree *tree, enum frame_kind kind, const char *name, const char *reason)
{
	struct record_frame frame = { .kind = kind, .name = name, .reason = reason };

	return tree_stack(tree, 0, tree_frame(tree, &frame));
}

void tree_deinit(struct tree *tree)
{
	index_free(&tree->libraries);
	index_free(&tree->frames);
	index_free(&tree->stacks);
	buffer_free(&tree->key);
}
