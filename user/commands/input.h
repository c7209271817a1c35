/* SPDX-License-Identifier: GPL-2.0 */
/* From a name that the user gave to a model, finishing the recording if need be. */
#ifndef COMMANDS_INPUT_H
#define COMMANDS_INPUT_H

#include "finish/finish.h"
#include "model/model.h"

int input_load(struct model *model, const char *path, const struct finish_options *finishing,
	       const struct model_options *needs);

#endif
