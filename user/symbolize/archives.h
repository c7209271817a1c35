/* SPDX-License-Identifier: GPL-2.0 */
/* Says which entry of an APK or another zip archive each page of an event belongs to. */
#ifndef SYMBOLIZE_ARCHIVES_H
#define SYMBOLIZE_ARCHIVES_H

#include "symbolize/catalog.h"
#include "symbolize/symbols/zip.h"

struct archive {
	bool examined;
	struct zip *zip;	/* NULL for any other file */
};

/* Zeroed but for the first three members, it is ready. */
struct archives {
	struct catalog *catalog;
	struct writer *writer;
	u32 page_size;

	VECTOR(struct archive) files;	/* by id */
	u32 nr_missing;
	const char *first_missing;
};

/* Writes the ENTRY records that must come before this event on a file. */
void archives_cover(struct archives *archives, const struct record *event);
/* Says which archives were not at hand, if any. */
void archives_advise(const struct archives *archives);
void archives_deinit(struct archives *archives);

#endif
