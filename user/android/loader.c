// SPDX-License-Identifier: GPL-2.0
#include "android/loader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "source/module/device.h"
#include "system/helper.h"

#define MODULE_FILE	"pagetrail.ko"

/* Returns its path if there is one, for the caller to free. */
static char *find_beside(const char *program)
{
	const char *slash = program ? strrchr(program, '/') : NULL;
	char *path = slash ? xasprintf("%.*s/" MODULE_FILE, (int)(slash - program), program) : NULL;

	if (path && !access(path, F_OK))
		return path;
	free(path);
	return NULL;
}

/* In a folder such as /tmp, anyone could have put it there. */
static bool has_trusted_owner(const struct stat *file)
{
	AUTO_FREE char *path = helper_own_program();
	struct stat program;

	return !file->st_uid || (!stat(path, &program) && program.st_uid == file->st_uid);
}

static const char *remedy(int error)
{
	if (error == EPERM || error == EACCES)
		return "run this as root, on a kernel that takes unsigned modules";
	return "see dmesg, and build the module for this very kernel, or record with --source perf";
}

static int load(const char *path)
{
	struct stat name, file;
	int fd = open_regular(path, &file), error = 0;

	if (fd < 0)
		return fail("cannot read %s: %s: copy the module there again", path, strerror(errno));
	if (lstat(path, &name) || !has_trusted_owner(&name) || !has_trusted_owner(&file))
		error = fail("%s belongs neither to root nor to this program's owner: if you trust it, load it with insmod",
			     path);
	else if (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST)
		error = fail("cannot load %s: %s: %s", path, strerror(errno), remedy(errno));
	else
		notice("loaded %s", path);
	close(fd);
	return error;
}

int load_module_beside(const char *called_as, bool required)
{
	AUTO_FREE char *program = helper_own_program();
	AUTO_FREE char *path = find_beside(program) ?: find_beside(called_as);

	if (device_is_loaded() || (!path && !required))
		return 0;
	if (!path)
		return fail("the module is not loaded, and there is no " MODULE_FILE " beside %s: copy it there, or load it with insmod",
			    program);
	return load(path);
}
