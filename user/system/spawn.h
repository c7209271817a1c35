/* SPDX-License-Identifier: GPL-2.0 */
/* What running a helper asks of the system.  Windows has its own in reader/windows. */
#ifndef SYSTEM_SPAWN_H
#define SYSTEM_SPAWN_H

#include "base/buffer.h"

struct spawned {
	intptr_t process;
	intptr_t output;
	int status;		/* once it has ended: its exit status, or -1 for... */
	const char *signal;	/* ...this signal */
};

/* The arguments are as in struct helper.  Returns an errno, or 0. */
int spawn_start(struct spawned *child, const char *const *argv, bool shows_output, int inherited_fd);
/* These two never wait.  A NUL follows the output. */
bool spawn_has_ended(struct spawned *child);
void spawn_read(const struct spawned *child, struct buffer *output);
void spawn_kill(const struct spawned *child);
void spawn_close(const struct spawned *child);

/* The path of this program, which the caller frees. */
char *spawn_own_program(void);

#endif
