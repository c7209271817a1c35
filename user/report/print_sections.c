// SPDX-License-Identifier: GPL-2.0
/* The sections of the text report that only some recordings have. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/print.h"
#include "report/users.h"

#define SHOWN_EVICTORS	8
#define SHOWN_CACHED	8
#define SHOWN_SHARERS	4
#define SHOWN_ARCHIVES	4
#define SHOWN_ENTRIES	6
#define SHOWN_REGIONS	8
#define RATE_WIDTH	(FIGURE_WIDTH + 4)

void print_crashes(FILE *out, const struct model *model)
{
	const char *reason = unavailable_reason(model, "crashes");

	if (reason)
		fprintf(out, "\nCrashes are unavailable: %s\n", reason);
	vector_for_each(crash, &model->crashes) {
		const struct model_memory *memory = &crash->memory;
		AUTO_FREE char *how = crash_describe(crash);

		fprintf(out, "\nCrash: %s in pid %u", how, crash->pid);
		if (crash->stack != NO_ID)
			fprintf(out, ", tid %u", crash->tid);
		fprintf(out, ", after %s\n", format_duration(crash->time_ns).text);
		if (memory->address_space)
			fprintf(out, "  with %s of address space, %s anonymous and %s file RSS\n",
				format_size(memory->address_space).text,
				format_size(memory->anon_rss).text,
				format_size(memory->file_rss).text);
		if (crash->stack == NO_ID)
			continue;
		fputs("  ", out);
		print_stack(out, model, crash->stack, 2);
	}
}

static int largest_first(const void *first, const void *second)
{
	const struct model_eviction *a = first, *b = second;

	return compare(b->bytes, a->bytes) ?: compare(a->cause, b->cause) ?:
	       compare(a->pid, b->pid);
}

static void print_causes(FILE *out, const struct selection *selection, bool initial)
{
	const struct model *model = selection->model;
	VECTOR(struct model_eviction) sums = {};
	struct index evictors = {};
	u64 whole = 0, rest = 0;

	vector_for_each(eviction, initial ? &model->initial_evictions : &model->evictions) {
		u32 key[] = { eviction->cause, eviction->pid };
		struct model_eviction sum = *eviction;
		u32 id;

		if (!selection_has_eviction(selection, eviction))
			continue;
		id = index_add(&evictors, key, sizeof(key), NULL);
		sum.bytes += vector_at(&sums, id)->bytes;
		sums.items[id] = sum;
		whole += eviction->bytes;
	}
	vector_sort(&sums, largest_first);
	if (whole)
		fprintf(out, "\nEvictions%s by cause\n", initial ? " of what was cached at the start," : "");
	vector_for_each(sum, &sums) {
		if (sum - sums.items >= SHOWN_EVICTORS) {
			rest += sum->bytes;
			continue;
		}
		fprintf(out, "%*s%*s  %s", FIGURE_WIDTH, format_size(sum->bytes).text, SHARE_WIDTH,
			format_share(sum->bytes, whole).text, cause_names[sum->cause]);
		if (*sum->task)
			print_line(out, ", by %s (pid %u)", sum->task, sum->pid);
		else
			fputc('\n', out);
	}
	if (rest)
		fprintf(out, "%*s%*s  (%zu more)\n", FIGURE_WIDTH, format_size(rest).text,
			SHARE_WIDTH, format_share(rest, whole).text, sums.count - SHOWN_EVICTORS);
	vector_free(&sums);
	index_free(&evictors);
}

void print_evictions(FILE *out, const struct selection *selection)
{
	print_causes(out, selection, false);
	print_causes(out, selection, true);
}

void print_pressure(FILE *out, const struct model *model)
{
	const struct record_pressure *tightest, *last;

	if (!model->pressure.count)
		return;
	tightest = &model->pressure.items[model->tightest].figures;
	last = &model->pressure.items[model->pressure.count - 1].figures;
	fprintf(out, "\nMemory pressure, at its worst after %s\n  room for %s of files",
		format_duration(model->pressure.items[model->tightest].time_ns).text,
		format_size(tightest->room).text);
	if (tightest->limit)
		print_line(out, "; cgroup %s uses %s of its limit of %s", tightest->cgroup,
			   format_size(tightest->usage).text, format_size(tightest->limit).text);
	else
		fputs("; no cgroup's limit applies\n", out);
	if (last->flags & PRESSURE_HAS_STALLS)
		fprintf(out, "  over the recording, some tasks stalled for memory for %s, and all of them for %s\n",
			format_duration(last->some_stall_ns).text, format_duration(last->full_stall_ns).text);
	if (model->consumers.count)
		fprintf(out, "%*s%*s%*s  process\n", FIGURE_WIDTH, "holds", FIGURE_WIDTH, "grew by",
			RATE_WIDTH, "read, wrote");
	vector_for_each(consumer, &model->consumers)
		print_line(out, "%*s%*s%*s  %s (pid %u)", FIGURE_WIDTH, format_size(consumer->held).text,
			   FIGURE_WIDTH, format_size(consumer->grown).text, RATE_WIDTH,
			   format_size(consumer->loaded).text, consumer->name, consumer->pid);
}

static void print_users(FILE *out, const struct model *model, const struct file_users *users)
{
	fprintf(out, "%*s    first loaded by ", FIGURE_WIDTH, "");
	print_process_name(out, &model->processes.items[users->first_loader]);
	for (size_t i = 0; i < min(users->others.count, SHOWN_SHARERS); i++) {
		fputs(i ? ", " : "; also used by ", out);
		print_process_name(out, &model->processes.items[users->others.items[i]]);
	}
	if (users->others.count > SHOWN_SHARERS)
		fprintf(out, " and %zu more", users->others.count - SHOWN_SHARERS);
	fputc('\n', out);
}

void print_shared_files(FILE *out, const struct selection *selection)
{
	struct rows files = group_rows(selection, BY_FILE);
	const struct model *model = selection->model;
	size_t shown = 0;

	for (size_t i = 0; i < files.list.count && files.list.items[i].weight && shown < SHOWN_CACHED; i++) {
		const struct row *file = &files.list.items[i];
		CLEANUP(file_users_free) struct file_users users = file_users_of(&files, file);

		if (users.first_loader == NO_ID || !users.others.count ||
		    model->files.items[file->id].kind != FILE_REGULAR)
			continue;
		if (!shown++)
			fputs("\nFiles that several processes used\n", out);
		print_line(out, "%*s  %s", FIGURE_WIDTH, format_value(selection->metric->unit, file->weight).text,
			   file->name);
		print_users(out, model, &users);
	}
	rows_free(&files);
}

static void print_entries(FILE *out, const struct rows *entries, const struct row *archive)
{
	const struct selection *selection = entries->selection;
	size_t count;
	const struct row *rows = entries_of(entries, archive->id, &count);
	struct figures figures = {};
	u64 rest = archive->weight;
	bool inexact = false;

	print_line(out, "  %s", archive->name);
	for (size_t i = 0; i < min(count, SHOWN_ENTRIES) && rows[i].weight; i++) {
		figures = row_figures(entries, &rows[i]);
		inexact = figures_inexact(&figures, selection->model, selection->metric);
		print_part(out, selection, rows[i].weight, archive->weight, inexact);
		print_line(out, "%s", selection->model->files.items[rows[i].id].entry_name);
		rest -= rows[i].weight;
	}
	if (!rest)
		return;
	print_part(out, selection, rest, archive->weight, inexact);
	fputs("(the rest: --by entry lists all)\n", out);
}

void print_archives(FILE *out, const struct selection *selection)
{
	struct rows files = group_rows(selection, BY_FILE), entries = group_entries(selection);
	size_t shown = 0, count;

	vector_for_each(file, &files.list) {
		const struct row *first = entries_of(&entries, file->id, &count);

		if (!first || !first->weight || shown == SHOWN_ARCHIVES)
			continue;
		if (!shown++)
			fputs("\nInside the largest archives\n", out);
		print_entries(out, &entries, file);
	}
	rows_free(&entries);
	rows_free(&files);
}

static void print_mappers(FILE *out, const struct model *model, u32 file)
{
	size_t count = 0;

	vector_for_each(sharer, &model->sharers) {
		if (sharer->file != file || ++count > SHOWN_SHARERS)
			continue;
		if (count == 1)
			fprintf(out, "%*s    also mapped by ", FIGURE_WIDTH, "");
		else
			fputs(", ", out);
		text_print(out, sharer->name);
		fprintf(out, " (pid %u)", sharer->pid);
	}
	if (count > SHOWN_SHARERS)
		fprintf(out, " and %zu more", count - SHOWN_SHARERS);
	if (count)
		fputc('\n', out);
}

void print_sharers(FILE *out, const struct selection *selection)
{
	struct selection cached = *selection;
	struct figures figures;
	struct rows files;

	cached.metric = metric_find("already-cached");
	if (!metric_available(selection->model, cached.metric) || !selection_weight(&cached))
		return;
	files = group_rows(&cached, BY_FILE);
	fputs("\nUsed, but already cached by someone else\n", out);
	vector_for_each(file, &files.list) {
		if (!file->weight)
			break;
		if (file - files.list.items == SHOWN_CACHED) {
			fprintf(out, "%*s  (more: --metric already-cached --by file lists all)\n",
				FIGURE_WIDTH, "");
			break;
		}
		figures = row_figures(&files, file);
		print_line(out, "%*s  %s", FIGURE_WIDTH,
			   format_figure(&figures, cached.model, cached.metric).text, file->name);
		print_mappers(out, selection->model, file->id);
	}
	rows_free(&files);
}

static void print_rate(FILE *out, s64 rate)
{
	struct figure size = format_size(rate < 0 ? -(u64)rate : (u64)rate);
	char text[sizeof(size.text) + sizeof("+/s")] = "0";

	if (rate)
		snprintf(text, sizeof(text), "%c%s/s", rate < 0 ? '-' : '+', size.text);
	fprintf(out, "%*s", RATE_WIDTH, text);
}

/* @member is where the figure lies in a sample. */
static void print_series(FILE *out, const struct model *model, const char *label, size_t member,
			 s64 rate)
{
	u64 first = 0, peak = 0, last = 0;

	vector_for_each(sample, &model->memory) {
		memcpy(&last, (const char *)sample + member, sizeof(last));
		if (sample == model->memory.items)
			first = last;
		peak = max(peak, last);
	}
	fprintf(out, "  %-*s%*s%*s%*s", LABEL_WIDTH, label, FIGURE_WIDTH, format_size(first).text,
		FIGURE_WIDTH, format_size(peak).text, FIGURE_WIDTH, format_size(last).text);
	if (model->memory.count > 1)
		print_rate(out, rate);
	fputc('\n', out);
}

