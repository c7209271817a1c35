// SPDX-License-Identifier: GPL-2.0
/* Stacks and call paths as text, the innermost frame first. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "report/names.h"
#include "report/print.h"

#define LINE_WIDTH	100
#define SEPARATOR	" < "

#define EXPLAINED_FILES	5
#define FEWEST_PATHS	3
#define MOST_PATHS	6
#define STEPS_PER_PATH	10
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

/*
 * The gist of a stack: its innermost user functions.  A run of frames with no
 * symbol is one step, so that a stripped library does not scatter a file's bytes
 * over paths that nobody can tell apart.
 */
struct path {
	u32 cause;
	u32 nr_steps;
	u32 continues;
	struct step {
		u32 function;	/* NO_ID for a run */
		u32 library;
	} steps[STEPS_PER_PATH];
};

struct path_weight {
	const struct path *path;
	u32 arrival;
	u64 weight;
};

/* The C library's way into a program or a thread is the same in every path. */
static bool drop_startup(struct path *path, const struct model_function *function)
{
	static const char *const starters[] = {
		"__libc_start_main", "__libc_init", "start_thread", "__start_thread",
	};
	u32 kept = path->nr_steps;

	for (size_t i = 0; i < ARRAY_SIZE(starters); i++) {
		if (strcmp(function->name, starters[i]) != 0)
			continue;
		while (kept && path->steps[kept - 1].library == function->library)
			kept--;
		/* In a static program, or a fault of the library's own, that is all there is. */
		if (!kept)
			return false;
		memset(&path->steps[kept], 0, (path->nr_steps - kept) * sizeof(*path->steps));
		path->nr_steps = kept;
		return true;
	}
	return false;
}

static struct path find_path(const struct model *model, const struct model_cell *cell)
{
	struct path path = { .cause = cell->cause };

	for (u32 node = cell->stack; node != NO_ID; node = model->stacks.items[node].parent) {
		const struct model_function *function = stack_function(model, node);
		struct step step = { model->stacks.items[node].function, function->library };

		if (function->kind == FRAME_KERNEL)
			continue;
		if (drop_startup(&path, function))
			break;
		if (function_is_unnamed(function))
			step.function = NO_ID;
		if (path.nr_steps && !memcmp(&step, &path.steps[path.nr_steps - 1], sizeof(step)))
			continue;
		if (path.nr_steps == STEPS_PER_PATH) {
			path.continues = true;
			break;
		}
		path.steps[path.nr_steps++] = step;
	}
	return path;
}

static void print_path(FILE *out, const struct model *model, const struct path *path)
{
	struct chain chain = { .out = out, .indent = FIGURE_WIDTH + SHARE_WIDTH + 2 };
	const char *cause = path->cause == CAUSE_OTHER ? "" : cause_names[path->cause];

	if (!model_is_sampled(model))
		chain.indent += fprintf(out, "%-9s ", cause);
	for (u32 i = 0; i < path->nr_steps; i++) {
		const struct step *step = &path->steps[i];

		if (step->function == NO_ID)
			chain_add(&chain, base_name(model->libraries.items[step->library].path),
				  ANY_OFFSET);
		else
			chain_add(&chain, model->functions.items[step->function].name, "");
	}
	if (path->continues)
		chain_add(&chain, "...", "");
	fputc('\n', out);
}

static int heaviest_first(const void *first, const void *second)
{
	const struct path_weight *a = first, *b = second;

	return compare(b->weight, a->weight) ?: compare(a->arrival, b->arrival);
}

void print_part(FILE *out, const struct selection *selection, u64 part, u64 whole)
{
	fprintf(out, "%*s%*s  ", FIGURE_WIDTH, format_value(selection->metric->unit, part).text,
		SHARE_WIDTH, format_share(part, whole).text);
}

/* A @file with no name stands for what belongs to none. */
static void explain_file(FILE *out, const struct selection *selection, const struct row *file)
{
	VECTOR(struct path_weight) paths = {};
	struct index known = {};
	u64 rest = file->weight;
	size_t shown = 0;

	vector_for_each(cell, &selection->cells) {
		u64 weight = metric_value(selection->metric, (*cell)->values);
		struct path_weight *sum;
		struct path path;
		u32 id;

		if ((*cell)->file != file->id || !weight)
			continue;
		path = find_path(selection->model, *cell);
		id = index_add(&known, &path, sizeof(path), NULL);
		sum = vector_at(&paths, id);
		*sum = (struct path_weight){ index_key(&known, id), id, sum->weight + weight };
	}
	vector_sort(&paths, heaviest_first);

	if (file->name)
		print_line(out, "  %s", file->name);
	vector_for_each(path, &paths) {
		if (shown == MOST_PATHS || (shown >= FEWEST_PATHS && rest < file->weight / 3) ||
		    (shown && path->weight < file->weight / NEGLIGIBLE))
			break;
		print_part(out, selection, path->weight, file->weight);
		print_path(out, selection->model, path->path);
		rest -= path->weight;
		shown++;
	}
	if (rest) {
		print_part(out, selection, rest, file->weight);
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
		explain_file(out, selection,
			     &(struct row){ .id = NO_ID, .weight = selection_weight(selection) });
	}
	for (size_t i = 0; i < min(files.list.count, EXPLAINED_FILES); i++) {
		const struct row *file = &files.list.items[i];

		if (!file->weight || file->weight < files.list.items[0].weight / NEGLIGIBLE)
			break;
		if (!i)
			fputs("\nCall paths behind the largest files, innermost first\n", out);
		explain_file(out, selection, file);
	}
	rows_free(&files);
}
