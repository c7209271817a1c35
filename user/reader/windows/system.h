/* SPDX-License-Identifier: GPL-2.0 */
/* Windows' own interface, for the files of this folder. */
#ifndef READER_WINDOWS_SYSTEM_H
#define READER_WINDOWS_SYSTEM_H

#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <windows.h>

/* The errno for what GetLastError() has. */
static inline int errno_of_windows(void)
{
	switch (GetLastError()) {
	case ERROR_FILE_NOT_FOUND:
	case ERROR_PATH_NOT_FOUND:
		return ENOENT;
	case ERROR_FILE_EXISTS:
	case ERROR_ALREADY_EXISTS:
		return EEXIST;
	case ERROR_ACCESS_DENIED:
	case ERROR_WRITE_PROTECT:
		return EACCES;
	case ERROR_SHARING_VIOLATION:
	case ERROR_LOCK_VIOLATION:
		return EBUSY;
	case ERROR_DISK_FULL:
	case ERROR_HANDLE_DISK_FULL:
		return ENOSPC;
	case ERROR_FILENAME_EXCED_RANGE:
		return ENAMETOOLONG;
	case ERROR_INVALID_NAME:
		return EINVAL;
	default:
		return EIO;
	}
}

#endif
