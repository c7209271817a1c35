/* SPDX-License-Identifier: GPL-2.0 */
/* Which one function to name for a stack. */
#ifndef MODEL_CULPRIT_H
#define MODEL_CULPRIT_H

#include "model/model.h"

/* Whether it is part of the dynamic loader. */
bool function_is_loader(const struct model *model, const struct model_function *function);
/* Whether it is part of the dynamic loader, or of the C or C++ library. */
bool function_is_runtime(const struct model *model, const struct model_function *function);

/*
 * The innermost function of the program's own, or else the root.  If it has no
 * symbol, a caller in the same library that has one says more.
 */
u32 model_asking_function(const struct model *model, u32 stack);

#endif
