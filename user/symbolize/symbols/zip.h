/* SPDX-License-Identifier: GPL-2.0 */
/* Android maps libraries and reads assets straight out of an APK, which is a zip archive. */
#ifndef SYMBOLIZE_SYMBOLS_ZIP_H
#define SYMBOLIZE_SYMBOLS_ZIP_H

#include "base/buffer.h"
#include "base/vector.h"

struct zip_entry {
	u64 header;	/* where its local header is */
	u64 start;	/* where its bytes are, once zip_locate() has looked */
	u64 size;	/* as they lie in the archive; 0 if they do not fit there */
	u32 name;	/* where it is in the names */
	bool stored;	/* not compressed */
	bool marked;	/* the caller's to use */
};

struct zip {
	int fd;		/* the caller's */
	u64 end;	/* of the entries: where the directory starts */
	u32 checksum;	/* of the directory, which has that of each entry */
	VECTOR(struct zip_entry) entries;	/* in the order of their places */
	struct buffer names;
};

/* To look into every file would bring some of each into the cache. */
bool is_named_as_archive(const char *path);

/* Reads the directory.  It prints nothing, and leaves @zip empty if there is none. */
bool zip_init(struct zip *zip, int fd, u64 file_size);
void zip_deinit(struct zip *zip);

/* The number of the first entry that may have bytes at or after @offset. */
size_t zip_first_from(const struct zip *zip, u64 offset);
/* Reads the local header, the first time. */
struct zip_entry *zip_locate(struct zip *zip, size_t number);
/* These give a located entry, or NULL. */
struct zip_entry *zip_entry_at(struct zip *zip, u64 offset);
struct zip_entry *zip_entry_named(struct zip *zip, const char *name);

static inline const char *zip_name(const struct zip *zip, const struct zip_entry *entry)
{
	return (const char *)zip->names.data + entry->name;
}

#endif
