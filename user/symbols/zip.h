/* SPDX-License-Identifier: GPL-2.0 */
/* Android maps libraries straight out of an APK, which is a zip archive. */
#ifndef SYMBOLS_ZIP_H
#define SYMBOLS_ZIP_H

#include "base/types.h"

struct zip_member {
	u64 start;
	u64 size;
	char *name;	/* the caller's to free */
};

/* Finds the uncompressed member that has the byte at @offset. */
bool zip_find(int fd, u64 file_size, u64 offset, struct zip_member *member);

#endif
