// SPDX-License-Identifier: GPL-2.0
/* Stacks and call paths as text, the innermost frame first. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/call_path.h"
#include "report/frames.h"
#include "report/names.h"
#include "report/print.h"

#define LINE_WIDTH	100
#define SEPARATOR	" < "

#define EXPLAINED_FILES	5
#define FEWEST_PATHS	3
#define MOST_PATHS	6
/* A file or a path below one part in this many is not worth the lines. */
#define NEGLIGIBLE	100

struct chain {
	FILE *out;
	int indent;
	size_t column;		/* in bytes, which no character is wider than; 0 at first */
};

static void chain_add(struct chain *chain, const char *name, const char *suffix)
{
	size_t width = strlen(name) + strlen(suffix);

	if (!chain->column) {
		chain->column = chain->indent;
	} else if (chain->column + strlen(SEPARATOR) + width > LINE_WIDTH) {
		chain->column = fprintf(chain->out, "\n%*s" SEPARATOR, chain->indent - 1, "") - 1;
	} else {
		chain->column += fprintf(chain->out, SEPARATOR);
	}
	text_print(chain->out, name);
	fputs(suffix, chain->out);
	chain->column += width;
}

void print_stack(FILE *out, const struct model *model, u32 stack, int indent)
{
	struct chain chain = { .out = out, .indent = indent };

	for (; stack != NO_ID; stack = model->stacks.items[stack].parent) {
		const struct model_function *function = stack_function(model, stack);

		chain_add(&chain, function->name, function->kind == FRAME_KERNEL ? "_[k]" : "");
	}
	fputc('\n', out);
}

struct path {
	u32 cause;
	struct call_path calls;
};

struct path_weight {
	const struct path *path;
	u32 arrival;
	u64 weight;
};

static void print_path(FILE *out, const struct model *model, const struct path *path)
{
	struct chain chain = { .out = out, .indent = FIGURE_WIDTH + SHARE_WIDTH + 2 };
	const char *cause = path->cause == CAUSE_OTHER ? "" : cause_names[path->cause];

	if (!model_is_sampled(model))
		chain.indent += fprintf(out, "%-9s ", cause);
	for (u32 i = 0; i < path->calls.nr_steps; i++) {
		const struct path_step *step = &path->calls.steps[i];
		AUTO_FREE char *name = NULL;

		if (step->function == NO_ID) {
			chain_add(&chain, path_name(model->libraries.items[step->library].path),
				  ANY_OFFSET);
		} else {
			name = function_short_name(model->functions.items[step->function].name);
			chain_add(&chain, name, "");
		}
		if (step->is_before_gap)
			chain_add(&chain, "...", "");
	}
	fputc('\n', out);
}

static int heaviest_first(const void *first, const void *second)
{
	const struct path_weight *a = first, *b = second;

	return compare(b->weight, a->weight) ?: compare(a->arrival, b->arrival);
}

void print_part(FILE *out, const struct selection *selection, u64 part, u64 whole, bool inexact)
{
	fprintf(out, "%*s%*s  ", FIGURE_WIDTH,
		format_marked(format_value(selection->metric->unit, part), inexact).text,
		SHARE_WIDTH, format_share(part, whole).text);
}

static void print_file_name(FILE *out, const struct selection *selection, const char *name,
			    const struct figures *figures)
{
	const struct metric *metric = selection->metric;
	struct bounds bounds = figures_bounds(figures, selection->model, metric);

	if (bounds.reason)
		print_line(out, "  %s (%s %s)", name, metric->name,
			   format_bounds(metric->unit, metric_value(metric, figures->values),
					 bounds).text);
	else
		print_line(out, "  %s", name);
}

/* @file is NO_ID for what belongs to none. */
static void explain_file(FILE *out, const struct selection *selection, u32 file,
			 struct figures figures)
{
	u64 whole = metric_value(selection->metric, figures.values), rest = whole;
	VECTOR(struct path_weight) paths = {};
	struct index known = {};
	size_t shown = 0;
	bool inexact;

	if (file != NO_ID)
		print_file_name(out, selection, selection->model->files.items[file].path, &figures);
	/* What was lost of this file may belong to any of its paths. */
	selection_sum_lost(selection, file, figures.lost);
	inexact = figures_inexact(&figures, selection->model, selection->metric);

	vector_for_each(cell, &selection->cells) {
		u64 weight = (*cell)->file == file ? cell_weight(*cell, selection->metric) : 0;
		struct path_weight *sum;
		struct path path;
		u32 id;

		if (!weight)
			continue;
		path = (struct path){ (*cell)->cause, call_path_find(selection->model, (*cell)->stack) };
		id = index_add(&known, &path, sizeof(path), NULL);
		sum = vector_at(&paths, id);
		*sum = (struct path_weight){ index_key(&known, id), id, sum->weight + weight };
	}
	vector_sort(&paths, heaviest_first);

	vector_for_each(path, &paths) {
		if (shown == MOST_PATHS || (shown >= FEWEST_PATHS && rest < whole / 3) ||
		    (shown && path->weight < whole / NEGLIGIBLE))
			break;
		print_part(out, selection, path->weight, whole, inexact);
		print_path(out, selection->model, path->path);
		rest -= path->weight;
		shown++;
	}
	if (rest) {
		print_part(out, selection, rest, whole, inexact);
		fprintf(out, "(%s more)\n", format_count(paths.count - shown).text);
	}
	vector_free(&paths);
	index_free(&known);
}

void print_call_paths(FILE *out, const struct selection *selection)
{
	struct rows files = group_rows(selection, BY_FILE);

	if (!metric_has_files(selection->metric) && selection_weight(selection)) {
		fputs("\nThe heaviest call paths, innermost first\n", out);
		explain_file(out, selection, NO_ID, selection->totals);
	}
	for (size_t i = 0; i < min(files.list.count, EXPLAINED_FILES); i++) {
		const struct row *file = &files.list.items[i];

		if (!file->weight || file->weight < files.list.items[0].weight / NEGLIGIBLE)
			break;
		if (!i)
			fputs("\nCall paths behind the largest files, innermost first\n", out);
		explain_file(out, selection, file->id, row_figures(&files, file));
	}
	rows_free(&files);
}
