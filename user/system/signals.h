/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a recording, as events to poll for. */
#ifndef SYSTEM_SIGNALS_H
#define SYSTEM_SIGNALS_H

#include "base/types.h"

/*
 * Blocks them, so that none can cut the finishing short, and ignores SIGPIPE.
 * Returns a descriptor that delivers them and SIGCHLD, or -1.
 */
int signals_open(void);
/* Takes those that have come.  Returns whether one of them asks us to end. */
bool signals_interrupted(int signals);

#endif
