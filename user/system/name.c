// SPDX-License-Identifier: GPL-2.0
#include "system/name.h"

#include <string.h>

#include "base/types.h"

#define COMM_LENGTH	(COMM_SIZE - 1)

bool name_is_path(const char *name, const char *path)
{
	return !strcmp(name, path) || !strcmp(name, basename(path));
}

bool name_is_comm(const char *name, const char *comm)
{
	return strlen(name) < COMM_LENGTH && !strcmp(name, comm);
}

bool name_ends_in_comm(const char *name, const char *comm)
{
	return !strcmp(comm, name + strlen(name) - min(strlen(name), COMM_LENGTH));
}

bool name_fits_comm(const char *name, const char *comm)
{
	return !strncmp(comm, basename(name), COMM_LENGTH) || name_ends_in_comm(name, comm);
}
