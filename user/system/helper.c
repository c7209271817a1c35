// SPDX-License-Identifier: GPL-2.0
#include "system/helper.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "system/spawn.h"

#define IDLE_US		10000
#define LIMIT_SECONDS	60
#define MAX_QUOTED	200

char *helper_own_program(void)
{
	return spawn_own_program();
}

void idle_briefly(struct idle_work *work)
{
	if (work)
		work->run(work);
	usleep(IDLE_US);
}

/* Not until the pipe ends, as a daemon that it has started may keep that open. */
static char *await_exit(struct helper *helper, struct spawned *child)
{
	u64 deadline = monotonic_ns() + LIMIT_SECONDS * NSEC_PER_SEC;
	const char *text;

	while (!spawn_has_ended(child)) {
		if (!helper->no_time_limit && monotonic_ns() > deadline) {
			spawn_kill(child);
			return xasprintf("it has not ended in %d s", LIMIT_SECONDS);
		}
		spawn_read(child, &helper->output);
		idle_briefly(helper->idle_work);
	}
	spawn_read(child, &helper->output);
	if (!child->signal)
		helper->status = child->status;
	if (!child->status)
		return NULL;

	text = (char *)helper->output.data;
	text += strspn(text, "\r\n");
	if (*text)
		return xasprintf("%.*s", (int)min(strcspn(text, "\r\n"), MAX_QUOTED), text);
	return child->signal ? xstrdup(child->signal) : xasprintf("exit status %d", child->status);
}

int helper_run(struct helper *helper)
{
	struct spawned child;
	int error = spawn_start(&child, helper->argv, helper->shows_output, helper->inherited_fd);

	helper->status = EXIT_FAILURE;
	if (error) {
		helper->problem = xstrdup(strerror(error));
		return -1;
	}
	helper->problem = await_exit(helper, &child);
	spawn_close(&child);
	return helper->problem ? -1 : 0;
}

void helper_free(struct helper *helper)
{
	buffer_free(&helper->output);
	free(helper->problem);
}
