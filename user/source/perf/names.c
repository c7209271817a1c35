// SPDX-License-Identifier: GPL-2.0
#include "source/perf/names.h"

#include <stdio.h>
#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"

#define BUILD_ID_HEADER_SIZE	8
#define BUILD_ID_SIZE		20
#define BUILD_ID_HAS_SIZE	(1U << 15)
/* Data and modules lie between the kernel's functions, and a table may omit them. */
#define MAX_KERNEL_FUNCTION	(1U << 20)
#define MAX_KALLSYMS_LINE	1024

/* The fields of simpleperf's FileFeature message, and of those within it. */
enum { FILE_PATH = 1, FILE_KIND, FILE_CODE_ADDRESS, FILE_SYMBOL, FILE_ELF = 6 };
enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE, SYMBOL_NAME };
enum { ELF_CODE_OFFSET = 1 };

enum { WIRE_NUMBER, WIRE_FIXED64, WIRE_BYTES, WIRE_FIXED32 = 5 };

struct field {
	u64 number;
	u64 value;
	struct cursor contents;
};

static struct perf_binary *binary_at(struct perf_names *names, const char *path)
{
	u32 number = index_add(&names->paths, path, strlen(path), NULL);

	return vector_at(&names->binaries, number);
}

/* Takes @size bytes as a cursor of their own, which has failed if they are not there. */
static struct cursor take_part(struct cursor *in, u64 size)
{
	const u8 *data = cursor_take(in, size);
	struct cursor part = cursor_over(data, data ? size : 0);

	part.failed = !data;
	return part;
}

bool perf_names_read_build_ids(struct perf_names *names, struct bytes feature)
{
	struct cursor in = cursor_over(feature.data, feature.size);

	while (cursor_left(&in)) {
		u64 header = cursor_uint(&in, BUILD_ID_HEADER_SIZE);
		u16 misc = header >> 32, size = header >> 48;
		struct cursor entry = take_part(&in, (u64)size - BUILD_ID_HEADER_SIZE);
		struct bytes id;
		const char *path;

		cursor_take(&entry, 4);	/* the pid */
		id.data = cursor_take(&entry, BUILD_ID_SIZE);
		id.size = cursor_uint(&entry, 4) & UINT8_MAX;
		if (!(misc & BUILD_ID_HAS_SIZE) || id.size > BUILD_ID_SIZE)
			id.size = BUILD_ID_SIZE;
		path = cursor_string(&entry);
		if (entry.failed)
			return false;
		id.data = index_key(&names->strings, index_add(&names->strings, id.data, id.size, NULL));
		binary_at(names, path)->build_id = id;
	}
	return !in.failed;
}

/* Takes over the symbols of @read. */
static void keep_file(struct perf_names *names, const char *path, struct perf_binary *read)
{
	struct perf_binary *binary;

	if (read->kind == PERF_BINARY_KERNEL) {
		vector_for_each(symbol, &read->symbols)
			*vector_push(&names->kernel) = *symbol;
		vector_free(&read->symbols);
		return;
	}
	binary = binary_at(names, path);
	vector_free(&binary->symbols);
	read->build_id = binary->build_id;
	*binary = *read;
}

static bool read_file(struct perf_names *names, struct cursor in)
{
	const char *path = cursor_string(&in);
	struct perf_binary binary = { .kind = cursor_uint(&in, 4) };

	binary.code_address = cursor_uint(&in, 8);
	for (u32 count = cursor_uint(&in, 4); count && !in.failed; count--) {
		struct perf_symbol *symbol = vector_push(&binary.symbols);

		symbol->address = cursor_uint(&in, 8);
		symbol->size = cursor_uint(&in, 4);
		symbol->name = index_intern(&names->strings, cursor_string(&in));
	}
	binary.has_code_offset = binary.kind == PERF_BINARY_ELF && cursor_left(&in);
	if (binary.has_code_offset)
		binary.code_offset = cursor_uint(&in, 8);
	keep_file(names, path, &binary);
	return !in.failed;
}

static bool next_field(struct cursor *in, struct field *field)
{
	u64 tag;

	if (!cursor_left(in))
		return false;
	tag = cursor_uleb128(in);
	*field = (struct field){ .number = tag >> 3, .contents = cursor_over(NULL, 0) };
	switch (tag & 7) {
	case WIRE_NUMBER:
		field->value = cursor_uleb128(in);
		break;
	case WIRE_BYTES:
		field->contents = take_part(in, cursor_uleb128(in));
		break;
	case WIRE_FIXED64:
	case WIRE_FIXED32:
		field->value = cursor_uint(in, (tag & 7) == WIRE_FIXED64 ? 8 : 4);
		break;
	default:
		in->failed = true;
	}
	return !in->failed;
}

static const char *text_of(struct perf_names *names, const struct cursor *contents)
{
	AUTO_FREE char *text = xcalloc(contents->size + 1, 1);

	return index_intern(&names->strings, memcpy(text, contents->data, contents->size));
}

static bool read_symbol_message(struct perf_names *names, struct cursor in,
				struct perf_symbol *symbol)
{
	struct field field;

