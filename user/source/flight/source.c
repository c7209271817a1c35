// SPDX-License-Identifier: GPL-2.0
#include "source/flight/source.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/units.h"
#include "source/flight/convert.h"
#include "source/flight/region.h"
#include "source/spool.h"

struct recovery {
	struct source source;
	struct device device;	/* not open for an image */
	struct pagetrail_flight flight;
	struct buffer region;
	struct snapshot snapshot;
};

static struct recovery *recovery_of(struct source *source)
{
	return container_of(source, struct recovery, source);
}

static int read_image(const char *path, struct buffer *region)
{
	struct stat status;
	int fd = open_regular(path, &status), error = 0;

	if (fd < 0)
		return fail("cannot read %s: %s: name a copy of the reserved memory", path,
			    errno == EINVAL ? "it is not a regular file" : strerror(errno));
	if (status.st_size > PAGETRAIL_FLIGHT_MAX_SIZE)
		error = fail("%s is larger than a region can be: copy only the reserved memory", path);
	else if (read_rest(fd, region))
		error = fail("cannot read %s: %s: copy it again", path, strerror(errno));
	close(fd);
	return error;
}

static int recovery_open(struct source *source)
{
	struct recovery *recovery = recovery_of(source);
	struct buffer *region = &recovery->region;
	const char *image = source->options->input;

	recovery->device.fd = -1;
	if (image ? read_image(image, region) :
	    device_open(&recovery->device) || flight_copy(&recovery->device, &recovery->flight, region))
		return -1;
	return snapshot_parse(&recovery->snapshot, (struct bytes){ region->data, region->size },
			      image ?: "the reserved memory");
}

static int recovery_drain(struct source *source)
{
	return snapshot_convert(&recovery_of(source)->snapshot, source->sink);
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
	AUTO_FREE char *pid = xasprintf("pid %d", header->target_pid);

	if (snapshot->other_is_damaged)
		notice("warning: one of the two snapshots is torn or damaged: this is the whole one, which may be the earlier");
	if (header->nr_unnamed)
		notice("warning: files that did not fit: %s; the smallest are under [other files]: reserve more memory",
		       format_count(header->nr_unnamed).text);
	notice("recovered the session of %s, %s until %s (files: %s, events: %s): see 'pagetrail report -i %s'",
	       header->target_pid > 0 ? pid : header->command,
	       format_duration(header->time_ns - header->start_ns).text,
	       what_came_next(snapshot), format_count(header->nr_files).text,
	       format_count(header->nr_events).text, output);
	if (!access(spool, F_OK))
		notice("a recorder has left %s, which has stacks too: see 'pagetrail report -i %s'",
		       spool, spool);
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

static int recovery_written(struct source *source, const char *output)
{
	struct recovery *recovery = recovery_of(source);

	summarise(&recovery->snapshot, output);
	if (source->options->input)
		return 0;
	if (make_durable(output))
		return flight_release(&recovery->device, &recovery->flight);
	notice("warning: %s is not safely on a disk, so the snapshots are kept: copy it, and then run 'pagetrail recover --discard'",
	       output);
	return 0;
}

static void recovery_close(struct source *source)
{
	struct recovery *recovery = recovery_of(source);

	snapshot_free(&recovery->snapshot);
	buffer_free(&recovery->region);
	device_close(&recovery->device);
}

const struct source_type flight_source = {
	.name = "flight",
	.size = sizeof(struct recovery),
	.open = recovery_open,
	.drain = recovery_drain,
	.written = recovery_written,
	.close = recovery_close,
};

int flight_discard(void)
{
	CLEANUP(device_close) struct device device = { .fd = -1 };
	CLEANUP(buffer_free) struct buffer region = {};
	struct pagetrail_flight flight;

	if (device_open(&device) || flight_copy(&device, &flight, &region))
		return -1;
	return flight_release(&device, &flight);
}
