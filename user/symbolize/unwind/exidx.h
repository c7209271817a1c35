/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unwind tables of 32-bit ARM.  They are made for exceptions, so they hold
 * at calls, but not while a function builds its frame or takes it down.
 */
#ifndef SYMBOLIZE_ELF_EXIDX_H
#define SYMBOLIZE_ELF_EXIDX_H

#include "symbolize/elf/image.h"
#include "symbolize/unwind/rule.h"

/* Gives where the entry that describes @address starts.  Equal neighbours share one. */
bool exidx_find_start(struct image *image, u64 address, u64 *start);
bool exidx_find_rule(struct image *image, u64 address, struct rule *rule);

#endif
