/* SPDX-License-Identifier: GPL-2.0 */
/* record --repeat. */
#ifndef COMMANDS_REPEAT_H
#define COMMANDS_REPEAT_H

#define DEFAULT_RUNS "pagetrail.runs"

/*
 * Calls @record @count times, each in a process of its own, to make a set in @folder.
 * An earlier set there stays until the new one is whole.  Both return an exit status.
 */
int repeat_recording(const char *folder, unsigned int count,
		     int (*record)(void *context, const char *output), void *context);

#endif
