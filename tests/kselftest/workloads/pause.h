/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WORKLOADS_PAUSE_H
#define WORKLOADS_PAUSE_H

#include <stdint.h>

/* A workload sends this on its standard input, a socket, and then waits there for a byte. */
struct pause_message {
	uint32_t pid;
	uint32_t faults;	/* getrusage()'s, major and minor */
};

#define NR_CALL_PATHS 4096

#endif
