/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_REPLAY_H
#define MODEL_REPLAY_H

#include "model/builder.h"

/* Takes an event whose time, file and stack are the model's.  False if it passes a limit. */
bool replay_event(struct builder *builder, const struct record *record);

#endif
