/* SPDX-License-Identifier: GPL-2.0 */
/* A whole screen and its keys, with only what a VT100 has, so with no terminfo. */
#ifndef LIVE_TERMINAL_H
#define LIVE_TERMINAL_H

#include <termios.h>

#include "base/vector.h"

/* Any other key is its byte. */
enum key {
	KEY_NONE = -1,
	KEY_ESCAPE = 0x1b,
	KEY_UP = 0x100,
	KEY_DOWN,
	KEY_RIGHT,
	KEY_LEFT,
	KEY_HOME,
	KEY_END,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_HANG_UP,
};

#define TERMINAL_REVERSE	"\033[7m"

struct terminal {
	bool open;
	struct termios saved;
	int signals;		/* of a new size and of job control, for terminal_attend() */
	size_t width;
	size_t height;
	VECTOR(char *) shown;	/* each line as it is on the screen */
};

/* Whether standard input and output are a terminal that can move its cursor. */
bool terminal_is_usable(void);
int terminal_open(struct terminal *terminal);
/* Leaves the screen as it is, but for its last line, where the cursor stays. */
void terminal_close(struct terminal *terminal);

void terminal_attend(struct terminal *terminal);
/* For when standard input is ready.  KEY_NONE may mean that the size has changed. */
int terminal_read_key(struct terminal *terminal);

/* Shows lines, which it cuts up, by sending those that differ from the screen's. */
void terminal_show(struct terminal *terminal, char *lines);
/* For when something else may have written on the screen. */
void terminal_refresh(struct terminal *terminal);

#endif
