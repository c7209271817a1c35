/* SPDX-License-Identifier: GPL-2.0 */
/* Recognizes the code in which a thread begins, where no table marks it. */
#ifndef SYMBOLIZE_ELF_OUTERMOST_H
#define SYMBOLIZE_ELF_OUTERMOST_H

#include "symbolize/elf/explore.h"
#include "symbolize/elf/extents.h"

/* Whether @address is in the few instructions at the ELF entry point of a program or loader. */
bool is_in_entry_code(struct extents *extents, const struct code *at, u64 address);
/* Whether @at is the return address that makecontext() makes up. */
bool ends_coroutine(const struct code *at);
/* Whether @at is a return address in code that has just made the clone system call. */
bool follows_clone(const struct code *at);
/* The same, and the symbols say that no other function lies in between. */
bool is_in_new_thread(const struct code *at);

#endif
