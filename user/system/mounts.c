// SPDX-License-Identifier: GPL-2.0
#include "system/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/units.h"

/* How long the descendants' tables are trusted. */
#define SEARCH_INTERVAL_NS	(100 * NSEC_PER_MSEC)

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

	/* Ids are reused, and would make a mount seem to cover an unrelated one. */
	mount.id = 0;
	mount.parent = NO_ID;
	index_add(&mounts->known, &mount, sizeof(mount), &added);
	if (added)
		*vector_push(&mounts->past.mounts) = mount;
}

void mounts_parse(struct mounts *mounts, struct mount_table *table, char *text)
{
	struct mount mount;

	table->mounts.count = 0;
	for (char *line; (line = strsep(&text, "\n"));) {
		if (!parse_line(mounts, line, &mount))
			continue;
		*vector_push(&table->mounts) = mount;
		remember(mounts, mount);
	}
}

static void read_table(struct mounts *mounts, struct mount_table *table)
{
	CLEANUP(buffer_free) struct buffer text = {};

	if (!lseek(table->fd, 0, SEEK_SET) && !read_rest(table->fd, &text))
		mounts_parse(mounts, table, (char *)text.data);
}

/* Returns NULL if the process has gone, or its namespace has a table already. */
static struct mount_table *add_table(struct mounts *mounts, const char *process)
{
	AUTO_FREE char *link = xasprintf("%s/ns/mnt", process);
	AUTO_FREE char *path = xasprintf("%s/mountinfo", process);
	struct stat namespace = {};
	struct mount_table *table;
	int fd;

	if (!stat(link, &namespace))
		vector_for_each(other, &mounts->tables)
			if (other->namespace == namespace.st_ino)
				return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	table = vector_push(&mounts->tables);
	*table = (struct mount_table){ .fd = fd, .namespace = namespace.st_ino };
	read_table(mounts, table);
	return table;
}

static struct mount_table *add_table_of(struct mounts *mounts, pid_t pid)
{
	AUTO_FREE char *process = xasprintf("/proc/%d", pid);

	return add_table(mounts, process);
}

static void keep_tables(struct mounts *mounts, size_t count)
{
	while (mounts->tables.count > count) {
		struct mount_table *table = &mounts->tables.items[--mounts->tables.count];

		if (table->fd >= 0)
			close(table->fd);
		vector_free(&table->mounts);
	}
}

/* An open mountinfo would keep a namespace's filesystems mounted after its last process. */
static void search_descendants(struct mounts *mounts)
{
	CLEANUP(pid_list_free) struct pid_list tree = {};

	keep_tables(mounts, mounts->nr_open);
	vector_for_each(pid, &mounts->targets.pids)
		pid_list_add(&tree, *pid);
	pid_list_add_descendants(&tree);
	vector_for_each(pid, &tree.pids) {
		struct mount_table *table = add_table_of(mounts, *pid);

		if (table) {
			close(table->fd);
			table->fd = -1;
		}
	}
	mounts->searched_ns = monotonic_ns();
}

void mounts_init(struct mounts *mounts)
{
	*mounts = (struct mounts){ .nr_open = 1 };
	if (!add_table(mounts, "/proc/self"))
		vector_push(&mounts->tables)->fd = -1;
}

void mounts_follow(struct mounts *mounts, pid_t pid, const pid_t *others, size_t nr_others)
{
	keep_tables(mounts, mounts->nr_open);
	pid_list_add(&mounts->targets, pid < 0 ? 1 : pid);
	for (size_t i = 0; i < nr_others; i++)
		pid_list_add(&mounts->targets, process_with_thread(others[i]) ?: pid);
	vector_for_each(target, &mounts->targets.pids)
		add_table_of(mounts, *target);
	mounts->nr_open = mounts->tables.count;
	search_descendants(mounts);
}

void mounts_deinit(struct mounts *mounts)
{
	keep_tables(mounts, 0);
	vector_free(&mounts->tables);
	vector_free(&mounts->past.mounts);
	pid_list_free(&mounts->targets);
	index_free(&mounts->known);
	index_free(&mounts->strings);
}

