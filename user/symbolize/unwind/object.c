// SPDX-License-Identifier: GPL-2.0
#include "symbolize/unwind/object.h"

#include "base/memory.h"
#include "symbolize/art/dex.h"
#include "symbolize/symbols/demangle.h"

#define KEY_FIELD_BITS 4

struct object *object_new(struct binary *binary)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->binary = binary;
	if (binary->image)
		object->examiner = examiner_new(binary);
	return object;
}

void object_free(struct object *object)
{
	vector_free(&object->sites);
	index_free(&object->site_keys);
	examiner_free(object->examiner);
	binary_free(object->binary);
	free(object);
}

u32 object_site(struct object *object, enum abi abi, u64 offset, u32 flags)
{
	u64 key = (offset << KEY_FIELD_BITS | abi) << KEY_FIELD_BITS | flags;
	bool added;
	u32 number = index_add(&object->site_keys, &key, sizeof(key), &added);
	struct site *site;

	if (!added)
		return number;
	site = vector_push(&object->sites);
	site->abi = abi;
	site->flags = flags;
	site->offset = offset - site_distance_back(flags);
	site->address = site->offset - object->binary->start;
	site->function = site->address;
	if (object->examiner && object->binary->abi == abi)
		examine_site(object->examiner, site);
	return number;
}

const struct rule *object_fallback_rule(struct object *object, u32 number)
{
	struct site *site = &object->sites.items[number];

	if (!site->fallback_known && site->has_code)
		site->fallback = examine_instructions(object->examiner, site);
	site->fallback_known = true;
	return site->fallback;
}

bool object_is_thumb(struct object *object, u64 offset)
{
	return offset & 2 ||
	       (object->examiner && examine_is_thumb(object->examiner, offset - object->binary->start));
}

char *object_function_name(struct object *object, const struct site *site)
{
	const struct listed_symbol *listed =
		object->listed ? symbol_list_find(object->listed, site->offset) : NULL;
	AUTO_FREE char *name = NULL;

	if (object->dex)
		return dex_method_name(object->dex, site->offset);
	if (listed)
		name = xstrdup(symbol_list_name(object->listed, listed));
	else if (site->has_code || object->is_jit)
		name = binary_function_name(object->binary, site->address);
	return name ? demangle_in(object->binary->path, name) : NULL;
}