#define PRINT_SERIES(out, model, label, member) \
	print_series(out, model, label, offsetof(struct model_memory, member), \
		     (model)->growth.member)

static void print_regions(FILE *out, const struct model *model)
{
	if (model->regions.count)
		fprintf(out, "\n%*s%*s%*s%*s  mapping that grew\n", FIGURE_WIDTH, "RSS",
			RATE_WIDTH, "growth", FIGURE_WIDTH, "size", RATE_WIDTH, "growth");
	for (size_t i = 0; i < min(model->regions.count, SHOWN_REGIONS); i++) {
		const struct model_region *region = &model->regions.items[i];

		fprintf(out, "%*s", FIGURE_WIDTH, format_size(region->rss).text);
		print_rate(out, region->rss_rate);
		fprintf(out, "%*s", FIGURE_WIDTH, format_size(region->size).text);
		print_rate(out, region->size_rate);
		print_line(out, "  %s (pid %u)", region->name, region->pid);
	}
}

void print_memory(FILE *out, const struct model *model)
{
	if (model->memory.count) {
		fprintf(out, "\n%-*s%*s%*s%*s%*s\n", LABEL_WIDTH + 2, "Memory",
			FIGURE_WIDTH, "first", FIGURE_WIDTH, "peak", FIGURE_WIDTH, "last",
			RATE_WIDTH, "growth");
		PRINT_SERIES(out, model, "file RSS", file_rss);
		PRINT_SERIES(out, model, "anonymous RSS", anon_rss);
		PRINT_SERIES(out, model, "shared RSS", shared_rss);
		PRINT_SERIES(out, model, "address space", address_space);
	}
	print_regions(out, model);
}
