// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "commands/commands.h"
#include "source/flight/convert.h"
#include "source/flight/region.h"

struct recover_options {
	const char *image;
	const char *output;
	bool discard;
};

static int parse_options(struct recover_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "output", required_argument, NULL, 'o' },
		{ "discard", no_argument, NULL, 'd' },
		{}
	};
	int option;

	while ((option = next_option(&recover_command, argc, argv, ":i:o:", names)) != -1) {
		if (option == 'i')
			options->image = optarg;
		else if (option == 'o')
			options->output = optarg;
		else
			options->discard = true;
	}
	if (optind < argc)
		return fail("%s: recover takes only options: see 'pagetrail recover --help'",
			    argv[optind]);
	if (options->discard && (options->image || options->output))
		return fail("--discard reads and writes no file: leave out -i and -o");
	options->output = options->output ?: DEFAULT_RECORDING;
	return 0;
}

static int write_recording(const struct snapshot *snapshot, const char *output)
{
	CLEANUP(new_file_close) struct new_file file = {};
	CLEANUP(writer_deinit) struct writer writer = {};

	if (new_file_open(&file, output, 0600))
		return -1;
	writer_init(&writer, file.fd, WRITE_SMALL);
	if (snapshot_convert(snapshot, &writer.sink) || writer_flush(&writer))
		return fail("cannot write %s: %s: %s", output, strerror(writer.error),
			    write_error_remedy(writer.error));
	return new_file_commit(&file);
}

static const char *what_came_next(const struct snapshot *snapshot)
{
	if (snapshot->header.frame.flags & PAGETRAIL_SNAPSHOT_ENDED)
		return "its normal end";
	if (snapshot->header.frame.flags & PAGETRAIL_SNAPSHOT_UNLOADED)
		return "the module was unloaded";
	return "the last snapshot";
}

static void summarise(const struct snapshot *snapshot, const char *output)
{
	const struct pagetrail_snapshot *header = &snapshot->header;
	AUTO_FREE char *spool = xasprintf("%s" SPOOL_SUFFIX, output);

	if (snapshot->other_is_damaged)
		notice("warning: one of the two snapshots is torn or damaged: this is the whole one, which may be the earlier");
	if (header->nr_unnamed)
		notice("warning: files that did not fit: %s; the smallest are under [other files]: reserve more memory",
		       format_count(header->nr_unnamed).text);
	notice("recovered the session of pid %d, %s until %s (files: %s, events: %s): see 'pagetrail report -i %s'",
	       header->target_pid, format_duration(header->time_ns - header->start_ns).text,
	       what_came_next(snapshot), format_count(header->nr_files).text,
	       format_count(header->nr_events).text, output);
	if (!access(spool, F_OK))
		notice("a recorder has left %s, which has stacks too: see 'pagetrail report -i %s'",
		       spool, spool);
}

static int save(const struct buffer *region, const char *name, const char *output)
{
	CLEANUP(snapshot_free) struct snapshot snapshot = {};

	if (snapshot_parse(&snapshot, (struct bytes){ region->data, region->size }, name) ||
	    write_recording(&snapshot, output))
		return -1;
	summarise(&snapshot, output);
	return 0;
}

static int recover_from_image(const struct recover_options *options)
{
	CLEANUP(buffer_free) struct buffer region = {};
	struct stat status, output;
	int fd = open_regular(options->image, &status), result;

	if (fd < 0)
		return fail("cannot read %s: %s: name a copy of the reserved memory", options->image,
			    errno == EINVAL ? "it is not a regular file" : strerror(errno));
	if (!lstat(options->output, &output) && output.st_dev == status.st_dev &&
	    output.st_ino == status.st_ino)
		result = fail("%s would replace the image: name another file with -o", options->output);
	else if (status.st_size > PAGETRAIL_FLIGHT_MAX_SIZE)
		result = fail("%s is larger than a region can be: copy only the reserved memory",
			      options->image);
	else if (read_rest(fd, &region))
		result = fail("cannot read %s: %s: copy it again", options->image, strerror(errno));
	else
		result = save(&region, options->image, options->output);
	close(fd);
	return result;
}

/* Whether the file would outlast another reset.  Its data is synced, but not yet its name. */
static bool make_durable(const char *output)
{
	AUTO_FREE char *copy = xstrdup(output);
	int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs filesystem;
	bool durable;

	if (folder < 0)
		return false;
	/* EINVAL: this filesystem syncs no folders. */
	durable = !fstatfs(folder, &filesystem) && (u32)filesystem.f_type != TMPFS_MAGIC &&
		  (u32)filesystem.f_type != RAMFS_MAGIC && (!fsync(folder) || errno == EINVAL);
	close(folder);
	return durable;
}

static int recover_from_module(const struct recover_options *options)
{
	CLEANUP(device_close) struct device device = { .fd = -1 };
	CLEANUP(buffer_free) struct buffer region = {};
	struct pagetrail_flight flight;

	if (device_open(&device) || flight_copy(&device, &flight, &region))
		return -1;
	if (options->discard)
		return flight_release(&device, &flight);
	if (save(&region, "the reserved memory", options->output))
		return -1;
	if (make_durable(options->output))
		return flight_release(&device, &flight);
	notice("warning: %s is not safely on a disk, so the snapshots are kept: copy it, and then run 'pagetrail recover --discard'",
	       options->output);
	return 0;
}

static int run(int argc, char **argv)
{
	struct recover_options options = {};
	int error;

	if (parse_options(&options, argc, argv))
		return EXIT_USAGE;
	error = options.image ? recover_from_image(&options) : recover_from_module(&options);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "save what reserved memory kept across a reset",
	.help = "usage: pagetrail recover [OPTIONS]\n"
		"\n"
		"Turns the flight recorder's last snapshot into a recording, and then frees\n"
		"the reserved memory for new ones.\n"
		"\n"
		"  -o, --output FILE   the recording (default: " DEFAULT_RECORDING ")\n"
		"  -i, --input IMAGE   read a copy of the reserved memory, with no module\n"
		"  --discard           free the memory, and save nothing\n",
	.run = run,
};
