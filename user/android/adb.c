// SPDX-License-Identifier: GPL-2.0
#include "android/adb.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"

#define READY		"device"
#define LINE_ENDS	"\r\n"
#define ADB_ERROR	"adb: error: "
#define MAX_QUOTED	300

#define ADB(adb, ...) HELPER_WORDS("adb", "-s", (adb)->serial, __VA_ARGS__)

/* adbd as root; the su of Android's debug builds; that of Magisk and of Linux. */
static const char *const ways_to_root[] = { "sh -c", "su 0 sh -c", "su -c" };

static char *copy_line(const char *line)
{
	return xasprintf("%.*s", (int)min(strcspn(line, LINE_ENDS), MAX_QUOTED), line);
}

/* What comes before it may be from adb starting its server, or from the device's shell. */
static char *last_line(const struct helper *helper)
{
	const char *line = helper->problem ?: "";

	for (const char *next = (char *)helper->output.data; next && *next;) {
		if (!strchr(LINE_ENDS, *next))
			line = next;
		next += max(strcspn(next, LINE_ENDS), 1);
	}
	return copy_line(line);
}

/* After the error of a push, adb can still print "1 file pushed". */
static char *reason_of(const struct helper *helper)
{
	const char *error = helper->output.data ? strstr((char *)helper->output.data, ADB_ERROR) : NULL;

	return error ? copy_line(error + strlen(ADB_ERROR)) : last_line(helper);
}

/* Finds the next line "SERIAL\tSTATE" in *@text, and cuts it up.  Returns the serial, or NULL. */
static char *next_device(char **text, char **state)
{
	while (**text) {
		char *line = *text, *end = line + strcspn(line, LINE_ENDS);

		*text = end + !!*end;
		*end = '\0';
		*state = strchr(line, '\t');
		if (*state) {
			*(*state)++ = '\0';
			return line;
		}
	}
	return NULL;
}

static const char *remedy_for_state(const char *state)
{
	if (!strcmp(state, "unauthorized"))
		return "allow USB debugging on its screen";
	if (strstr(state, "permissions"))
		return "give this user access to it, with a udev rule";
	return "boot it, and connect it again";
}

static int choose_device(struct adb *adb, const char *wanted, char *list)
{
	AUTO_FREE char *all = NULL;
	const char *its_state = NULL;
	size_t count = 0;
	char *state;

	for (char *serial; (serial = next_device(&list, &state)); count++) {
		AUTO_FREE char *before = all;

		all = xasprintf("%s%s%s", before ?: "", before ? ", " : "", serial);
		if (adb->serial || (wanted && strcmp(serial, wanted) != 0))
			continue;
		adb->serial = xstrdup(serial);
		its_state = state;
	}
	if (!count)
		return fail("adb sees no device: connect one, and turn USB debugging on");
	if (!its_state)
		return fail("adb sees no device %s: choose one of these with -s: %s", wanted, all);
	if (!wanted && count > 1)
		return fail("adb sees %zu devices: choose one of these with -s: %s", count, all);
	if (strcmp(its_state, READY) != 0)
		return fail("%s is %s: %s", adb->serial, its_state, remedy_for_state(its_state));
	return 0;
}

static int find_device(struct adb *adb, const char *wanted)
{
	CLEANUP(helper_free) struct helper devices = { .argv = HELPER_WORDS("adb", "devices") };
	AUTO_FREE char *reason = NULL;

	if (!helper_run(&devices))
		return choose_device(adb, wanted && *wanted ? wanted : NULL,
				     (char *)devices.output.data);
	reason = reason_of(&devices);
	return fail("cannot run adb: %s: install Android's platform tools, and put them on the PATH",
		    reason);
}

static int failed(const struct adb *adb, const struct helper *helper, const char *what)
{
	CLEANUP(helper_free) struct helper state = { .argv = ADB(adb, "get-state") };
	AUTO_FREE char *reason = reason_of(helper);

	if (helper_run(&state) || strncmp((char *)state.output.data, READY, strlen(READY)) != 0)
		return fail("cannot %s: the connection to %s is lost: connect it again", what,
			    adb->serial);
	return fail("cannot %s: %s: %s", what, reason,
		    strstr(reason, "No space") ? "free some space" : "put that right, and try again");
}

/* Returns the last line that @script prints when adbd's own user runs it, or NULL. */
static char *ask_shell(const struct adb *adb, const char *script)
{
	CLEANUP(helper_free) struct helper shell = { .argv = ADB(adb, "shell", script) };

	if (!helper_run(&shell))
		return last_line(&shell);
	failed(adb, &shell, "use the device's shell");
	return NULL;
}

static int find_root(struct adb *adb)
{
	for (size_t i = 0; i < ARRAY_SIZE(ways_to_root); i++) {
		CLEANUP(helper_free) struct helper id = {};

		adb->su = ways_to_root[i];
		if (!adb_shell(adb, &id, "id -u")) {
			AUTO_FREE char *uid = last_line(&id);

			if (!strcmp(uid, "0"))
				return 0;
		}
	}
	return fail("%s gives no root, and recording needs it: run 'adb root', or allow su for its shell",
		    adb->serial);
}

int adb_open(struct adb *adb, const char *serial)
{
	*adb = (struct adb){};
	if (find_device(adb, serial ?: getenv("ANDROID_SERIAL")))
		return -1;
	adb->uid = ask_shell(adb, "id -u");
	adb->machine = adb->uid ? ask_shell(adb, "uname -m") : NULL;
	return adb->machine ? find_root(adb) : -1;
}

void adb_close(struct adb *adb)
{
	free(adb->serial);
	free(adb->uid);
	free(adb->machine);
}

char *adb_quote(const char *word)
{
	struct buffer quoted = {};

	buffer_append(&quoted, "'", 1);
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append(&quoted, "'\\'", 3);
		buffer_append(&quoted, word, 1);
	}
	buffer_append(&quoted, "'", sizeof("'"));
	return (char *)quoted.data;
}

int adb_shell(const struct adb *adb, struct helper *helper, const char *script)
{
	AUTO_FREE char *quoted = adb_quote(script);
	AUTO_FREE char *line = xasprintf("%s %s", adb->su, quoted);
	int error;

	helper->argv = ADB(adb, "shell", line);
	error = helper_run(helper);
	helper->argv = NULL;
	return error;
}

char *adb_ask(const struct adb *adb, const char *what, const char *script)
{
	CLEANUP(helper_free) struct helper shell = {};

	if (!adb_shell(adb, &shell, script))
		return last_line(&shell);
	failed(adb, &shell, what);
	return NULL;
}

static int copy(const struct adb *adb, const char *direction, const char *from, const char *to)
{
	CLEANUP(helper_free) struct helper helper = {
		.argv = ADB(adb, direction, from, to),
		.no_time_limit = true,
	};
	AUTO_FREE char *what = xasprintf("%s %s to %s", direction, from, to);

	return helper_run(&helper) ? failed(adb, &helper, what) : 0;
}

int adb_push(const struct adb *adb, const char *local, const char *remote)
{
	return copy(adb, "push", local, remote);
}

int adb_pull(const struct adb *adb, const char *remote, const char *local)
{
	return copy(adb, "pull", remote, local);
}
