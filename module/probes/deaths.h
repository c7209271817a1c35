/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_DEATHS_H
#define TRAIL_DEATHS_H

#include "probes/context.h"

bool trail_signal_matters(int signal, const struct kernel_siginfo *info);
void trail_signal_record(struct trail_context *context, int signal, const struct kernel_siginfo *info,
			 const struct k_sigaction *action);
void trail_exit_record(struct trail_context *context);

#endif
