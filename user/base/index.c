// SPDX-License-Identifier: GPL-2.0
#include "base/index.h"

#include <string.h>

#include "base/memory.h"

#define BLOCK_SIZE	16384
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 29;
}

u64 hash_bytes(const void *bytes, size_t size)
{
	const u8 *data = bytes;
	u64 hash = size, word;

	for (; size >= sizeof(word); data += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, data, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *data++;
	return mix(hash, word) * GOLDEN_RATIO;
}

static u32 hash_key(const void *key, size_t size)
{
	return hash_bytes(key, size) >> 32;
}

/* The key's slot, or the empty one where it belongs. */
static u32 *find_slot(const struct index *index, const struct index_key *wanted)
{
	size_t mask = index->nr_slots - 1;

	for (size_t i = wanted->hash & mask;; i = (i + 1) & mask) {
		const struct index_key *key;

		if (!index->slots[i])
			return &index->slots[i];
		key = &index->keys.items[index->slots[i] - 1];
		if (key->hash == wanted->hash && key->size == wanted->size &&
		    (!key->size || !memcmp(key->data, wanted->data, key->size)))
			return &index->slots[i];
	}
}

static void add_slots(struct index *index)
{
	free(index->slots);
	index->nr_slots = index->nr_slots ? index->nr_slots * 2 : 16;
	index->slots = xcalloc(index->nr_slots, sizeof(*index->slots));
	for (size_t i = 0; i < index->keys.count; i++)
		*find_slot(index, &index->keys.items[i]) = i + 1;
}

static const void *keep_copy(struct index *index, const void *key, size_t size)
{
	size_t padded = DIV_ROUND_UP(size, 8) * 8;
	u8 *copy;

	if (!index->room || padded > index->room_size) {
		index->room_size = max(padded, min(BLOCK_SIZE, 16 * index->nr_slots));
		index->room = xcalloc(1, index->room_size);
		*vector_push(&index->blocks) = index->room;
	}
	copy = index->room;
	index->room += padded;
	index->room_size -= padded;
	return size ? memcpy(copy, key, size) : copy;
}

u32 index_add(struct index *index, const void *key, size_t size, bool *added)
{
	struct index_key wanted = { key, size, hash_key(key, size) };
	u32 *slot;

	if (index->keys.count * 2 >= index->nr_slots)
		add_slots(index);
	slot = find_slot(index, &wanted);
	if (added)
		*added = !*slot;
	if (!*slot) {
		wanted.data = keep_copy(index, key, size);
		*vector_push(&index->keys) = wanted;
		*slot = index->keys.count;
	}
	return *slot - 1;
}

u32 index_find(const struct index *index, const void *key, size_t size)
{
	struct index_key wanted = { key, size, hash_key(key, size) };

	return index->nr_slots ? *find_slot(index, &wanted) - 1 : NO_ID;
}

const void *index_key(const struct index *index, u32 number)
{
	return index->keys.items[number].data;
}

const char *index_intern(struct index *index, const char *text)
{
	return index_key(index, index_add(index, text, strlen(text) + 1, NULL));
}

void index_free(struct index *index)
{
	vector_for_each(block, &index->blocks)
		free(*block);
	vector_free(&index->blocks);
	vector_free(&index->keys);
	free(index->slots);
	*index = (struct index){};
}

static u32 *probe(const struct lookup *lookup, const u8 *items, size_t item_size, const void *key,
		  size_t key_size)
{
	size_t mask = lookup->nr_slots - 1, i = hash_key(key, key_size) & mask;

	while (lookup->slots[i] && memcmp(items + (lookup->slots[i] - 1) * item_size, key, key_size) != 0)
		i = (i + 1) & mask;
	return &lookup->slots[i];
}

u32 *lookup_slot(struct lookup *lookup, const void *items, size_t count, size_t item_size,
		 const void *key, size_t key_size)
{
	if (count * 2 >= lookup->nr_slots) {
		free(lookup->slots);
		for (lookup->nr_slots = 16; count * 2 >= lookup->nr_slots;)
			lookup->nr_slots *= 2;
		lookup->slots = xcalloc(lookup->nr_slots, sizeof(*lookup->slots));
		for (size_t i = 0; i < count; i++)
			*probe(lookup, items, item_size, (const u8 *)items + i * item_size, key_size) = i + 1;
	}
	return probe(lookup, items, item_size, key, key_size);
}

void lookup_free(struct lookup *lookup)
{
	free(lookup->slots);
	*lookup = (struct lookup){};
}
