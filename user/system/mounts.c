// SPDX-License-Identifier: GPL-2.0
#include "system/mounts.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* Takes the next field, in which the kernel wrote blanks and backslashes as \ooo. */
static char *next_field(char **line)
{
	char *field = strsep(line, " "), *out = field;

	if (!field)
		return NULL;
	for (const char *in = field; *in; out++) {
		if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
			*out = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
			in += 4;
		} else {
			*out = *in++;
		}
	}
	*out = '\0';
	return field;
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS */
static bool parse_line(struct mounts *mounts, char *line, struct mount *mount)
{
	char *words[5], *word, *minor;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		words[i] = next_field(&line);
		if (!words[i])
			return false;
	}
	do
		word = next_field(&line);
	while (word && strcmp(word, "-") != 0);
	word = next_field(&line);
	minor = strchr(words[2], ':');
	if (!word || !minor)
		return false;

	*mount = (struct mount){
		.id = strtoul(words[0], NULL, 10),
		.parent = strtoul(words[1], NULL, 10),
		.major = strtoul(words[2], NULL, 10),
		.minor = strtoul(minor + 1, NULL, 10),
		.root = index_intern(&mounts->strings, words[3]),
		.point = index_intern(&mounts->strings, words[4]),
		.type = index_intern(&mounts->strings, word),
	};
	return true;
}

static void remember(struct mounts *mounts, struct mount mount)
{
	bool added;

	/* Ids are reused, and would make a mount seem to cover a stranger. */
	mount.id = 0;
	mount.parent = NO_ID;
	index_add(&mounts->known, &mount, sizeof(mount), &added);
	if (added)
		*vector_push(&mounts->tables[MOUNTS_GONE].mounts) = mount;
}

void mounts_parse(struct mounts *mounts, enum mount_view view, char *text)
{
	struct mount_table *table = &mounts->tables[view];
	struct mount mount;

	table->mounts.count = 0;
	for (char *line; (line = strsep(&text, "\n"));) {
		if (!parse_line(mounts, line, &mount))
			continue;
		*vector_push(&table->mounts) = mount;
		remember(mounts, mount);
	}
}

void mounts_refresh(struct mounts *mounts, bool all)
{
	for (int view = 0; view < NR_MOUNT_VIEWS; view++) {
		struct pollfd change = { .fd = mounts->tables[view].fd, .events = POLLPRI };
		CLEANUP(buffer_free) struct buffer text = {};

		if (change.fd < 0 || (poll(&change, 1, 0) <= 0 && !all))
			continue;
		if (!lseek(change.fd, 0, SEEK_SET) && !read_rest(change.fd, &text))
			mounts_parse(mounts, view, (char *)text.data);
	}
}

void mounts_follow(struct mounts *mounts, int target_pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/mountinfo", target_pid);

	mounts->tables[MOUNTS_TARGETS].fd = target_pid ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	mounts_refresh(mounts, true);
}

void mounts_init(struct mounts *mounts, int target_pid)
{
	*mounts = (struct mounts){};
	mounts->tables[MOUNTS_OURS].fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	mounts->tables[MOUNTS_GONE].fd = -1;
	mounts_follow(mounts, target_pid);
}

void mounts_deinit(struct mounts *mounts)
{
	for (int view = 0; view < NR_MOUNT_VIEWS; view++) {
		if (mounts->tables[view].fd >= 0)
			close(mounts->tables[view].fd);
		vector_free(&mounts->tables[view].mounts);
	}
	index_free(&mounts->known);
	index_free(&mounts->strings);
}

/* What follows @folder in @path: "" or "/...".  NULL if @path is not in it. */
static const char *below(const char *folder, const char *path)
{
	size_t length = strcmp(folder, "/") ? strlen(folder) : 0;

	if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return strcmp(path, "/") ? path + length : "";
}

char *mount_join(const struct mount *mount, const char *path)
{
	const char *rest = below(mount->root, path);

	return xasprintf("%s%s", *rest && !strcmp(mount->point, "/") ? "" : mount->point, rest);
}

static bool is_covered(const struct mount_table *table, const struct mount *mount, const char *path)
{
	AUTO_FREE char *joined = mount_join(mount, path);

	vector_for_each(other, &table->mounts)
		if (other != mount && other->parent == mount->id && below(other->point, joined))
			return true;
	return false;
}

/* Prefers a mount of the whole filesystem to a bind mount of a part. */
static const struct mount *find_in(const struct mount_table *table, u32 major, u32 minor,
				   const char *path)
{
	const struct mount *best = NULL;

	vector_for_each(mount, &table->mounts) {
		if (mount->major != major || mount->minor != minor ||
		    (best && strlen(best->root) <= strlen(mount->root)))
			continue;
		if (!path || (below(mount->root, path) && !is_covered(table, mount, path)))
			best = mount;
	}
	return best;
}

const struct mount *mounts_find(const struct mounts *mounts, u32 major, u32 minor, const char *path)
{
	const struct mount *mount = NULL;

	for (int view = 0; view < NR_MOUNT_VIEWS && !mount; view++)
		mount = find_in(&mounts->tables[view], major, minor, path);
	return mount;
}

bool mounts_is_ours(const struct mounts *mounts, const struct mount *mount)
{
	vector_for_each(ours, &mounts->tables[MOUNTS_OURS].mounts)
		if (ours == mount)
			return true;
	return false;
}