void mounts_poll_on(const struct mounts *mounts, struct pollfd *polled)
{
	for (size_t i = 0; i < MOUNTS_POLLED; i++)
		polled[i] = (struct pollfd){
			.fd = i < mounts->nr_open ? mounts->tables.items[i].fd : -1,
			.events = POLLPRI,
		};
}

void mounts_take_changes(struct mounts *mounts, const struct pollfd *polled)
{
	for (size_t i = 0; i < MOUNTS_POLLED; i++)
		if (polled[i].revents)
			read_table(mounts, &mounts->tables.items[i]);
}

void mounts_refresh(struct mounts *mounts)
{
	vector_for_each(table, &mounts->tables) {
		struct pollfd change = { .fd = table->fd, .events = POLLPRI };

		if (table->fd >= 0 && poll(&change, 1, 0) > 0)
			read_table(mounts, table);
	}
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

bool mount_is_incfs(const struct mount *mount)
{
	return !strcmp(mount->type, "incremental-fs");
}

/*
 * A mount of the whole filesystem is better than a bind mount of a part.  But all
 * of incfs is mounted under a random name, and the app's part of it in /data/app.
 */
static bool is_better(const struct mount *mount, const struct mount *best)
{
	if (mount_is_incfs(mount))
		return strlen(mount->root) > strlen(best->root);
	return strlen(mount->root) < strlen(best->root);
}

static const struct mount *find_in(const struct mount_table *table, u32 major, u32 minor,
				   const char *path)
{
	const struct mount *best = NULL;

	vector_for_each(mount, &table->mounts) {
		if (mount->major != major || mount->minor != minor || (best && !is_better(mount, best)))
			continue;
		if (!path || (below(mount->root, path) && !is_covered(table, mount, path)))
			best = mount;
	}
	return best;
}

static const struct mount *find_in_first(const struct mounts *mounts, size_t nr_tables, u32 major,
					 u32 minor, const char *path)
{
	const struct mount *mount = NULL;

	for (size_t i = 0; i < nr_tables && !mount; i++)
		mount = find_in(&mounts->tables.items[i], major, minor, path);
	return mount;
}

static const struct mount *find_in_descendants(struct mounts *mounts, u32 major, u32 minor,
					       const char *path)
{
	const struct mount *mount = find_in_first(mounts, mounts->tables.count, major, minor, path);
	u64 device = (u64)major << 32 | minor;

	if (monotonic_ns() - mounts->searched_ns < SEARCH_INTERVAL_NS &&
	    (mount || device == mounts->missing_device))
		return mount;
	search_descendants(mounts);
	mount = find_in_first(mounts, mounts->tables.count, major, minor, path);
	mounts->missing_device = mount ? 0 : device;
	return mount;
}

const struct mount *mounts_find(struct mounts *mounts, u32 major, u32 minor, const char *path)
{
	const struct mount *mount = find_in_first(mounts, mounts->nr_open, major, minor, path);

	if (!mount && mounts->targets.pids.count)
		mount = find_in_descendants(mounts, major, minor, path);
	return mount ?: find_in(&mounts->past, major, minor, path);
}

bool mounts_is_ours(const struct mounts *mounts, const struct mount *mount)
{
	vector_for_each(ours, &mounts->tables.items[0].mounts)
		if (ours == mount)
			return true;
	return false;
}

int mount_open_handle(const struct mount *mount, int type, const void *id, size_t size)
{
	AUTO_FREE struct file_handle *handle = xcalloc(1, sizeof(*handle) + size);
	int root = open(mount->point, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int fd, error;

	if (root < 0)
		return -1;
	handle->handle_type = type;
	handle->handle_bytes = size;
	memcpy(handle->f_handle, id, size);
	fd = open_by_handle_at(root, handle, O_PATH | O_CLOEXEC);
	error = errno;
	close(root);
	errno = error;
	return fd;
}
