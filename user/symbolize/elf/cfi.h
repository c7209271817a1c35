/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's DWARF call frame information, which libdw looks up. */
#ifndef SYMBOLIZE_ELF_CFI_H
#define SYMBOLIZE_ELF_CFI_H

#include "symbolize/elf/binary.h"
#include "symbolize/elf/expression.h"
#include "symbolize/elf/image.h"

/* Zeroed but for @binary, which must have an image, it is ready for use. */
struct cfi {
	struct binary *binary;
	VECTOR(struct expression) expressions;	/* those that rules refer to */

	bool eh_frame_read;
	Dwarf_CFI *eh_frame;
	bool debug_frame_read;
	Dwarf *debug_frame;
};

bool cfi_find_rule(struct cfi *cfi, const struct abi_layout *abi, u64 address, struct rule *rule);
void cfi_deinit(struct cfi *cfi);

#endif
