/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the ELF files of which pages were loaded, so that a report needs none of them. */
#ifndef SYMBOLIZE_SECTIONS_H
#define SYMBOLIZE_SECTIONS_H

#include "model/pages.h"
#include "symbolize/catalog.h"

/* Zeroed but for the first three members, it is ready. */
struct sections {
	struct catalog *catalog;
	struct writer *writer;
	u32 page_size;

	struct index keys;
	VECTOR(struct record_mapping) mappings;	/* one for each file and offset */
	VECTOR(bool) loaded;			/* by file */
	struct page_map pages;
};

/* Takes each raw record, in order. */
void sections_note(struct sections *sections, const struct record *record);
/* Writes the SECTION records, after the last event. */
void sections_write(struct sections *sections, u64 time_ns);
void sections_deinit(struct sections *sections);

#endif
