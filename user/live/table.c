// SPDX-License-Identifier: GPL-2.0
#include "live/table.h"

#include <stdio.h>

#include "base/memory.h"
#include "source/module/names.h"

#define MOST_TRIES 4

struct reading {
	struct pagetrail_status status;
	struct pagetrail_file_details *files;
	VECTOR(char *) paths;	/* of the files that have no row yet, or have changed */
};

static void reading_free(struct reading *reading)
{
	free(reading->files);
	reading->files = NULL;
	vector_for_each(path, &reading->paths)
		free(*path);
	vector_free(&reading->paths);
}

static int take_reading(const struct table *table, struct device *device, struct reading *reading)
{
	char path[PAGETRAIL_PATH_SIZE];

	if (device_status(device, &reading->status))
		return -1;
	reading->files = xcalloc(reading->status.nr_files, sizeof(*reading->files));
	if (device_files(device, 0, reading->status.nr_files, reading->files))
		return -1;
	vector_grow(&reading->paths, reading->status.nr_files);
	for (u32 id = 0; id < reading->status.nr_files; id++) {
		if (id < table->rows.count && table->rows.items[id].flags == reading->files[id].file.flags &&
		    table->rows.items[id].since_ns == reading->files[id].since_ns)
			continue;
		if (device_path(device, id, path))
			return -1;
		reading->paths.items[id] = xstrdup(path);
	}
	return 0;
}

static void name_row(struct table_row *row, struct mounts *mounts,
		     const struct pagetrail_file_details *details, const char *path)
{
	const struct pagetrail_file *file = &details->file;
	struct record_file named;
	AUTO_FREE char *name = name_file(mounts, file, path, &named);

	free(row->name);
	if (row->since_ns != details->since_ns)
		*row = (struct table_row){ .since_ns = details->since_ns };
	row->name = xasprintf("%s%s", name, named.flags & FILE_DELETED ? " (deleted)" : "");
	row->flags = file->flags;
}

/* Each rate has the column after its total's. */
static void set_total(u64 *figures, enum column column, u64 total, u64 elapsed_ns)
{
	u64 growth = elapsed_ns ? total - min(total, figures[column]) : 0;
	double rate = growth ? (double)growth * NSEC_PER_SEC / (double)elapsed_ns : 0;

	/* Slow growth must not read as none. */
	figures[column + 1] = growth && rate < 1 ? 1 : (u64)rate;
	figures[column] = total;
}

static void count_row(struct table_row *row, const struct pagetrail_file_details *details,
		      u64 page_size, u64 elapsed_ns)
{
	const struct pagetrail_file *file = &details->file;
	u64 past_end = details->past_end_pages, *figures = row->figures;

	set_total(figures, COLUMN_LOADED, (file->loaded_pages - past_end) * page_size, elapsed_ns);
	set_total(figures, COLUMN_EVICTED, (file->evicted_pages - past_end) * page_size, elapsed_ns);
	set_total(figures, COLUMN_FAULTS, file->major_faults + file->minor_faults, elapsed_ns);
	figures[COLUMN_RESIDENT] = (file->loaded_pages - file->evicted_pages) * page_size;
	figures[COLUMN_CACHED] = file->cached_pages * page_size;
	figures[COLUMN_MAJOR] = file->major_faults;
	figures[COLUMN_WAIT] = file->fault_wait_ns;
	figures[COLUMN_READ_WAIT] = details->read_wait_ns;
	figures[COLUMN_INITIAL] = details->initial_pages * page_size;
	figures[COLUMN_INITIAL_EVICTED] = details->initial_evicted_pages * page_size;
	figures[COLUMN_INITIAL_RELOADED] = details->initial_reloaded_pages * page_size;
	if (*details->loader_comm)
		snprintf(row->process, sizeof(row->process), "%.15s %d", details->loader_comm,
			 details->loader_pid);
}

/*
 * The row for other files takes over the totals of a row that is reused, which is no growth.
 * It has what the total has grown by, beyond the other rows.
 */
static void correct_rate(struct table *table, enum column column, u64 elapsed_ns)
{
	u64 total = 0, rates = 0, *others = table->rows.items[PAGETRAIL_FILE_OTHER].figures;

	vector_for_each(row, &table->rows) {
		total += row->figures[column];
		rates += row->figures == others ? 0 : row->figures[column + 1];
	}
	set_total(table->totals, column, total, elapsed_ns);
	others[column + 1] = min(others[column + 1],
				 table->totals[column + 1] - min(table->totals[column + 1], rates));
}

static void apply_reading(struct table *table, const struct reading *reading)
{
	static const enum column with_rates[] = { COLUMN_LOADED, COLUMN_EVICTED, COLUMN_FAULTS };
	u64 elapsed_ns = table->time_ns ? reading->status.horizon_ns - table->time_ns : 0;

	mounts_refresh(&table->mounts);
	for (u32 id = 0; id < reading->paths.count; id++) {
		struct table_row *row = vector_at(&table->rows, id);

		if (reading->paths.items[id])
			name_row(row, &table->mounts, &reading->files[id], reading->paths.items[id]);
		count_row(row, &reading->files[id], table->info.page_size, elapsed_ns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(with_rates); i++)
		correct_rate(table, with_rates[i], elapsed_ns);
	table->status = reading->status;
	table->time_ns = reading->status.horizon_ns;
}

/* Someone else's session can end at any moment, and another take its place. */
static int look_for_session(struct table *table, struct device *device)
{
	if (device_refresh(device))
		return -1;
	table->gone = device->info.state == PAGETRAIL_STATE_IDLE ||
		      (table->has_target && device->info.start_ns != table->info.start_ns);
	return 0;
}

int table_read(struct table *table, struct device *device, const struct target *target)
{
	CLEANUP(reading_free) struct reading reading = {};
	int error = look_for_session(table, device);

	if (error || table->gone)
		return error;
	table->info = device->info;
	table->stopped = device->info.state == PAGETRAIL_STATE_STOPPED;
	if (!device_has_target(device))
		return 0;
	if (!table->has_target) {
		mounts_init(&table->mounts);
		mounts_follow(&table->mounts, device->info.target_pid, target->pids, target->nr_pids);
	}
	table->has_target = true;

	for (int tries = 0; !tries || (tries < MOST_TRIES && !error && !table->gone &&
				       device_has_released(device, &table->info)); tries++) {
		table->info = device->info;
		reading_free(&reading);
		error = take_reading(table, device, &reading);
		if (look_for_session(table, device))
			return -1;
	}
	if (!error && !table->gone)
		apply_reading(table, &reading);
	return table->gone ? 0 : error;
}

void table_free(struct table *table)
{
	mounts_deinit(&table->mounts);
	vector_for_each(row, &table->rows)
		free(row->name);
	vector_free(&table->rows);
}
