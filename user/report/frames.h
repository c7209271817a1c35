/* SPDX-License-Identifier: GPL-2.0 */
/* What to leave out when a stack is shortened for people. */
#ifndef REPORT_FRAMES_H
#define REPORT_FRAMES_H

#include "model/model.h"

/* Whether it is the C library's way into a program or a thread, such as __libc_start_main. */
bool function_is_startup(const struct model *model, const struct model_function *function);
/* A C++ name without its parameters and template arguments.  The caller frees it. */
char *function_short_name(const char *name);

#endif
