/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives each distinct key a number: 0, 1, 2... in the order of arrival.  With a
 * vector beside it, it is a hash map.  Keys are copied and compared as bytes, so
 * a structure used as one must have no padding.  A zeroed index is empty.
 */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H

#include "base/vector.h"

struct index_key {
	const void *data;
	u32 size;
	u32 hash;
};

struct index {
	VECTOR(struct index_key) keys;
	u32 *slots;		/* a key's number plus one */
	size_t nr_slots;
	VECTOR(u8 *) blocks;	/* where the copies are */
	u8 *room;
	size_t room_size;
};

/* Returns the key's number.  @added, which may be NULL, tells if it is new. */
u32 index_add(struct index *index, const void *key, size_t size, bool *added);
/* Returns the key's number, or NO_ID. */
u32 index_find(const struct index *index, const void *key, size_t size);
/* The copy of a key: aligned to 8 bytes, and in place until index_free(). */
const void *index_key(const struct index *index, u32 number);
/* Returns the index's one copy of @text. */
const char *index_intern(struct index *index, const char *text);
void index_free(struct index *index);

/*
 * The same for a vector whose items begin with their keys, which saves the copies.
 * Only lookup_add() may add to that vector.  A zeroed lookup is empty.
 */
struct lookup {
	u32 *slots;		/* an item's place plus one */
	size_t nr_slots;
};

/* The place of the item that begins as *@item does.  If there is none, *@item is appended. */
#define lookup_add(lookup, v, item, key_size) ({					\
	u32 *slot_ = lookup_slot(lookup, (v)->items, (v)->count, sizeof(*(v)->items),	\
				 item, key_size);					\
											\
	if (!*slot_) {									\
		*vector_push(v) = *(item);						\
		*slot_ = (v)->count;							\
	}										\
	*slot_ - 1;									\
})

u32 *lookup_slot(struct lookup *lookup, const void *items, size_t count, size_t item_size,
		 const void *key, size_t key_size);
void lookup_free(struct lookup *lookup);

u64 hash_bytes(const void *bytes, size_t size);

#endif
