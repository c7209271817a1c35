/* SPDX-License-Identifier: GPL-2.0 */
/* One device, through the adb program.  This unit includes nothing of Linux's. */
#ifndef ANDROID_ADB_H
#define ANDROID_ADB_H

#include "system/helper.h"

struct adb {
	char *serial;
	char *uid;		/* of its shell, and so of what pushes and pulls */
	char *machine;		/* as uname -m prints it */
	const char *su;		/* what comes before a script to run it as root */
};

/* Finds the device and a way to root.  @serial may be NULL.  Close it in either case. */
int adb_open(struct adb *adb, const char *serial);
void adb_close(struct adb *adb);

/* For the device's shell.  The caller frees it. */
char *adb_quote(const char *word);
/* Runs @script as root, in the way that @helper asks for.  Prints nothing. */
int adb_shell(const struct adb *adb, struct helper *helper, const char *script);
/* The same for a short script, whose failure is "cannot @what".  The caller frees its output. */
char *adb_ask(const struct adb *adb, const char *what, const char *script);

int adb_push(const struct adb *adb, const char *local, const char *remote);
int adb_pull(const struct adb *adb, const char *remote, const char *local);

#endif
