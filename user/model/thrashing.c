// SPDX-License-Identifier: GPL-2.0
#include "model/thrashing.h"

#include "base/memory.h"
#include "base/units.h"

#define MOST_SAMPLES	4096
#define MOST_CONSUMERS	16
#define LEAST_TAKEN	(4ULL << 20)

#define SHRINK "shrink it, allow more memory, or mlock() the hot part"

void thrashing_put_pressure(struct tables *tables, const struct record *record)
{
	struct model *model = tables->model;
	struct model_pressure sample = { tables_time(tables, record->time_ns), record->pressure };

	if (model->pressure.count == MOST_SAMPLES)
		return;
	sample.figures.cgroup = model_keep(model, sample.figures.cgroup);
	*vector_push(&model->pressure) = sample;
	if (sample.figures.room <= model->pressure.items[model->tightest].figures.room) {
		model->tightest = model->pressure.count - 1;
		model->consumers.count = 0;
	}
}

void thrashing_put_consumer(struct model *model, const struct record_consumer *consumer)
{
	if (model->tightest + 1 != model->pressure.count || model->consumers.count == MOST_CONSUMERS)
		return;
	*vector_push(&model->consumers) = *consumer;
	model->consumers.items[model->consumers.count - 1].name = model_keep(model, consumer->name);
}

/* The process that reloads the most of @file, or with NO_ID of all files. */
static u32 find_victim(const struct model *model, u32 file)
{
	AUTO_FREE u64 *reloaded = xcalloc(model->processes.count, sizeof(*reloaded));
	u32 victim = 0;

	vector_for_each(cell, &model->cells)
		if (file == NO_ID || cell->file == file)
			reloaded[cell_process(model, cell)] += cell_value(cell, FIELD_RELOADED);
	for (u32 process = 0; process < model->processes.count; process++)
		if (reloaded[process] > reloaded[victim])
			victim = process;
	return victim;
}

/* The distinct pages that were ever in memory, of the files that the victim had to load again. */
static u64 measure_working_set(const struct model *model, u32 victim)
{
	AUTO_FREE bool *needed = xcalloc(model->files.count, sizeof(*needed));
	u64 bytes = 0;

	vector_for_each(cell, &model->cells)
		if (cell_value(cell, FIELD_RELOADED) && cell_process(model, cell) == victim)
			needed[cell->file] = true;
	vector_for_each(cell, &model->cells)
		if (cell->file != NO_ID && needed[cell->file])
			bytes += cell_value(cell, FIELD_INITIAL) + cell_value(cell, FIELD_LOADED) -
				 cell_value(cell, FIELD_RELOADED);
	return bytes;
}

static const char *describe_rival(struct model *model, const struct record_consumer *rival, bool at_limit)
{
	u64 memory = consumer_memory(rival, at_limit);

	if (rival->loaded > memory)
		return model_text(model, "it fitted until %s (pid %u) read or wrote %s of files", rival->name,
				  rival->pid, format_size(rival->loaded).text);
	if (rival->grown < memory / 2)
		return model_text(model, "it would fit, but %s (pid %u) holds %s", rival->name, rival->pid,
				  format_size(memory).text);
	return model_text(model, "it fitted until %s (pid %u) took %s", rival->name, rival->pid,
			  format_size(rival->grown).text);
}

void thrashing_explain(struct model *model, struct model_finding *finding)
{
	const struct record_pressure *tightest;
	const char *where = "";
	u64 working_set, room, taken = 0;
	u32 victim, nr_others = 0;
	bool at_limit;

	finding->advice = "the working set does not fit: " SHRINK;
	if (!model->pressure.count)
		return;
	tightest = &model->pressure.items[model->tightest].figures;
	at_limit = tightest->flags & PRESSURE_AT_LIMIT;
	if (at_limit)
		where = model_text(model, " under the %s limit of %s", format_size(tightest->limit).text,
				   tightest->cgroup);

	victim = find_victim(model, finding->file);
	working_set = measure_working_set(model, victim);
	/* The largest comes first. */
	vector_for_each(consumer, &model->consumers) {
		if (consumer->pid == model->processes.items[victim].pid)
			continue;
		taken += consumer_memory(consumer, at_limit);
		nr_others++;
		if (!finding->rival && consumer_size(consumer, at_limit) >= LEAST_TAKEN)
			finding->rival = consumer;
	}

	room = tightest->room + taken;
	/* Reclaim needs some slack. */
	if (working_set > room - room / 16) {
		finding->rival = NULL;
		finding->advice = model_text(model, "its own working set does not fit: it needs %s of files, and has room for %s%s: " SHRINK,
					     format_size(working_set).text, format_size(room).text, where);
	} else if (finding->rival && consumer_size(finding->rival, at_limit) < taken / 2) {
		finding->advice = model_text(model, "it would fit, but %s (pid %u) and %u more processes took %s together%s: run fewer at once, or allow more memory",
					     finding->rival->name, finding->rival->pid, nr_others - 1,
					     format_size(taken).text, where);
	} else if (finding->rival) {
		finding->advice = model_text(model, "%s%s: limit or move that process, or protect this one with memory.low or mlock()",
					     describe_rival(model, finding->rival, at_limit), where);
	} else {
		finding->advice = model_text(model, "its %s of files would fit%s, and no running process took the memory: look for short-lived ones with -a, and at tmpfs and the kernel's memory",
					     format_size(working_set).text, where);
	}
}
