/* SPDX-License-Identifier: GPL-2.0 */
/* A folder with another machine's binaries, laid out as there or in any way. */
#ifndef SYMBOLIZE_ELF_SYSROOT_H
#define SYMBOLIZE_ELF_SYSROOT_H

#include "base/index.h"

struct sysroot_file {
	char *path;
	bool examined;
	char *build_id;		/* in hexadecimal; NULL if it has none */
};

/* One with no path is empty. */
struct sysroot {
	const char *path;
	bool listed;
	VECTOR(struct sysroot_file) files;
};

/* Takes one path that may be the wanted file; returns true to end the search. */
typedef bool sysroot_visitor(const char *path, void *context);

int sysroot_init(struct sysroot *sysroot, const char *path);
void sysroot_deinit(struct sysroot *sysroot);

/*
 * Offers the files that may be the device's @path, the likeliest first: by that
 * path, by @build_id's place under .build-id, by file name anywhere, and then
 * whatever has that build id.  Returns true if @visit did.
 */
bool sysroot_search(struct sysroot *sysroot, const char *path, struct bytes build_id,
		    sysroot_visitor *visit, void *context);

/* Both return a new string. */
char *build_id_text(struct bytes build_id);
/* FOLDER/.build-id/ab/cdefSUFFIX, for a build id that is not empty. */
char *build_id_path(const char *folder, struct bytes build_id, const char *suffix);

#endif
