// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/sysroot.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/message.h"
#include "symbolize/elf/image.h"

char *build_id_text(struct bytes build_id)
{
	char *text = xcalloc(build_id.size + 1, 2);

	for (size_t i = 0; i < build_id.size; i++)
		snprintf(text + 2 * i, 3, "%02x", build_id.data[i]);
	return text;
}

char *build_id_path(const char *folder, struct bytes build_id, const char *suffix)
{
	AUTO_FREE char *text = build_id_text(build_id);

	return xasprintf("%s/.build-id/%.2s/%s%s", folder, text, text + 2, suffix);
}

int sysroot_init(struct sysroot *sysroot, const char *path)
{
	DIR *folder = path ? opendir(path) : NULL;

	*sysroot = (struct sysroot){ .path = path };
	if (folder)
		closedir(folder);
	else if (path)
		return fail("cannot open the sysroot %s: %s: name the folder that has the device's binaries",
			    path, strerror(errno));
	return 0;
}

void sysroot_deinit(struct sysroot *sysroot)
{
	vector_for_each(file, &sysroot->files) {
		free(file->path);
		free(file->build_id);
	}
	vector_free(&sysroot->files);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct sysroot_file *)a)->path,
		      ((const struct sysroot_file *)b)->path);
}

/* Links to folders are not followed: in a copied root they lead to this machine's. */
static void list_files(struct sysroot *sysroot)
{
	VECTOR(char *) pending = {};

	*vector_push(&pending) = xstrdup(sysroot->path);
	while (pending.count) {
		AUTO_FREE char *parent = pending.items[--pending.count];
		DIR *folder = opendir(parent);
		struct stat top, status;

		if (!folder)
			continue;
		for (struct dirent *entry; !fstat(dirfd(folder), &top) && (entry = readdir(folder));) {
			char *path = xasprintf("%s/%s", parent, entry->d_name);

			if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
			    lstat(path, &status) ||
			    (S_ISDIR(status.st_mode) && status.st_dev != top.st_dev))
				free(path);
			else if (S_ISDIR(status.st_mode))
				*vector_push(&pending) = path;
			else
				vector_push(&sysroot->files)->path = path;
		}
		closedir(folder);
	}
	vector_free(&pending);
	vector_sort(&sysroot->files, by_path);
	sysroot->listed = true;
}

static bool has_build_id(struct sysroot_file *file, const char *wanted)
{
	if (!file->examined) {
		struct image *image = image_from_path(file->path);

		if (image && image->build_id.size)
			file->build_id = build_id_text(image->build_id);
		image_free(image);
		file->examined = true;
	}
	return file->build_id && !strcmp(file->build_id, wanted);
}

bool sysroot_search(struct sysroot *sysroot, const char *path, struct bytes build_id,
		    sysroot_visitor *visit, void *context)
{
	AUTO_FREE char *wanted = build_id_text(build_id);
	AUTO_FREE char *in_place = NULL;
	AUTO_FREE char *by_id = NULL;

	if (!sysroot->path)
		return false;
	in_place = xasprintf("%s%s", sysroot->path, path);
	if (*path == '/' && visit(in_place, context))
		return true;
	if (build_id.size) {
		by_id = build_id_path(sysroot->path, build_id, "");
		if (visit(by_id, context))
			return true;
	}

	if (!sysroot->listed)
		list_files(sysroot);
	vector_for_each(file, &sysroot->files)
		if (!strcmp(basename(file->path), basename(path)) && visit(file->path, context))
			return true;
	vector_for_each(file, &sysroot->files)
		if (build_id.size && has_build_id(file, wanted) && visit(file->path, context))
			return true;
	return false;
}
