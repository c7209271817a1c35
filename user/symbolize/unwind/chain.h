/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of a call chain: a stack that the kernel or another tool has walked. */
#ifndef SYMBOLIZE_UNWIND_CHAIN_H
#define SYMBOLIZE_UNWIND_CHAIN_H

#include "symbolize/unwind/walk.h"

/* Addresses in no mapping are given to @unknown. */
void walk_chain(struct walk *walk, const struct record_call_chain *chain, const struct space *space,
		struct object *unknown);

#endif
