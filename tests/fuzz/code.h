/* SPDX-License-Identifier: GPL-2.0 */
/* The targets that read a program's code, and the tables that describe it. */
#ifndef FUZZ_CODE_H
#define FUZZ_CODE_H

#include "base/types.h"

bool parse_exidx(struct bytes input);
bool parse_elf(struct bytes input);
bool parse_go(struct bytes input);
bool parse_dex(struct bytes input);
bool parse_art_list(struct bytes input);

#endif
