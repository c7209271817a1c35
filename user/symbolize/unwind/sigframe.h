/* SPDX-License-Identifier: GPL-2.0 */
/* The frames that the kernel builds for signal handlers, which few tables describe. */
#ifndef SYMBOLIZE_UNWIND_SIGFRAME_H
#define SYMBOLIZE_UNWIND_SIGFRAME_H

#include "symbolize/unwind/frame.h"

#define SIGFRAME_CODE_SIZE 12

/* Gives the rule for @code if that is where a signal handler returns to. */
bool sigframe_rule_for_code(enum abi abi, struct bytes code, struct rule *rule);
/* The same by the stack alone, for code that the kernel supplied and we lack. */
bool sigframe_rule_for_stack(const struct frame_state *frame, struct rule *rule);

#endif
