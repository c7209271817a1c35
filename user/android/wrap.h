/* SPDX-License-Identifier: GPL-2.0 */
/* Starts an app again with the heap library, through the zygote's "wrap." property. */
#ifndef ANDROID_WRAP_H
#define ANDROID_WRAP_H

#include "android/restart.h"
#include "source/heap/folder.h"
#include "source/recorder.h"

/* A zeroed one is ready. */
struct wrap {
	struct restart restart;
	char *property;
	char *old_value;
	struct restorer restorer;
};

/* Checks that @target is an app that can be wrapped, and makes it pass over the running one. */
int wrap_plan(struct wrap *wrap, struct target *target);
/* Sets the property, and stops the app. */
int wrap_stop_app(struct wrap *wrap, const struct heap_folder *folder);
/* Keeps @recorder running meanwhile.  If the app cannot be launched, it asks the user to. */
int wrap_launch_app(struct wrap *wrap, struct recorder *recorder);
/* Puts the property back.  That also happens if we are killed first. */
void wrap_deinit(struct wrap *wrap);

#endif
