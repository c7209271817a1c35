// SPDX-License-Identifier: GPL-2.0
#include "symbolize/symbols/identity.h"

#include "symbolize/host.h"

/* Of FAT, and of the archives and tools that a copy may have gone through. */
#define COARSE_MTIME_NS (2 * NSEC_PER_SEC)
#define DAY_NS (NSEC_PER_SEC * 24 * 60 * 60)

/* overlayfs puts its own marks into the high bits. */
static bool has_inode(const struct identity *identity, const struct host_file *file)
{
	return (u32)file->inode == (u32)identity->inode &&
	       (!identity->generation || !file->generation || file->generation == identity->generation);
}

/* Many images give all files one time, so on the same machine the inode counts too. */
static bool fits_by_version(const struct identity *identity, const struct host_file *file,
			    enum origin origin)
{
	u64 then = identity->mtime_ns, apart = max(file->mtime_ns, then) - min(file->mtime_ns, then);

	if (file->size != identity->size)
		return false;
	if (origin == FROM_SYSROOT)
		return apart <= COARSE_MTIME_NS;
	if (origin == FROM_PATH && identity->inode && !has_inode(identity, file))
		return false;
	return !then || apart <= (identity->coarse_mtime ? COARSE_MTIME_NS : 0);
}

/*
 * A board with no RTC starts in 1970, so its files have times in the future.  Such a time
 * is no change.  It must be a day ahead, as a reboot sets that clock back by the uptime.
 */
static bool may_have_changed(const struct identity *identity, const struct host_file *file)
{
	if (!identity->mapped_ns || file->ctime_ns <= identity->mapped_ns)
		return false;
	return file->now_ns < identity->mapped_ns || file->ctime_ns < file->now_ns + DAY_NS;
}

/* overlayfs and btrfs have device numbers of major 0, which need not be the mapping's. */
static bool fits_by_inode(const struct identity *identity, const struct host_file *file)
{
	return identity->inode && !identity->elsewhere && has_inode(identity, file) &&
	       (!file->major || (file->major == identity->major && file->minor == identity->minor)) &&
	       !may_have_changed(identity, file);
}

bool identity_fits(const struct identity *identity, int fd, enum origin origin)
{
	struct host_file file;

	if (!host_describe_file(fd, &file))
		return false;
	return identity->size ? fits_by_version(identity, &file, origin) :
				fits_by_inode(identity, &file);
}

bool identity_is_known(const struct identity *identity)
{
	return identity->build_id.size || identity->checksum || identity->size ||
	       (identity->inode && !identity->elsewhere);
}

const char *identity_advice(const struct identity *identity)
{
	if (identity->build_id.size || identity->checksum)
		return "give the recorded build with --sysroot";
	if (identity->size)
		return "give a copy with its modification time (cp -p, adb pull -a) with --sysroot";
	if (identity_is_known(identity))
		return "if that very file is still on this machine, give its folder with --sysroot";
	return "the recording has nothing to recognize it by: record again, with build ids";
}
