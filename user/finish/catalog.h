/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a raw recording has mapped, and the binaries that they are here. */
#ifndef FINISH_CATALOG_H
#define FINISH_CATALOG_H

#include "recording/record.h"
#include "unwind/object.h"

struct catalog_file {
	struct binary_identity identity;
	bool described;		/* by a BINARY record */
	struct symbol_list *symbols;	/* from SYMBOL records, or NULL */
	struct index offsets;	/* from which an archive was mapped... */
	VECTOR(struct object *) objects;	/* ...and what is at each */
};

struct catalog {
	struct sysroot sysroot;
	struct index blobs;	/* paths, build ids, the vDSO */
	struct index ids;
	VECTOR(struct catalog_file) files;
	VECTOR(struct object *) objects;

	bool same_kernel;
	struct bytes recorded_vdso;
	struct object *vdsos[2];
	struct object *anonymous;
	struct object *unknown;
};

int catalog_init(struct catalog *catalog, const char *sysroot);
/* Takes every record before anything is asked, as paths, build ids and symbols come late. */
void catalog_note(struct catalog *catalog, const struct record *record);
void catalog_deinit(struct catalog *catalog);

/* What @mapping holds.  Never NULL, but the binary may have no image. */
struct object *catalog_object(struct catalog *catalog, const struct record_mapping *mapping);
/* Stands for whatever is in no mapping. */
struct object *catalog_unknown(struct catalog *catalog);

/* Gives the BINARY record for @mapping, unless there is none or there has been one. */
bool catalog_describe(struct catalog *catalog, const struct record_mapping *mapping,
		      struct record_binary *description);

#endif
