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
#include "symbolize/elf/binary.h"

#define MAX_TEXT_SIZE	(64U << 20)
/* KASLR moves the kernel by whole pages at the least. */
#define SLIDE_ALIGNMENT	4096
#define THE_WAY_OUT	"give the vmlinux or System.map of the recorded kernel"

static void add_symbol(struct kernel_map *map, u64 address, const char *name)
{
	*vector_push(&map->symbols) = (struct kernel_symbol){
		.address = address,
		.name = name ? map->names.size : NO_ID,
	};
	if (name)
		buffer_append(&map->names, name, strlen(name) + 1);
}

static void add_function(u64 start, u64 size, const char *name, void *map)
{
	add_symbol(map, start, name);
	add_symbol(map, start + size, NULL);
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
	add_symbol(map, address, name);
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

	if (fd < 0)
		return fail("cannot open %s: %s: " THE_WAY_OUT, path,
			    errno == EINVAL ? "Not a regular file" : strerror(errno));
	if (!binary_list_functions(fd, status.st_size, add_function, map) &&
	    status.st_size <= MAX_TEXT_SIZE && read_system_map(map, fd))
		error = errno;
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
	const struct kernel_symbol *a = left, *b = right;

	return compare(a->address, b->address) ?: compare(a->name + 1, b->name + 1);
}

static const char *name_of(const struct kernel_map *map, const struct kernel_symbol *symbol)
{
	return symbol->name == NO_ID ? NULL : (const char *)map->names.data + symbol->name;
}

static int find_slide(struct kernel_map *map, const char *path, const char *anchor, u64 address)
{
	vector_for_each(symbol, &map->symbols) {
		if (strcmp(name_of(map, symbol) ?: "", anchor) != 0)
			continue;
		/* A pointer to Thumb code is odd. */
		map->slide = (address & ~1ULL) - (symbol->address & ~1ULL);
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
	vector_sort(&map->symbols, by_address);
	return 0;
}

void kernel_map_free(struct kernel_map *map)
{
	vector_free(&map->symbols);
	buffer_free(&map->names);
}

const char *kernel_map_name(const struct kernel_map *map, u64 return_address)
{
	/* A call can be the last instruction of its function. */
	u64 address = return_address - 1 - map->slide;
	size_t count = vector_bisect(symbol, &map->symbols, symbol->address <= address);

	/* Above the last symbol are the modules. */
	if (!count || count == map->symbols.count)
		return NULL;
	return name_of(map, &map->symbols.items[count - 1]);
}
