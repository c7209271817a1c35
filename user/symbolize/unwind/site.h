/* SPDX-License-Identifier: GPL-2.0 */
/* One address at which frames have been, and what is known of it. */
#ifndef SYMBOLIZE_UNWIND_SITE_H
#define SYMBOLIZE_UNWIND_SITE_H

#include "symbolize/unwind/rule.h"

/* How a frame came to be at its address. */
#define SITE_AFTER_CALL		(1U << 0)	/* it is a return address */
#define SITE_AFTER_SYSCALL	(1U << 1)
#define SITE_THUMB		(1U << 2)

struct site {
	u64 offset;		/* of the instruction at work, in the mapped file */
	u64 address;		/* of the same: by link, or else in the binary */
	u64 function;		/* where that starts, as far as can be told; else @address */
	const struct rule *rule; /* or NULL */
	const struct rule *fallback;	/* from the instructions, for when @rule is wrong */
	u32 label;		/* the caller's to use; 0 at first */
	u8 abi;
	u8 flags;		/* SITE_* */
	bool fallback_known;
	bool has_code;		/* the binary is at hand */
	bool follows_call;	/* as a true return address must */
	bool lacks_tables;	/* it was built with none, and the rule is inferred */
};

/* From the pc into the instruction at work, which can be its function's last. */
static inline u64 site_distance_back(u32 flags)
{
	return flags & (SITE_AFTER_CALL | SITE_AFTER_SYSCALL) ? 1 : 0;
}

#endif
