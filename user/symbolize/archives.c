// SPDX-License-Identifier: GPL-2.0
#include "symbolize/archives.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "symbolize/recorded_file.h"

static void close_zip(struct zip *zip)
{
	close(zip->fd);
	zip_deinit(zip);
	free(zip);
}

static struct zip *open_zip(struct archives *archives, u32 id)
{
	const struct catalog_file *file = catalog_find(archives->catalog, id);
	struct stat status;
	struct zip *zip;
	int fd;

	if (!file || file->has_entries || !is_named_as_archive(file->identity.path))
		return NULL;
	fd = recorded_file_open(&file->identity, id, &archives->catalog->places);
	if (fd < 0) {
		if (!archives->nr_missing++)
			archives->first_missing = file->identity.path;
		return NULL;
	}
	zip = xcalloc(1, sizeof(*zip));
	if (zip_init(zip, fd, fstat(fd, &status) ? 0 : status.st_size))
		return zip;
	close_zip(zip);
	return NULL;
}

/* The entry that has the most bytes in a page, the first of equals; or NULL. */
static struct zip_entry *owner_of(struct zip *zip, u64 index, u32 page_size)
{
	u64 from = index * page_size, to = from + page_size, most = 0;
	struct zip_entry *owner = NULL;

	for (size_t i = zip_first_from(zip, from);
	     i < zip->entries.count && zip->entries.items[i].header < to; i++) {
		struct zip_entry *entry = zip_locate(zip, i);
		u64 start = max(entry->start, from), end = min(entry->start + entry->size, to);

		if (end > start && end - start > most) {
			most = end - start;
			owner = entry;
		}
	}
	return owner;
}

static void write_entry(struct archives *archives, struct zip *zip, struct zip_entry *entry,
			const struct record *event)
{
	u32 page_size = archives->page_size;
	u64 first = entry->start / page_size, last = (entry->start + entry->size - 1) / page_size;

	first += owner_of(zip, first, page_size) != entry;
	last -= owner_of(zip, last, page_size) != entry;
	writer_put(archives->writer, &(struct record){
		.type = RECORD_ENTRY,
		.time_ns = event->time_ns,
		.entry = {
			.file = event->event.file,
			.index = first,
			.pages = last + 1 - first,
			.offset = entry->start,
			.size = entry->size,
			.name = zip_name(zip, entry),
		},
	});
	entry->marked = true;
}

void archives_cover(struct archives *archives, const struct record *event)
{
	u64 index = event->event.index, end = index + event->event.pages;
	u32 id = event->event.file, page_size = archives->page_size;
	struct archive *archive;

	if (id >= RECORD_MAX_FILES)
		return;
	archive = vector_at(&archives->files, id);
	if (!archive->examined)
		*archive = (struct archive){ true, open_zip(archives, id) };
	if (!archive->zip)
		return;

	end = min(end, DIV_ROUND_UP(archive->zip->end, page_size));
	while (index < end) {
		struct zip_entry *entry = owner_of(archive->zip, index++, page_size);

		if (!entry)
			continue;
		if (!entry->marked)
			write_entry(archives, archive->zip, entry, event);
		/* Only its last page can be another's. */
		index = max(index, (entry->start + entry->size - 1) / page_size);
	}
}

void archives_advise(const struct archives *archives)
{
	if (archives->nr_missing)
		notice("archives that are missing or changed, and so not split by entry: %u, such as %s; give copies with their modification times (cp -p, adb pull -a) with --sysroot",
		       archives->nr_missing, archives->first_missing);
}

void archives_deinit(struct archives *archives)
{
	vector_for_each(archive, &archives->files)
		if (archive->zip)
			close_zip(archive->zip);
	vector_free(&archives->files);
}
