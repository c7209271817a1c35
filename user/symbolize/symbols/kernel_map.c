// SPDX-License-Identifier: GPL-2.0
#include "symbolize/symbols/kernel_map.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/bisect.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/text_file.h"
#include "symbolize/symbols/table.h"

#define MAX_TEXT_SIZE	(64U << 20)
/* KASLR moves the kernel by whole pages at the least. */
#define SLIDE_ALIGNMENT	4096
#define THE_WAY_OUT	"give the vmlinux or System.map of the recorded kernel"

static void add_entry(struct kernel_map *map, u64 address, const char *name)
{
	*vector_push(&map->entries) = (struct kernel_map_entry){
		.address = address,
		.name = name ? map->names.size : NO_ID,
	};
	if (name)
		buffer_append(&map->names, name, strlen(name) + 1);
}

static void read_vmlinux(struct kernel_map *map, const struct image *image)
{
	struct symbol_table table;

	symbol_table_init(&table, image, SHT_SYMTAB);
	vector_for_each(symbol, &table.symbols) {
		AUTO_FREE char *name = symbol_table_name(&table, symbol);

		add_entry(map, symbol->start, name);
		add_entry(map, symbol->start + symbol->size, NULL);
	}
	symbol_table_deinit(&table);
}

/* "ffffffff81000000 T _text" */
static void read_line(struct kernel_map *map, char *line)
{
	char *rest, *type, *name;
	u64 address = strtoull(line, &rest, 16);

	if (!address || !isblank(*rest))
		return;
	type = strtok_r(rest, " \t", &rest);
	name = strtok_r(NULL, " \t", &rest);
	if (!name || type[1] || *name == '$')
		return;
	if (!strchr("tTwW", *type) || !strcmp(name, "_etext") || !strcmp(name, "_einittext"))
		name = NULL;
	add_entry(map, address, name);
}

static int read_system_map(struct kernel_map *map, int fd)
{
	struct buffer text = {};
	int result = read_rest(fd, &text);
	char *rest;

	text_normalize(&text);
	rest = (char *)text.data;
	for (char *line; !result && (line = strsep(&rest, "\n"));)
		read_line(map, line);
	buffer_free(&text);
	return result;
}

static int read_file(struct kernel_map *map, const char *path)
{
	struct stat status;
	int fd = open_regular(path, &status), error = 0;
	struct image *image;

	if (fd < 0)
		return fail("cannot open %s: %s: " THE_WAY_OUT, path,
			    errno == EINVAL ? "Not a regular file" : strerror(errno));
	image = image_from_file(fd, 0, status.st_size);
	if (image)
		read_vmlinux(map, image);
	else if (status.st_size <= MAX_TEXT_SIZE && read_system_map(map, fd))
		error = errno;
	image_free(image);
	close(fd);
	if (error)
		return fail("cannot read %s: %s: check the disk", path, strerror(error));
	if (!map->names.size)
		return fail("%s has no symbols, being stripped, compressed or another kind of file: " THE_WAY_OUT,
			    path);
	return 0;
}

/* Of those at one address the last wins, and that must be a name if there is any. */
static int by_address(const void *left, const void *right)
{
	const struct kernel_map_entry *a = left, *b = right;

	return compare(a->address, b->address) ?: compare(a->name + 1, b->name + 1);
}

static const char *name_of(const struct kernel_map *map, const struct kernel_map_entry *entry)
{
	return entry->name == NO_ID ? NULL : (const char *)map->names.data + entry->name;
}

static int find_slide(struct kernel_map *map, const char *path, const char *anchor, u64 address)
{
	vector_for_each(entry, &map->entries) {
		if (strcmp(name_of(map, entry) ?: "", anchor) != 0)
			continue;
		/* A pointer to Thumb code is odd. */
		map->slide = (address & ~1ULL) - (entry->address & ~1ULL);
		if (map->slide % SLIDE_ALIGNMENT)
			return fail("%s is of another build, as it has %s elsewhere: " THE_WAY_OUT,
				    path, anchor);
		return 0;
	}
	return fail("%s is of another build, as it lacks %s: " THE_WAY_OUT, path, anchor);
}

int kernel_map_load(struct kernel_map *map, const char *path, const char *anchor,
		    u64 anchor_address)
{
	*map = (struct kernel_map){};
	if (read_file(map, path) ||
	    (anchor_address && *anchor && find_slide(map, path, anchor, anchor_address))) {
		kernel_map_free(map);
		return -1;
	}
	vector_sort(&map->entries, by_address);
	return 0;
}

void kernel_map_free(struct kernel_map *map)
{
	vector_free(&map->entries);
	buffer_free(&map->names);
}

const char *kernel_map_name(const struct kernel_map *map, u64 return_address)
{
	/* A call can be the last instruction of its function. */
	u64 address = return_address - 1 - map->slide;
	size_t count = vector_bisect(entry, &map->entries, entry->address <= address);

	/* Above the last symbol are the modules. */
	if (!count || count == map->entries.count)
		return NULL;
	return name_of(map, &map->entries.items[count - 1]);
}
