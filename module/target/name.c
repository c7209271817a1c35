// SPDX-License-Identifier: GPL-2.0
/*
 * What a process is called.  A comm holds 15 characters: the kernel keeps the
 * first of a longer name, and Android the last.  The whole of it is in argv[0].
 */
#include <linux/string.h>

#include "compat/compat.h"
#include "target/name.h"

#define COMM_LENGTH (TASK_COMM_LEN - 1)

enum trail_fit trail_name_fits_comm(const char *name, const char *comm)
{
	size_t length = strlen(name);

	if (length < COMM_LENGTH)
		return strncmp(name, comm, COMM_LENGTH) ? TRAIL_FITS_NOT : TRAIL_FITS;
	if (strncmp(name, comm, COMM_LENGTH) &&
	    strncmp(name + length - COMM_LENGTH, comm, COMM_LENGTH))
		return TRAIL_FITS_NOT;
	return TRAIL_FITS_PERHAPS;
}

bool trail_name_fits_path(const char *name, const char *path)
{
	return !strcmp(name, path) || !strcmp(name, kbasename(path));
}

/* Whether the process has finished taking the name @path. */
bool trail_path_explains_comm(const char *path, const char *comm)
{
	return trail_name_fits_comm(kbasename(path), comm) != TRAIL_FITS_NOT;
}

static size_t arguments_size(const struct mm_struct *mm, unsigned long *start, size_t most)
{
	unsigned long end = READ_ONCE(mm->arg_end);

	*start = READ_ONCE(mm->arg_start);
	return end > *start ? min_t(unsigned long, end - *start, most) : 0;
}

/* Returns how many bytes it got.  Context: A probe, in a task.  A page that is swapped out gives none. */
size_t trail_current_arguments(char *to, size_t most)
{
	unsigned long start = 0;
	size_t size = current->mm ? arguments_size(current->mm, &start, most) : 0;

	return trail_read_user(to, start, size) ? size : 0;
}

/* Context: Likewise. */
const char *trail_current_argument(char *text)
{
	text[trail_current_arguments(text, TRAIL_ARGUMENT_SIZE - 1)] = '\0';
	return text;
}

/* Context: May sleep. */
const char *trail_task_argument(struct task_struct *task, char *text)
{
	struct mm_struct *mm = get_task_mm(task);
	unsigned long start;
	size_t size = 0;

	if (mm) {
		size = arguments_size(mm, &start, TRAIL_ARGUMENT_SIZE - 1);
		size = trail_read_remote(task, mm, start, text, size);
		mmput(mm);
	}
	text[size] = '\0';
	return text;
}
