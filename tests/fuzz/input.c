// SPDX-License-Identifier: GPL-2.0
#include "input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"

char input_folder[] = "/dev/shm/pagetrail-fuzz.XXXXXX";
char *input_path, *finished_path;

static void remove_folder(void)
{
	unlink(input_path);
	unlink(finished_path);
	rmdir(input_folder);
}

int create_input(void)
{
	int fd;

	if (!input_path) {
		if (!mkdtemp(input_folder))
			die("cannot create %s", input_folder);
		input_path = xasprintf("%s/input", input_folder);
		finished_path = xasprintf("%s/finished", input_folder);
		atexit(remove_folder);
	}
	fd = open(input_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0)
		die("cannot create %s", input_path);
	return fd;
}

int store_input(struct bytes input)
{
	int fd = create_input();

	if (write_all(fd, input.data, input.size))
		die("cannot write %s", input_path);
	return fd;
}
