// SPDX-License-Identifier: GPL-2.0
#include "commands/input.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "commands/commands.h"
#include "recording/chunk.h"
#include "recording/reader.h"
#include "source/import/import.h"

struct input {
	struct model *model;
	const struct finish_options *finishing;
	const struct model_options *needs;
	const char *inode_file;	/* only a capture needs it, but scripts always pass it */
	const char *event;
};

/* Android has no /tmp, and a board may have nothing writable but its card. */
static char *make_private_directory(const char *neighbour)
{
	AUTO_FREE char *copy = xstrdup(neighbour);
	const char *places[] = { getenv("TMPDIR"), "/tmp", "/data/local/tmp", dirname(copy) };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *directory;

		if (!places[i] || !*places[i])
			continue;
		directory = xasprintf("%s/pagetrail.XXXXXX", places[i]);
		if (mkdtemp(directory))
			return directory;
		free(directory);
	}
	notice("there is no place for a finished copy of %s: set TMPDIR to a writable directory",
	       neighbour);
	return NULL;
}

static int load_finished_copy(const struct input *input, const char *path)
{
	AUTO_FREE char *directory = make_private_directory(path);
	AUTO_FREE char *copy = NULL;
	int result;

	if (!directory)
		return -1;
	copy = xasprintf("%s/%s", directory, DEFAULT_RECORDING);
	result = finish_recording(path, copy, input->finishing) ?:
		 model_load(input->model, copy, input->needs);
	unlink(copy);
	rmdir(directory);
	return result;
}

static int load_capture(const struct input *input, const char *path)
{
	AUTO_FREE char *directory = make_private_directory(path);
	const struct source_options options = {
		.input = path, .inode_file = input->inode_file, .event = input->event,
	};
	AUTO_FREE char *raw = NULL;
	int result;

	if (!directory)
		return -1;
	raw = xasprintf("%s/%s" SPOOL_SUFFIX, directory, DEFAULT_RECORDING);
	result = source_convert(&import_source, &options, raw) ?: load_finished_copy(input, raw);
	unlink(raw);
	rmdir(directory);
	return result;
}

static int load_existing(const struct input *input, const char *path)
{
	struct reader reader;
	bool raw;

	if (import_recognizes(path))
		return load_capture(input, path);
	if (reader_open(&reader, path))
		return -1;
	raw = reader.raw;
	reader_close(&reader);
	if (raw && IS_READER)
		return fail("%s is not unwound yet, and that needs Linux: %s", path,
			    "run 'pagetrail report' on the device, or on Linux with --sysroot");
	if (!raw && input->finishing->sysroot)
		notice("--sysroot has no effect, as %s is unwound already: %s", path,
		       "it is for a spool, or for what 'record --no-unwind' wrote");
	if (raw || input->finishing->vmlinux)
		return load_finished_copy(input, path);
	return model_load(input->model, path, input->needs);
}

/* The disk that the spool is on may be full, or mounted read-only. */
static int load_in_place(const struct input *input, const char *spool, const char *path)
{
	AUTO_FREE char *postscript =
		xasprintf("; %s is kept, and opens if TMPDIR names a disk with room", spool);
	int result;

	notice("%s is missing, and cannot be written: reading %s", path, spool);
	set_failure_postscript(postscript);
	result = load_finished_copy(input, spool);
	set_failure_postscript("");
	return result;
}

/* The spool goes only once nothing more can be had from it. */
static int finish_spool(const struct input *input, const char *spool, const char *path)
{
	struct finish_options finishing = *input->finishing;
	struct reader reader;
	u32 refused = 0;

	if (reader_open(&reader, spool))
		return -1;
	reader_close(&reader);
	notice("%s is missing: finishing %s into it", path, spool);
	finishing.refused = &refused;
	if (finish_recording(spool, path, &finishing))
		return load_in_place(input, spool, path);
	if (model_load(input->model, path, input->needs))
		return -1;
	if (refused)
		notice("%s is kept, as binaries were missing or changed: %s", spool,
		       "name it, and say where they are with --sysroot");
	else
		unlink(spool);
	return 0;
}

static bool can_create(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);

	return !access(dirname(copy), W_OK);
}

static int load_spool(const struct input *input, const char *spool, const char *path)
{
	struct stat status;
	int result, fd = open_regular(spool, &status);

	/* The reader explains why it cannot be opened. */
	if (fd < 0)
		return load_existing(input, spool);
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		notice("%s is still being recorded: this is what %s holds so far", path, spool);
		result = load_finished_copy(input, spool);
	} else if (!can_create(path)) {
		result = load_in_place(input, spool, path);
	} else {
		result = finish_spool(input, spool, path);
	}
	close(fd);
	return result;
}

static int load(const struct input *input, const char *path)
{
	AUTO_FREE char *spool = xasprintf("%s" SPOOL_SUFFIX, path);
	struct stat status, spool_status;

	if (stat(spool, &spool_status))
		return load_existing(input, path);
	if (stat(path, &status))
		return errno != ENOENT ? load_existing(input, path) :
		       IS_READER ? load_existing(input, spool) : load_spool(input, spool, path);
	if (file_mtime_ns(&spool_status) > file_mtime_ns(&status))
		notice("%s is from a later run than %s: name it to read that one", spool,
		       path);
	return load_existing(input, path);
}

int input_load(struct model *model, const char *path, const struct input_options *options,
	       const struct model_options *needs)
{
	struct model_options all_needs = *needs;
	const struct input input = {
		model, &options->finishing, &all_needs, options->inode_file, options->event,
	};

	all_needs.frames = options->frames;
	if (options->event && !import_recognizes(path))
		notice("--event has no effect on %s: it is for a capture of perf's or simpleperf's", path);
	return load(&input, path);
}
