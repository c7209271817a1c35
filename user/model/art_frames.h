/* SPDX-License-Identifier: GPL-2.0 */
/* The frames of ART that only lead from one Java method to the next. */
#ifndef MODEL_ART_FRAMES_H
#define MODEL_ART_FRAMES_H

#include "base/types.h"

bool is_art_trampoline(const char *library, const char *function);

#endif
