// SPDX-License-Identifier: GPL-2.0
#include "symbolize/recorded_file.h"

#include <unistd.h>

#include "base/file.h"

struct search {
	const struct identity *identity;
	enum origin origin;
	int fd;
};

static bool try_path(const char *path, void *context)
{
	struct search *search = context;
	struct stat status;
	int fd = open_regular(path, &status);

	if (fd < 0)
		return false;
	/* A table of inodes gives no times. */
	if (search->origin == FROM_SYSROOT && !search->identity->mtime_ns ?
	    (u64)status.st_size == search->identity->size :
	    identity_fits(search->identity, fd, search->origin))
		search->fd = fd;
	else
		close(fd);
	return search->fd >= 0;
}

int recorded_file_open(const struct identity *identity, u32 id, struct places *places)
{
	const struct held_file *held = held_file(places->held, id);
	struct search search = { identity, FROM_PROCESS, -1 };

	if (held && held->file && try_path(held->file, &search))
		return search.fd;
	search.origin = FROM_PATH;
	if (*identity->path == '/' && try_path(identity->path, &search))
		return search.fd;
	search.origin = FROM_SYSROOT;
	sysroot_search(&places->sysroot, identity->path, (struct bytes){}, try_path, &search);
	return search.fd;
}
