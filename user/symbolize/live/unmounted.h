/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A handle lets its filesystem be unmounted, but keeps the disk busy and its pages
 * cached.  So the files of a disk that the target has left are exchanged for copies.
 */
#ifndef SYMBOLIZE_LIVE_UNMOUNTED_H
#define SYMBOLIZE_LIVE_UNMOUNTED_H

#include "symbolize/held.h"
#include "symbolize/live/handles.h"

/* Whether the process has a mount, its root or a mapping on the device. */
bool process_uses_device(pid_t pid, dev_t device);
/* Moves what @held has on the device to unnamed files beside @neighbour.  False if it cannot. */
bool copy_from_device(struct held *held, struct handles *handles, dev_t device,
		      const char *neighbour);

#endif
