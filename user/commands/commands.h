/* SPDX-License-Identifier: GPL-2.0 */
/* Each takes its own name as argv[0], and returns the exit status. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#define DEFAULT_RECORDING "pagetrail.data"

#endif
