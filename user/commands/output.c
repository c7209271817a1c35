// SPDX-License-Identifier: GPL-2.0
#include "commands/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "recording/chunk.h"

bool output_is_standard(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

/* What a rename would replace rather than reach. */
static bool is_stream(const char *path)
{
	struct stat status;

	if (!strcmp(path, "/dev/stderr") || !fnmatch("/dev/fd/*", path, FNM_PATHNAME) ||
	    !fnmatch("/proc/self/fd/*", path, FNM_PATHNAME))
		return true;
	return !lstat(path, &status) && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode));
}

/* That covers the input under any of its names, and -o typed for -i. */
static bool is_recording(const char *path)
{
	char magic[RECORDING_MAGIC_SIZE];
	struct stat status;
	int fd = open_regular(path, &status);
	bool matches;

	if (fd < 0)
		return false;
	matches = read(fd, magic, sizeof(magic)) == sizeof(magic) &&
		  !memcmp(magic, RECORDING_MAGIC, sizeof(magic));
	close(fd);
	return matches;
}

static int cannot_write(const struct output *output)
{
	return fail("cannot write %s: %s: %s", output->path, strerror(errno),
		    write_error_remedy(errno));
}

int output_open(struct output *output, const char *path)
{
	int fd;

	*output = (struct output){ .stream = stdout, .path = "to standard output" };
	if (output_is_standard(path))
		return 0;
	output->path = path;
	if (is_recording(path))
		return fail("cannot write %s: it is a recording: %s", path,
			    "name the report with -o, and the recording with -i");
	if (is_stream(path))
		fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
	else if (new_file_open(&output->file, path, 0666))
		return -1;
	else
		fd = fcntl(output->file.fd, F_DUPFD_CLOEXEC, 0);

	output->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->stream)
		return 0;
	cannot_write(output);
	if (fd >= 0)
		close(fd);
	new_file_close(&output->file);
	return -1;
}

int output_close(struct output *output, int result)
{
	if ((fflush(output->stream) || ferror(output->stream)) && !result)
		result = cannot_write(output);
	if (output->stream != stdout && fclose(output->stream) && !result)
		result = cannot_write(output);
	if (output->file.path && !result)
		result = new_file_commit(&output->file);
	new_file_close(&output->file);
	return result;
}
