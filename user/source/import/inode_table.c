// SPDX-License-Identifier: GPL-2.0
#include "source/import/inode_table.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text_file.h"

#define SCHEMA_KEY	"pagetrail_inodes"
#define SCHEMA		1
#define MAX_TABLE_SIZE	(64U << 20)
#define HEX_DIGITS	"0123456789abcdefABCDEF"
#define THE_WAY_OUT	"'filemap_catch -d' writes one, and docs/import.md has the schema"

void inode_table_add(struct inode_table *table, const struct perf_inode *inode, const char *path,
		     u64 size)
{
	u32 number = index_add(&table->keys, inode, sizeof(*inode), NULL);

	*vector_at(&table->rows, number) = (struct inode_row){ index_intern(&table->paths, path), size };
}

/* Takes a decimal number and the character @end after it. */
static bool take_number(const char **text, char end, u64 *number)
{
	char *rest;

	if (!*text || !isdigit((u8)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, &rest, 10);
	*text = rest + 1;
	return !errno && *rest == end;
}

/* As text, since not every JSON library keeps 64 bits of a number. */
static bool read_number(const json_t *value, u64 *number)
{
	const char *text = json_string_value(value);

	if (!json_is_integer(value))
		return take_number(&text, '\0', number);
	*number = json_integer_value(value);
	return json_integer_value(value) >= 0;
}

static bool read_key(const json_t *row, struct perf_inode *key)
{
	const char *device = json_string_value(json_object_get(row, "dev"));
	u64 major, minor;

	if (!take_number(&device, ':', &major) || !take_number(&device, '\0', &minor))
		return false;
	*key = (struct perf_inode){ .major = major, .minor = minor };
	return (major | minor) <= UINT32_MAX && read_number(json_object_get(row, "inode"), &key->number);
}

static char *read_path(const json_t *row)
{
	const char *hex = json_string_value(json_object_get(row, "path_hex"));
	const char *text = json_string_value(json_object_get(row, "path"));
	char *path;

	if (!hex)
		return text ? xstrdup(text) : NULL;
	if (strlen(hex) % 2 || hex[strspn(hex, HEX_DIGITS)])
		return NULL;
	path = xcalloc(strlen(hex) / 2 + 1, 1);
	for (char *next = path; *hex; hex += 2)
		*next++ = (char)strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return path;
}

static bool read_row(struct inode_table *table, const json_t *row)
{
	const json_t *size = json_object_get(row, "size");
	AUTO_FREE char *path = read_path(row);
	struct perf_inode key;
	u64 bytes = 0;

	if (!path || !*path || !read_key(row, &key) ||
	    (size && !json_is_null(size) && !read_number(size, &bytes)))
		return false;
	inode_table_add(table, &key, path, bytes);
	return true;
}

/* Returns what is wrong with it, or NULL. */
static char *read_document(struct inode_table *table, const json_t *document)
{
	const json_t *files = json_object_get(document, "files");

	if (json_integer_value(json_object_get(document, SCHEMA_KEY)) != SCHEMA ||
	    !json_is_array(files))
		return xstrdup("it has another schema");
	for (size_t i = 0; i < json_array_size(files); i++)
		if (!read_row(table, json_array_get(files, i)))
			return xasprintf("file %zu lacks a valid dev, inode, path or size", i + 1);
	return NULL;
}

int inode_table_read(struct inode_table *table, const char *path)
{
	CLEANUP(buffer_free) struct buffer text = {};
	AUTO_FREE char *problem = NULL;
	json_error_t error;
	json_t *document;

	*table = (struct inode_table){};
	if (text_file_read(path, MAX_TABLE_SIZE, &text))
		return fail("cannot read the inode table %s: %s: " THE_WAY_OUT, path,
			    errno == EINVAL ? "Not a regular file" : strerror(errno));
	document = json_loadb((char *)text.data, text.size, JSON_DECODE_ANY, &error);
	problem = document ? read_document(table, document) :
			     xasprintf("line %d is not JSON", max(error.line, 1));
	json_decref(document);
	if (problem) {
		notice("warning: %s is not pagetrail's inode table, as %s, so files that only it could name are shown as dev_inode: " THE_WAY_OUT,
		       path, problem);
		inode_table_free(table);
	}
	return 0;
}

const struct inode_row *inode_table_find(const struct inode_table *table,
					 const struct perf_inode *inode)
{
	u32 number = index_find(&table->keys, inode, sizeof(*inode));

	return number == NO_ID ? NULL : &table->rows.items[number];
}

void inode_table_free(struct inode_table *table)
{
	index_free(&table->keys);
	index_free(&table->paths);
	vector_free(&table->rows);
}
