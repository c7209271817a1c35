/* SPDX-License-Identifier: GPL-2.0 */
/* Names without the parts that differ between two runs, installs or devices. */
#ifndef REPORT_STABLE_NAME_H
#define REPORT_STABLE_NAME_H

#include "model/model.h"

/* The caller frees the results. */
char *stable_path(const char *path);
char *stable_thread_name(const struct model_thread *thread);

#endif
