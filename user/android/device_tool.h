/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the build of pagetrail that a device can run. */
#ifndef ANDROID_DEVICE_TOOL_H
#define ANDROID_DEVICE_TOOL_H

/* @machine is the device's uname -m, and @given may be NULL.  The caller frees the path. */
char *device_tool_find(const char *machine, const char *given);

#endif
