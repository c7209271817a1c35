/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a raw recording has mapped, and the binaries that they are here. */
#ifndef SYMBOLIZE_CATALOG_H
#define SYMBOLIZE_CATALOG_H

#include "symbolize/art/java.h"
#include "symbolize/generated.h"

struct catalog_file {
	struct identity identity;
	bool is_named;		/* by a FILE record */
	bool described;		/* well enough for another machine */
	bool has_entries;	/* ENTRY records */
	struct symbol_list *symbols;	/* from SYMBOL records, or NULL */
	struct index offsets;	/* from which an archive was mapped... */
	VECTOR(struct object *) objects;	/* ...and what is at each */
};

struct catalog {
	struct places places;
	struct index blobs;	/* paths, build ids, the vDSO */
	struct index ids;
	VECTOR(struct catalog_file) files;
	VECTOR(struct object *) objects;

	bool skipped_files;
	bool same_kernel;
	u64 wall_offset_ns;	/* from the records' clock to the time since 1970; or 0 */
	struct bytes recorded_vdso;
	struct object *vdsos[2];
	struct object *anonymous;
	struct object *unknown;
	struct generated generated;
	struct java java;
};

int catalog_init(struct catalog *catalog, const char *sysroot, const struct held *held);
/* Takes every record before anything is asked, as paths, build ids and symbols come late. */
void catalog_note(struct catalog *catalog, const struct record *record);
/* After that: whether it must be given every record again, with catalog_note_again(). */
bool catalog_lacks_files(const struct catalog *catalog);
void catalog_note_again(struct catalog *catalog, const struct record *record);
void catalog_deinit(struct catalog *catalog);

/* NULL unless it is mapped or an archive.  Valid until the catalog is asked anything else. */
const struct catalog_file *catalog_find(const struct catalog *catalog, u32 id);
/* Whether @mapping holds code that was made at run time. */
bool catalog_is_generated(struct catalog *catalog, const struct record_mapping *mapping);
/* What @mapping holds.  Never NULL, but the binary may have no image. */
struct object *catalog_object(struct catalog *catalog, const struct record_mapping *mapping);
/* Stands for whatever is in no mapping. */
struct object *catalog_unknown(struct catalog *catalog);

/* Writes what another machine needs to know of a MAPPING, unless the recording has it. */
void catalog_describe(struct catalog *catalog, const struct record *mapping, struct writer *writer);

#endif
