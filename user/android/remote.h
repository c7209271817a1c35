/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording on a device, through adb.  It stays there until a whole copy is on
 * this machine's disk.  This unit includes nothing of Linux's.
 */
#ifndef ANDROID_REMOTE_H
#define ANDROID_REMOTE_H

#include "android/adb.h"

/* Fails if an earlier recording is still there.  @module may be NULL. */
int remote_install(const struct adb *adb, const char *tool, const char *module);
/* Runs "pagetrail record @options" until it ends, or Ctrl-C.  Returns its exit status. */
int remote_record(const struct adb *adb, char **options);
/*
 * Ends the recorder if it still runs, and moves its recording to @output.
 * Returns 1, 0 if there is none, or -1.
 */
int remote_fetch(const struct adb *adb, const char *output);

#endif
