// SPDX-License-Identifier: GPL-2.0
#include "system/maps.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void maps_open(struct maps *maps, u32 pid, bool with_rss)
{
	AUTO_FREE char *path = xasprintf("/proc/%u/%s", pid, with_rss ? "smaps" : "maps");

	*maps = (struct maps){ .file = fopen(path, "re"), .has_rss = with_rss };
}

static bool read_line(struct maps *maps)
{
	return maps->file && getline(&maps->line, &maps->line_size, maps->file) > 0;
}

/* Takes a number and the one character after it. */
static u64 take_number(char **text, int base)
{
	u64 number = strtoull(*text, text, base);

	*text += !!**text;
	return number;
}

/* START-END PERMISSIONS OFFSET MAJOR:MINOR INODE NAME; the other lines start in upper case. */
static bool parse_mapping(struct maps *maps, struct maps_entry *entry)
{
	char *text = maps->line;

	if (!strspn(text, "0123456789abcdef"))
		return false;
	*entry = (struct maps_entry){ .start = take_number(&text, 16) };
	entry->size = take_number(&text, 16) - entry->start;
	entry->writable = memchr(text, 'w', strcspn(text, " "));
	entry->executable = memchr(text, 'x', strcspn(text, " "));
	text += strcspn(text, " ");
	entry->offset = take_number(&text, 16);
	entry->major = take_number(&text, 16);
	entry->minor = take_number(&text, 16);
	entry->inode = take_number(&text, 10);
	text += strspn(text, " ");
	text[strcspn(text, "\n")] = '\0';
	entry->name = text;
	return true;
}

bool maps_next(struct maps *maps, struct maps_entry *entry)
{
	do {
		if (!read_line(maps))
			return false;
	} while (!parse_mapping(maps, entry));
	if (!maps->has_rss)
		return true;

	free(maps->name);
	maps->name = xstrdup(entry->name);
	entry->name = maps->name;
	while (read_line(maps)) {
		if (!strncmp(maps->line, "Rss:", 4)) {
			entry->rss = strtoull(maps->line + 4, NULL, 10) << 10;
			return true;
		}
	}
	return false;
}

void maps_close(struct maps *maps)
{
	if (maps->file)
		fclose(maps->file);
	free(maps->line);
	free(maps->name);
}
