/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a process on Android down, and brings back whatever was stopped for that. */
#ifndef ANDROID_RESTART_H
#define ANDROID_RESTART_H

#include "base/vector.h"
#include "source/target.h"
#include "system/restorer.h"
#include "system/helper.h"

/* With neither @android nor @kill, the target is stopped as a service or as a package. */
struct restart {
	const struct target *target;
	bool android;		/* stop and start all of it */
	bool kill;
	struct idle_work *idle_work;

	char *service;		/* init's name for the target, if it is to be stopped as that */
	char *package;		/* likewise */
	VECTOR(pid_t) old;	/* who has the name */
	VECTOR(pid_t) apps;	/* who else ends when Android stops */
	struct restorer restorer;
};

/* Decides how, and changes nothing yet. */
int restart_plan(struct restart *restart);
/* Whether the target cannot come back before restart_up(). */
bool restart_holds_target(const struct restart *restart);
/* Returns once the old process has gone, and with it its mappings. */
int restart_down(struct restart *restart);
/* Call it in any case.  Should we be killed first, a restorer does its work. */
int restart_up(struct restart *restart);
void restart_deinit(struct restart *restart);

#endif
