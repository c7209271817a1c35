/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ANDROID_LOADER_H
#define ANDROID_LOADER_H

#include <stdbool.h>

/* Unless the module is there, loads the pagetrail.ko beside this program or the link to it. */
int load_module_beside(const char *called_as, bool required);

#endif
