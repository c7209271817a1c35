// SPDX-License-Identifier: GPL-2.0
/* The format is in source.android.com/docs/core/runtime/dex-format, and in ART's libdexfile. */
#include "symbolize/art/dex.h"

#include <string.h>
#include <unistd.h>

#include "base/bisect.h"
#include "base/cursor.h"
#include "base/memory.h"

#define HEADER_SIZE		0x78
#define VERSION_OFFSET		4
#define STRINGS_OFFSET		0x38
#define METHOD_IDS_OFFSET	0x58
/* From this version on, several files can share a container, which offsets then count from. */
#define CONTAINER_VERSION	"041"
#define CLASS_SIZE		32ULL
#define CLASS_DATA_OFFSET	24
#define METHOD_ID_SIZE		8ULL
#define CODE_HEADER_SIZE	16
#define COMPACT_HEADER_SIZE	4
#define COMPACT_COUNT_SHIFT	5
#define COMPACT_HAS_LONG_COUNT	(1U << 4)
#define MAX_NUMBER_SIZE		5
/* A file has at most 65,536 each of classes, fields and methods. */
#define MAX_IDS			65536
#define MAX_NAME_SIZE		1024

/* Up to @size bytes, which last until the next read. */
static struct cursor read_at(struct dex *dex, u64 offset, size_t size)
{
	ssize_t got;

	if (dex->fd < 0)
		return offset < dex->copy.size ?
		       cursor_over(dex->copy.data + offset, min(size, dex->copy.size - offset)) :
		       cursor_over(NULL, 0);
	got = pread(dex->fd, buffer_reserve(&dex->scratch, size), size, (off_t)(dex->start + offset));
	return cursor_over(dex->scratch.data, max(got, 0));
}

static u32 number_at(struct dex *dex, u64 offset, size_t size)
{
	struct cursor in = read_at(dex, offset, size);

	return cursor_uint(&in, size);
}

static struct dex_table take_table(struct cursor *in)
{
	u32 count = cursor_uint(in, 4);

	return (struct dex_table){ count, cursor_uint(in, 4) };
}

static void add_methods(struct dex *dex, struct cursor *in, u64 count)
{
	for (u32 number = 0, code; count && !in->failed; count--) {
		number += cursor_uleb128(in);
		cursor_uleb128(in);	/* the access flags */
		code = cursor_uleb128(in);
		if (code)
			*vector_push(&dex->methods) = (struct dex_method){ code, number, 0 };
	}
}

/* Four counts, then two numbers for each field and three for each method. */
static void add_class(struct dex *dex, u64 offset, u64 *nr_members)
{
	struct cursor in = read_at(dex, offset, 4ULL * MAX_NUMBER_SIZE);
	u64 counts[4], nr_fields, nr_methods;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = (u32)cursor_uleb128(&in);
	nr_fields = counts[0] + counts[1];
	nr_methods = counts[2] + counts[3];
	*nr_members += nr_fields + nr_methods;
	if (in.failed || *nr_members > 2ULL * MAX_IDS)
		return;
	in = read_at(dex, offset + in.position, (2 * nr_fields + 3 * nr_methods) * MAX_NUMBER_SIZE);
	for (u64 i = 0; i < 2 * nr_fields; i++)
		cursor_uleb128(&in);
	add_methods(dex, &in, counts[2]);
	add_methods(dex, &in, counts[3]);
}

static int by_code(const void *left, const void *right)
{
	const struct dex_method *a = left, *b = right;

	return compare(a->code, b->code) ?: compare(b->number, a->number);
}

