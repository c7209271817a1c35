// SPDX-License-Identifier: GPL-2.0
#include "cli.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/vector.h"

static char *home;
static VECTOR(void *) texts;
static json_t *documents;

int cli_enter(void **state)
{
	(void)state;
	home = xasprintf("%s/case.XXXXXX", getenv("FIXTURES"));
	documents = json_array();
	if (!mkdtemp(home) || chdir(home))
		return -1;
	/* So that a temporary file which is left behind gets counted. */
	return setenv("TMPDIR", home, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

int cli_leave(void **state)
{
	int result = chdir("/") || nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	(void)state;
	vector_for_each(text, &texts)
		free(*text);
	vector_free(&texts);
	json_decref(documents);
	free(home);
	return result;
}

const char *cli_file(const char *path)
{
	struct buffer contents = {};
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read_rest(fd, &contents))
		fail_msg("cannot read %s", path);
	close(fd);
	*vector_push(&texts) = contents.data;
	return (const char *)contents.data;
}

size_t cli_count_files(void)
{
	glob_t found = {};
	size_t count = glob("*", 0, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return count;
}

struct outcome cli_run(int status, const char *format, ...)
{
	AUTO_FREE char *command = NULL;
	struct outcome outcome;
	char arguments[1024];
	va_list args;
	int result;

	va_start(args, format);
	vsnprintf(arguments, sizeof(arguments), format, args);
	va_end(args);
	command = xasprintf("exec >.out 2>.err; \"$PAGETRAIL\" %s", arguments);
	result = system(command);
	outcome.out = cli_file(".out");
	outcome.err = cli_file(".err");
	if (!WIFEXITED(result) || WEXITSTATUS(result) != status || strstr(outcome.err, "Sanitizer"))
		fail_msg("'%s' ended with %#x, not %d: %s", arguments, result, status, outcome.err);
	outcome.json = json_loads(outcome.out, JSON_REJECT_DUPLICATES, NULL);
	json_array_append_new(documents, outcome.json);
	return outcome;
}

void cli_refuses(int status, const char *arguments, const char *words)
{
	struct outcome outcome = cli_run(status, "%s", arguments);

	assert_string_equal(outcome.out, "");
	assert_has(outcome.err, words);
	assert_string_equal(strchrnul(outcome.err, '\n'), "\n");
}

void assert_has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in:\n%s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
	if (strstr(text, part))
		fail_msg("'%s' is in:\n%s", part, text);
}

void assert_json(const json_t *value, const char *expected)
{
	AUTO_FREE char *text = xstrdup(expected);
	json_t *wanted;

	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	wanted = json_loads(text, JSON_DECODE_ANY, NULL);
	if (!json_equal(value, wanted))
		fail_msg("%s is not %s", json_dumps(value, JSON_ENCODE_ANY), text);
	json_decref(wanted);
}

json_t *member(const json_t *object, const char *path)
{
	size_t length = strcspn(path, ".");
	json_t *value = json_object_getn(object, path, length);

	if (!value)
		fail_msg("there is no %s", path);
	return path[length] ? member(value, path + length + 1) : value;
}

s64 figure(const json_t *object, const char *path)
{
	json_t *value = member(object, path);

	if (!json_is_integer(value))
		fail_msg("%s is not a whole number", path);
	return json_integer_value(value);
}

json_t *row_named(const json_t *object, const char *rows, const char *key, const char *name)
{
	json_t *array = member(object, rows), *found = NULL, *row;
	size_t i, count = 0;

	json_array_foreach(array, i, row) {
		if (!strcmp(json_string_value(member(row, key)), name)) {
			found = row;
			count++;
		}
	}
	if (count != 1)
		fail_msg("%zu %s are named %s", count, rows, name);
	return found;
}

s64 sum_rows(const json_t *object, const char *rows, const char *path)
{
	json_t *array = member(object, rows), *row;
	s64 sum = 0;
	size_t i;

	json_array_foreach(array, i, row)
		sum += figure(row, path);
	return sum;
}
