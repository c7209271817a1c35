/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF expressions of call frame information: PLTs, signal frames, realigned stacks. */
#ifndef SYMBOLIZE_ELF_EXPRESSION_H
#define SYMBOLIZE_ELF_EXPRESSION_H

#include <elfutils/libdw.h>

#include "symbolize/unwind/frame.h"

struct expression {
	const Dwarf_Op *operations;
	size_t count;
	bool is_address;	/* of the value, rather than the value */
};

bool expression_evaluate(const struct expression *expression, struct frame_state *frame,
			 u64 *result);

#endif
