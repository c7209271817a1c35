// SPDX-License-Identifier: GPL-2.0
#include "report/users.h"

static int ascending(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

/* Not "[lost]" or its like. */
static bool is_real(const struct model_process *process)
{
	return process->pid || *process->name != '[';
}

struct file_users file_users_of(const struct rows *files, const struct row *file)
{
	const struct selection *selection = files->selection;
	const struct model *model = selection->model;
	struct file_users users = { model->files.items[file->id].first_loader - 1, {} };
	size_t kept = 0;

	row_for_each_cell(place, files, file) {
		u32 process = cell_process(model, selection->cells.items[place]);

		if (process != users.first_loader && is_real(&model->processes.items[process]))
			*vector_push(&users.others) = process;
	}
	vector_sort(&users.others, ascending);
	vector_for_each(process, &users.others)
		if (!kept || users.others.items[kept - 1] != *process)
			users.others.items[kept++] = *process;
	users.others.count = kept;
	return users;
}

void file_users_free(struct file_users *users)
{
	vector_free(&users->others);
}
