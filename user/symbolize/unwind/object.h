/* SPDX-License-Identifier: GPL-2.0 */
/* A binary as the unwinder sees it: a rule for each address, worked out once. */
#ifndef SYMBOLIZE_UNWIND_OBJECT_H
#define SYMBOLIZE_UNWIND_OBJECT_H

#include "symbolize/elf/examine.h"
#include "symbolize/symbols/list.h"

struct object {
	struct binary *binary;
	struct examiner *examiner;	/* NULL if the binary is not at hand */
	u32 label;		/* the caller's to use; 0 at first */
	struct symbol_list *listed;	/* the caller's too: names by offset, or NULL */
	struct dex *dex;	/* likewise, for bytecode */
	bool is_jit;		/* the binary only describes code that ART has made */

	struct index site_keys;
	VECTOR(struct site) sites;
};

/* Takes over @binary. */
struct object *object_new(struct binary *binary);
void object_free(struct object *object);

/* The number among @sites of the code at @offset in the mapped file. */
u32 object_site(struct object *object, enum abi abi, u64 offset, u32 flags);
/* What the instructions say, for a site whose table has given a wrong caller; or NULL. */
const struct rule *object_fallback_rule(struct object *object, u32 number);
/* On ARM, for a source that does not give the CPSR. */
bool object_is_thumb(struct object *object, u64 offset);
/* The name of the function that has the site, as a new string; or NULL. */
char *object_function_name(struct object *object, const struct site *site);

#endif
