/* SPDX-License-Identifier: GPL-2.0 */
/* A view that fills the terminal, and the keys that change it. */
#ifndef LIVE_SCREEN_H
#define LIVE_SCREEN_H

#include "live/terminal.h"
#include "live/view.h"

struct screen {
	struct terminal terminal;
	struct view *view;
	bool editing;		/* the filter */
};

void screen_draw(struct screen *screen, const struct table *table, const char *title);
/* Returns false if the key means to leave. */
bool screen_take_key(struct screen *screen, int key);

#endif
