/* SPDX-License-Identifier: GPL-2.0 */
/* Works out what a binary's tables and instructions say of an address. */
#ifndef SYMBOLIZE_ELF_EXAMINE_H
#define SYMBOLIZE_ELF_EXAMINE_H

#include "symbolize/elf/binary.h"
#include "symbolize/unwind/frame.h"
#include "symbolize/unwind/site.h"

struct examiner;

/* @binary must have an image, and outlive it.  Rules last as long as the examiner. */
struct examiner *examiner_new(struct binary *binary);
void examiner_free(struct examiner *examiner);

/* Fills in a site that has its ABI, flags and offset, and that offset in the image as address. */
void examine_site(struct examiner *examiner, struct site *site);
/* The rule that the instructions alone give, or NULL. */
const struct rule *examine_instructions(struct examiner *examiner, const struct site *site);
/* Whether the code at @offset in the image is Thumb. */
bool examine_is_thumb(struct examiner *examiner, u64 offset);
/* The value of a rule's PLACE_COMPUTED. */
bool examine_expression(struct examiner *examiner, u32 number, struct frame_state *frame,
			u64 *value);

#endif
