/* SPDX-License-Identifier: GPL-2.0 */
/* A binary as the unwinder sees it: a rule for each address, worked out once. */
#ifndef SYMBOLIZE_UNWIND_OBJECT_H
#define SYMBOLIZE_UNWIND_OBJECT_H

#include "base/index.h"
#include "symbolize/symbols/list.h"
#include "symbolize/unwind/cfi.h"
#include "symbolize/unwind/extents.h"
#include "symbolize/unwind/survey.h"

/* How a frame came to be at its address. */
#define SITE_AFTER_CALL		(1U << 0)	/* it is a return address */
#define SITE_AFTER_SYSCALL	(1U << 1)
#define SITE_THUMB		(1U << 2)

/* One address at which frames have been. */
struct site {
	u64 offset;		/* of the instruction at work, in the mapped file */
	u64 address;		/* of the same: by link, or else in the binary */
	u64 function;		/* where that starts, as far as can be told; else @address */
	const struct rule *rule; /* or NULL */
	const struct rule *second_opinion;
	bool doubted;		/* that has been asked for */
	bool has_code;		/* the binary is at hand */
	bool follows_call;	/* as a true return address must */
	bool lacks_tables;	/* it was built with none, and the rule is inferred */
	u32 label;		/* the caller's to use; 0 at first */
};

struct object {
	struct binary *binary;
	u32 label;		/* the caller's to use; 0 at first */
	struct symbol_list *listed;	/* the caller's too: names by offset, or NULL */
	struct cfi cfi;

	struct index site_keys;
	VECTOR(struct site) sites;
	struct index rules;
	bool extents_read;
	struct extents extents;
	struct survey survey;
};

/* Takes over @binary. */
struct object *object_new(struct binary *binary);
void object_free(struct object *object);

/* The number among @sites of the code at @offset in the mapped file. */
u32 object_site(struct object *object, enum abi abi, u64 offset, u32 flags);
/* On ARM, for a source that does not give the CPSR. */
bool object_is_thumb(struct object *object, u64 offset);
/* What the instructions say, for a site whose table has led astray; or NULL. */
const struct rule *object_second_opinion(struct object *object, u32 number);

#endif
