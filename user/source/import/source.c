// SPDX-License-Identifier: GPL-2.0
#include "source/import/source.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "source/import/data_file.h"
#include "source/import/import.h"

struct capture_file {
	struct source source;
	struct inode_table table;
	struct bytes contents;
};

static struct capture_file *file_of(struct source *source)
{
	return container_of(source, struct capture_file, source);
}

static int map_file(const char *path, struct bytes *contents)
{
	struct stat status;
	int error, fd = open_regular(path, &status);
	void *data = MAP_FAILED;

	if (fd < 0)
		return fail("cannot open %s: %s: name a capture with -i", path, strerror(errno));
	errno = EFBIG;
	if ((u64)status.st_size <= SSIZE_MAX)
		data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	error = errno;
	close(fd);
	if (data == MAP_FAILED)
		return fail("cannot map %s: %s: read it on a 64-bit machine", path, strerror(error));
	*contents = (struct bytes){ data, status.st_size };
	return 0;
}

static int import_open(struct source *source)
{
	const struct source_options *options = source->options;
	struct capture_file *file = file_of(source);

	if (options->inode_file && inode_table_read(&file->table, options->inode_file))
		return -1;
	return map_file(options->input, &file->contents);
}

static int import_drain(struct source *source)
{
	struct capture_file *file = file_of(source);

	return perf_import_bytes(source->options->input, file->contents,
				 source->options->inode_file ? &file->table : NULL, source->sink);
}

static void import_close(struct source *source)
{
	struct capture_file *file = file_of(source);

	if (file->contents.data)
		munmap((void *)file->contents.data, file->contents.size);
	inode_table_free(&file->table);
}

const struct source_type import_source = {
	.name = "import",
	.size = sizeof(struct capture_file),
	.open = import_open,
	.drain = import_drain,
	.close = import_close,
};

bool import_recognizes(const char *path)
{
	u8 start[PERF_MAGIC_SIZE];
	struct stat status;
	int fd = open_regular(path, &status);
	ssize_t got;

	if (fd < 0)
		return false;
	got = read(fd, start, sizeof(start));
	close(fd);
	return perf_data_has_magic((struct bytes){ start, max(got, 0) });
}
