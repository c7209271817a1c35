/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one of the system's own programs, such as "stop", to its end. */
#ifndef SYSTEM_HELPER_H
#define SYSTEM_HELPER_H

#include "base/buffer.h"

/* What its caller must keep doing while it waits. */
struct chore {
	void (*run)(struct chore *chore);
};

struct helper {
	const char *const *argv;
	int inherited_fd;	/* one more for it to keep open, or 0 */
	struct chore *chore;	/* or NULL */

	/* The results, which helper_free() frees. */
	struct buffer output;	/* with its errors, and a NUL */
	char *problem;		/* why it failed */
};

/* Prints nothing.  It runs in a session of its own, so Ctrl-C cannot leave its job half done. */
int helper_run(struct helper *helper);
void helper_free(struct helper *helper);

/* Does @chore, which may be NULL, and sleeps a moment. */
void chore_nap(struct chore *chore);

#endif
