// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a recording into a model.  It starts again if the cells become too many, with
 * fewer slices or threads, and once more if the end changes what earlier events mean.
 */
#include "base/message.h"
#include "model/builder.h"
#include "model/events.h"

/* Beside two for each file and each stack. */
#define MAX_CELLS	100000
#define FEW_THREADS	256

/* Returns true if it changed the limits, so that the next reading makes fewer cells. */
static bool lower_limits(struct tables *tables)
{
	const struct model *model = tables->model;

	if (model->cells.count + model->evictions.count + model->initial_evictions.count <=
	    MAX_CELLS + 2 * (model->files.count + model->stacks.count))
		return false;
	if (model->nr_slices > 1) {
		/* The slices so far were too many, so the whole time gets a third of that number. */
		tables->options.nr_slices = max(tables_slice(tables, model->duration_ns) / 3, 1);
		return true;
	}
	if (min(model->threads.count, tables->tasks.limit) <= FEW_THREADS)
		return false;
	tables->tasks.limit = max(min(model->threads.count, tables->tasks.limit) / 4, FEW_THREADS);
	return true;
}

static void start_again(struct builder *builder, struct reader *reader)
{
	struct model *model = builder->tables.model;
	const struct builder old = *builder;

	builder->facts = (struct late_facts){};
	builder_deinit(builder);
	model_free(model);
	builder_init(builder, model, old.name);
	builder->latest_ns = old.latest_ns;
	builder->facts = old.facts;
	builder->tables.options = old.tables.options;
	builder->tables.tasks.limit = old.tables.tasks.limit;
	reader_rewind(reader);
}

static int build(struct builder *builder, struct reader *reader)
{
	struct record record;

	if (reader->raw)
		return fail("%s is not unwound yet: give it to 'pagetrail report'", reader->path);
	builder->latest_ns = reader_scan_latest(reader);
	for (;;) {
		while (reader_next(reader, &record)) {
			if (builder->sink.put(&builder->sink, &record))
				return -1;
			if (!builder->facts.known && lower_limits(&builder->tables))
				start_again(builder, reader);
		}
		if (!builder_look_back(builder))
			break;
		start_again(builder, reader);
	}
	builder_complete(builder);
	return 0;
}

int model_load(struct model *model, const char *path, const struct model_options *options)
{
	CLEANUP(reader_close) struct reader reader = {};
	CLEANUP(builder_deinit) struct builder builder;

	builder_init(&builder, model, path);
	builder.tables.options = *options;
	if (reader_open(&reader, path) || build(&builder, &reader)) {
		model_free(model);
		return -1;
	}
	if (options->events)
		events_keep(model, &reader, &builder.tables);
	return 0;
}