	symbol->name = "";
	while (next_field(&in, &field)) {
		if (field.number == SYMBOL_ADDRESS)
			symbol->address = field.value;
		else if (field.number == SYMBOL_SIZE)
			symbol->size = field.value;
		else if (field.number == SYMBOL_NAME)
			symbol->name = text_of(names, &field.contents);
	}
	return !in.failed;
}

static bool read_elf_message(struct cursor in, struct perf_binary *binary)
{
	struct field field;

	binary->has_code_offset = true;
	while (next_field(&in, &field))
		if (field.number == ELF_CODE_OFFSET)
			binary->code_offset = field.value;
	return !in.failed;
}

static bool read_file_message(struct perf_names *names, struct cursor in)
{
	struct perf_binary binary = {};
	const char *path = "";
	struct field field;
	bool valid = true;

	while (valid && next_field(&in, &field)) {
		if (field.number == FILE_PATH)
			path = text_of(names, &field.contents);
		else if (field.number == FILE_KIND)
			binary.kind = field.value;
		else if (field.number == FILE_CODE_ADDRESS)
			binary.code_address = field.value;
		else if (field.number == FILE_SYMBOL)
			valid = read_symbol_message(names, field.contents, vector_push(&binary.symbols));
		else if (field.number == FILE_ELF)
			valid = read_elf_message(field.contents, &binary);
	}
	keep_file(names, path, &binary);
	return valid && !in.failed;
}

static bool read_each(struct perf_names *names, struct bytes feature,
		      bool (*read)(struct perf_names *names, struct cursor in))
{
	struct cursor in = cursor_over(feature.data, feature.size);

	while (cursor_left(&in))
		if (!read(names, take_part(&in, cursor_uint(&in, 4))))
			return false;
	return true;
}

bool perf_names_read_files(struct perf_names *names, struct bytes feature)
{
	return read_each(names, feature, read_file);
}

bool perf_names_read_file_messages(struct perf_names *names, struct bytes feature)
{
	return read_each(names, feature, read_file_message);
}

/* "ffffffffc0a01000 t ext4_readpage\t[ext4]" */
static void read_kallsyms_line(struct perf_names *names, char *line)
{
	char *rest, *name;
	u64 address = strtoull(line, &rest, 16);

	if (!address || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
		return;
	name = rest + 3;
	name[strcspn(name, "\n")] = '\0';
	/* As the kernel itself prints it. */
	rest = strchr(name, '\t');
	if (rest)
		*rest = ' ';
	if (*name != '$')
		*vector_push(&names->kernel) = (struct perf_symbol){
			.address = address,
			.name = strcmp(name, "_etext") ? index_intern(&names->strings, name) : NULL,
		};
}

void perf_names_read_kallsyms(struct perf_names *names, struct bytes text)
{
	char line[MAX_KALLSYMS_LINE];
	size_t length = 0;

	for (size_t i = 0; i <= text.size; i++) {
		if (i == text.size || text.data[i] == '\n') {
			line[length] = '\0';
			read_kallsyms_line(names, line);
			length = 0;
		} else if (length < sizeof(line) - 1) {
			line[length++] = (char)text.data[i];
		}
	}
}

void perf_names_read_running_kernel(struct perf_names *names)
{
	FILE *in = fopen("/proc/kallsyms", "r");
	char line[MAX_KALLSYMS_LINE];

	if (!in)
		return;
	while (fgets(line, sizeof(line), in))
		read_kallsyms_line(names, line);
	fclose(in);
}

static size_t underscores(const struct perf_symbol *symbol)
{
	return symbol->name ? strspn(symbol->name, "_") : SIZE_MAX;
}

/* Of those at one address the last wins, which should not be a label like __irqentry_text_start. */
static int by_address(const void *left, const void *right)
{
	const struct perf_symbol *a = left, *b = right;

	return compare(a->address, b->address) ?: compare(underscores(b), underscores(a)) ?:
	       strcmp(b->name ?: "", a->name ?: "");
}

void perf_names_sort(struct perf_names *names)
{
	vector_sort(&names->kernel, by_address);
}

const struct perf_binary *perf_names_binary(const struct perf_names *names, const char *path)
{
	u32 number = index_find(&names->paths, path, strlen(path));

	return number == NO_ID ? NULL : &names->binaries.items[number];
}

const char *perf_names_kernel(const struct perf_names *names, u64 address)
{
	const struct perf_symbol *symbol = names->kernel.items;
	size_t count = names->kernel.count;

	if (!count)
		return NULL;
	for (; count > 1; count -= count / 2)
		if (symbol[count / 2].address <= address)
			symbol += count / 2;
	return address - symbol->address < (symbol->size ?: MAX_KERNEL_FUNCTION) ? symbol->name : NULL;
}

u64 perf_names_kernel_address(const struct perf_names *names, const char *name)
{
	vector_for_each(symbol, &names->kernel)
		if (symbol->name && !strcmp(symbol->name, name))
			return symbol->address;
	return 0;
}

void perf_names_free(struct perf_names *names)
{
	vector_for_each(binary, &names->binaries)
		vector_free(&binary->symbols);
	vector_free(&names->binaries);
	vector_free(&names->kernel);
	index_free(&names->paths);
	index_free(&names->strings);
}
