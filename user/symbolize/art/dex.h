/* SPDX-License-Identifier: GPL-2.0 */
/* Which method of a dex file has the bytecode at an offset.  ART's compact form is read too. */
#ifndef SYMBOLIZE_ART_DEX_H
#define SYMBOLIZE_ART_DEX_H

#include "base/buffer.h"
#include "base/vector.h"
#include "recording/record.h"

struct dex_method {
	u32 code;		/* where its code item is, among the data */
	u32 number;
	u64 end;		/* of its instructions, likewise; 0 until it is needed */
};

struct dex_table {
	u32 count;
	u32 offset;
};

/* Set the first three members.  It is read when first asked, and only in part. */
struct dex {
	int fd;			/* stays the caller's; or -1 for @copy */
	u64 start;		/* in that file */
	struct buffer copy;

	bool is_read;
	bool is_compact;
	u32 data;		/* what the offsets of code and text count from */
	struct dex_table strings;
	struct dex_table types;
	struct dex_table method_ids;
	VECTOR(struct dex_method) methods;	/* sorted by their code */
	struct buffer scratch;
};

/* Offsets count from the header. */
bool dex_has_method(struct dex *dex, u64 offset);
/* "com.example.Main.run", as a new string; or NULL. */
char *dex_method_name(struct dex *dex, u64 offset);
void dex_deinit(struct dex *dex);

#endif
