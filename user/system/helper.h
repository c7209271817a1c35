/* SPDX-License-Identifier: GPL-2.0 */
/* Runs another program, such as "stop" or "adb", to its end. */
#ifndef SYSTEM_HELPER_H
#define SYSTEM_HELPER_H

#include "base/buffer.h"

#define HELPER_WORDS(...) ((const char *const []){ __VA_ARGS__, NULL })

/* What its caller must keep doing while it waits. */
struct idle_work {
	void (*run)(struct idle_work *work);
};

struct helper {
	const char *const *argv;
	int inherited_fd;	/* one more for it to keep open, or 0 */
	struct idle_work *idle_work;	/* or NULL */
	bool no_time_limit;	/* otherwise it is killed after a minute */
	bool shows_output;	/* on our standard output and error, and not in @output */

	/* The results, which helper_free() frees. */
	struct buffer output;	/* with its errors, and a NUL */
	char *problem;		/* why it failed */
	int status;		/* its exit status; 1 if it has none */
};

/* Prints nothing.  It runs in a session of its own, so Ctrl-C cannot leave its job half done. */
int helper_run(struct helper *helper);
void helper_free(struct helper *helper);

/* The path of this program, which the caller frees. */
char *helper_own_program(void);

/* Does @work, which may be NULL, and sleeps a moment. */
void idle_briefly(struct idle_work *work);

#endif