static void read_methods(struct dex *dex)
{
	struct cursor in = read_at(dex, 0, HEADER_SIZE);
	struct dex_table classes, data;
	u64 nr_members = 0;

	dex->is_read = true;
	if (in.size < HEADER_SIZE)
		return;
	dex->is_compact = !memcmp(in.data, "cdex", VERSION_OFFSET);
	if (!dex->is_compact && memcmp(in.data, "dex\n", VERSION_OFFSET) != 0)
		return;
	cursor_seek(&in, STRINGS_OFFSET);
	dex->strings = take_table(&in);
	dex->types = take_table(&in);
	cursor_seek(&in, METHOD_IDS_OFFSET);
	dex->method_ids = take_table(&in);
	classes = take_table(&in);
	data = take_table(&in);
	if (dex->is_compact)
		dex->data = data.offset;
	else if (memcmp(in.data + VERSION_OFFSET, CONTAINER_VERSION, strlen(CONTAINER_VERSION)) >= 0 &&
		 take_table(&in).offset)
		return;

	for (u32 i = 0; i < min(classes.count, MAX_IDS); i++) {
		u64 offset;

		in = read_at(dex, classes.offset + i * CLASS_SIZE + CLASS_DATA_OFFSET, 4);
		offset = cursor_uint(&in, 4);
		if (in.failed)
			break;
		if (offset)
			add_class(dex, dex->data + offset, &nr_members);
	}
	vector_sort(&dex->methods, by_code);
}

/* Instructions are counted in units of two bytes. */
static u64 end_of_code(struct dex *dex, u64 code)
{
	u64 at = dex->data + code, packed, count;

	if (!dex->is_compact)
		return code + CODE_HEADER_SIZE + 2ULL * number_at(dex, at + CODE_HEADER_SIZE - 4, 4);
	packed = number_at(dex, at + 2, 2);
	count = packed >> COMPACT_COUNT_SHIFT;
	if (packed & COMPACT_HAS_LONG_COUNT)
		count += number_at(dex, at - 2, 2) + ((u64)number_at(dex, at - 4, 2) << 16);
	return code + COMPACT_HEADER_SIZE + 2 * count;
}

static const struct dex_method *find_method(struct dex *dex, u64 offset)
{
	struct dex_method *method;
	size_t count;

	if (!dex->is_read)
		read_methods(dex);
	if (offset < dex->data)
		return NULL;
	offset -= dex->data;
	count = vector_bisect(each, &dex->methods, each->code <= offset);
	if (!count)
		return NULL;
	method = &dex->methods.items[count - 1];
	if (!method->end)
		method->end = end_of_code(dex, method->code);
	return offset < method->end ? method : NULL;
}

bool dex_has_method(struct dex *dex, u64 offset)
{
	return find_method(dex, offset);
}

static char *read_string(struct dex *dex, u32 number)
{
	struct cursor in;

	if (number >= dex->strings.count)
		return NULL;
	in = read_at(dex, (u64)dex->data + number_at(dex, dex->strings.offset + 4ULL * number, 4),
		     MAX_NAME_SIZE);
	cursor_uleb128(&in);	/* its length in UTF-16 */
	return cursor_left(&in) ? xasprintf("%.*s", (int)cursor_left(&in), in.data + in.position) : NULL;
}

char *dex_method_name(struct dex *dex, u64 offset)
{
	const struct dex_method *method = find_method(dex, offset);
	AUTO_FREE char *class = NULL;
	AUTO_FREE char *name = NULL;
	u64 id, type;

	if (!method || method->number >= dex->method_ids.count)
		return NULL;
	id = dex->method_ids.offset + method->number * METHOD_ID_SIZE;
	type = number_at(dex, id, 2);
	if (type < dex->types.count)
		class = read_string(dex, number_at(dex, dex->types.offset + 4 * type, 4));
	name = read_string(dex, number_at(dex, id + 4, 4));
	if (!class || !name || *class != 'L')
		return NULL;
	/* It was "Lcom/example/Main;". */
	class[strcspn(class, ";")] = '\0';
	for (char *slash = class; (slash = strchr(slash, '/'));)
		*slash = '.';
	/* Compilers store equal code once. */
	return xasprintf("%s.%s%s", class + 1, name,
			 method > dex->methods.items && method[-1].code == method->code ?
			 " or a method with the same code" : "");
}

void dex_deinit(struct dex *dex)
{
	vector_free(&dex->methods);
	buffer_free(&dex->scratch);
	buffer_free(&dex->copy);
}
