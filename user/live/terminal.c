// SPDX-License-Identifier: GPL-2.0
#include "live/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"

#define DEFAULT_WIDTH	80
#define DEFAULT_HEIGHT	24
#define MAX_SIZE	999
/* Longer than the gaps within one key's bytes, also on a slow line. */
#define ESCAPE_MS	100

#define CLEAR_SCREEN	"\033[H\033[2J"
#define CLEAR_LINE	"\033[K"
#define NORMAL		"\033[m"
#define NO_WRAP		"\033[?7l"
#define WRAP		"\033[?7h"
#define HIDE_CURSOR	"\033[?25l"
#define SHOW_CURSOR	"\033[?25h"
/* The cursor stops at the corner, and the terminal answers with its position. */
#define ASK_SIZE	"\033[999;999H\033[6n"

bool terminal_is_usable(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

static void forget_lines(struct terminal *terminal)
{
	vector_for_each(line, &terminal->shown)
		free(*line);
	vector_free(&terminal->shown);
}

static void resize(struct terminal *terminal, size_t width, size_t height)
{
	terminal->width = min(width, MAX_SIZE);
	terminal->height = min(height, MAX_SIZE);
	forget_lines(terminal);
	fputs(CLEAR_SCREEN, stdout);
}

void terminal_refresh(struct terminal *terminal)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col && size.ws_row) {
		resize(terminal, size.ws_col, size.ws_row);
		return;
	}
	/* The kernel does not know a serial console's size. */
	fputs(ASK_SIZE, stdout);
	resize(terminal, terminal->width, terminal->height);
}

static void take_over(struct terminal *terminal)
{
	struct termios mode = terminal->saved;

	mode.c_lflag &= ~(ICANON | ECHO);
	mode.c_cc[VMIN] = 1;
	mode.c_cc[VTIME] = 0;
	/* It would end us with the terminal in this mode. */
	mode.c_cc[VQUIT] = _POSIX_VDISABLE;
	tcsetattr(STDIN_FILENO, TCSADRAIN, &mode);
	fputs(NO_WRAP HIDE_CURSOR, stdout);
	terminal_refresh(terminal);
}

/* A terminal that has hung up is no failure to report. */
static void flush(void)
{
	fflush(stdout);
	clearerr(stdout);
}

static void give_back(struct terminal *terminal)
{
	printf("\033[%zu;1H" CLEAR_LINE WRAP SHOW_CURSOR, terminal->height);
	flush();
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal->saved);
}

int terminal_open(struct terminal *terminal)
{
	sigset_t signals;

	*terminal = (struct terminal){ .width = DEFAULT_WIDTH, .height = DEFAULT_HEIGHT };
	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGTSTP);
	sigaddset(&signals, SIGCONT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	terminal->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (terminal->signals < 0 || tcgetattr(STDIN_FILENO, &terminal->saved))
		return fail("cannot take over the terminal: %s: pipe the output through cat",
			    strerror(errno));
	terminal->open = true;
	take_over(terminal);
	return 0;
}

void terminal_close(struct terminal *terminal)
{
	if (!terminal->open)
		return;
	give_back(terminal);
	forget_lines(terminal);
	close(terminal->signals);
	terminal->open = false;
}

static void suspend(struct terminal *terminal)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	give_back(terminal);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
}

void terminal_attend(struct terminal *terminal)
{
	struct signalfd_siginfo signal;

	while (read(terminal->signals, &signal, sizeof(signal)) == sizeof(signal))
		if (signal.ssi_signo == SIGTSTP)
			suspend(terminal);
	take_over(terminal);
}

static int read_byte(int timeout_ms)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	u8 byte;

	if (poll(&input, 1, timeout_ms) <= 0)
		return KEY_NONE;
	return read(STDIN_FILENO, &byte, 1) == 1 ? byte : KEY_HANG_UP;
}

static int sequence_key(int final, size_t number)
{
	static const enum key by_number[] = {
		KEY_NONE, KEY_HOME, KEY_NONE, KEY_NONE, KEY_END, KEY_PAGE_UP, KEY_PAGE_DOWN,
		KEY_HOME, KEY_END,
	};

	if (final >= 'A' && final <= 'D')
		return KEY_UP + final - 'A';
	if (final == 'H' || final == 'F')
		return final == 'H' ? KEY_HOME : KEY_END;
	return final == '~' && number < ARRAY_SIZE(by_number) ? by_number[number] : KEY_NONE;
}

/* What follows "ESC [": numbers with semicolons between them, and a final byte. */
static int read_sequence(struct terminal *terminal)
{
	size_t numbers[2] = {}, index = 0;
	int byte;

	while ((byte = read_byte(ESCAPE_MS)) >= ' ' && byte < '@') {
		if (byte == ';')
			index = 1;
		else if (byte >= '0' && byte <= '9')
			numbers[index] = min(numbers[index] * 10 + byte - '0', MAX_SIZE);
	}
	/* Some terminals send a position in the first row for F3. */
	if (byte == 'R' && numbers[0] > 1 && numbers[1] > 1)
		resize(terminal, numbers[1], numbers[0]);
	return sequence_key(byte, numbers[0]);
}

int terminal_read_key(struct terminal *terminal)
{
	int byte = read_byte(0);

	if (byte != KEY_ESCAPE)
		return byte;
	byte = read_byte(ESCAPE_MS);
	return byte == '[' || byte == 'O' ? read_sequence(terminal) : KEY_ESCAPE;
}

void terminal_show(struct terminal *terminal, char *lines)
{
	for (size_t row = 0; row < terminal->height; row++) {
		const char *line = strsep(&lines, "\n") ?: "";
		char **shown = vector_at(&terminal->shown, row);

		if (!strcmp(*shown ?: "", line))
			continue;
		/* Clearing after a full line would take its last character. */
		printf("\033[%zu;1H" CLEAR_LINE "%s" NORMAL, row + 1, line);
		free(*shown);
		*shown = xstrdup(line);
	}
	/* Where a message does no harm. */
	printf("\033[%zu;1H", terminal->height);
	flush();
}
