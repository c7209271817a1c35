/* SPDX-License-Identifier: GPL-2.0 */
/* A binary as the unwinder sees it: a rule for each address, worked out once. */
#ifndef UNWIND_OBJECT_H
#define UNWIND_OBJECT_H

#include "base/index.h"
#include "unwind/cfi.h"
#include "unwind/extents.h"

/* How a frame came to be at its address. */
#define SITE_AFTER_CALL		(1U << 0)	/* it is a return address */
#define SITE_AFTER_SYSCALL	(1U << 1)
#define SITE_THUMB		(1U << 2)

/* One address at which frames have been. */
struct site {
	u64 address;		/* in the instruction at work: by link, or else in the file */
	const struct rule *rule; /* cut short after its last place; NULL if none is known */
	bool has_code;		/* the binary is at hand */
	bool follows_call;	/* as a true return address must */
	u32 label;		/* the caller's to use; 0 at first */
};

struct object {
	struct binary *binary;
	u32 label;		/* the caller's to use; 0 at first */
	struct cfi cfi;

	struct index site_keys;
	VECTOR(struct site) sites;
	struct index rules;
	bool extents_read;
	struct extents extents;
};

/* Takes over @binary. */
struct object *object_new(struct binary *binary);
void object_free(struct object *object);

/* The number among @sites of the code at @offset in the mapped file. */
u32 object_site(struct object *object, enum abi abi, u64 offset, u32 flags);

/*
 * If a symbol or a table has the function around @address, gives its extent.
 * Else returns false, with bounds that the function lies within.
 */
bool object_function(struct object *object, u64 address, struct extent *function);

#endif
