/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_SIGNALS_H
#define TRAIL_SIGNALS_H

#include "entry.h"

bool trail_signal_matters(int signal, const struct kernel_siginfo *info);
void trail_signal_record(struct trail_entry *entry, int signal, const struct kernel_siginfo *info,
			 const struct k_sigaction *action);

#endif
