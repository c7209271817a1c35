// SPDX-License-Identifier: GPL-2.0
/* Which parts of each file were used: by offset, and by ELF section or archive entry. */
#include <inttypes.h>

#include "base/bisect.h"
#include "report/formats.h"
#include "report/print.h"

#define SHOWN_FUNCTIONS	10
#define NUMBER_WIDTH	12

enum state { STATE_USED, STATE_MAYBE_USED, STATE_UNUSED, NR_STATES };

static const char *const state_names[NR_STATES] = { "used", "maybe-used", "unused" };

/* Adjacent pages of one state, entry and section. */
struct run {
	u64 offset;
	u64 size;
	u64 use_ns;
	enum state state;
	u32 entry;
	const struct model_section *section;	/* or NULL */
};

struct part {
	u32 entry;
	const struct model_section *section;
	u64 bytes[NR_STATES];
};

struct listing {
	FILE *out;
	const struct selection *selection;
	const struct model *model;
	u32 file;
	size_t next_section;	/* the first that does not end before the present page */
	VECTOR(struct run) runs;
};

/* A page that was loaded several times counts once, with its best state. */
static enum state state_of(const struct model_range *range)
{
	if (range->used)
		return STATE_USED;
	return range->maybe_used ? STATE_MAYBE_USED : STATE_UNUSED;
}

/* The section that has the most bytes in the page at @from.  Offsets must ascend. */
static const struct model_section *owner_of(struct listing *listing, u64 from)
{
	const struct model *model = listing->model;
	const struct model_section *owner = NULL;
	u64 to = from + model->page_size, most = 0;

	for (size_t i = listing->next_section; i < model->sections.count; i++) {
		const struct model_section *section = &model->sections.items[i];
		u64 start = max(section->offset, from), end = min(section->offset + section->size, to);

		if (section->file != listing->file || start >= to)
			break;
		if (end <= start) {
			listing->next_section += i == listing->next_section;
		} else if (end - start > most) {
			most = end - start;
			owner = section;
		}
	}
	return owner;
}

static void add_page(struct listing *listing, const struct model_range *range, u64 offset)
{
	const struct run page = {
		offset, listing->model->page_size, range->use_ns, state_of(range), range->entry,
		owner_of(listing, offset),
	};
	struct run *last = listing->runs.count ? &listing->runs.items[listing->runs.count - 1] : NULL;

	if (last && last->offset + last->size == offset && last->state == page.state &&
	    last->entry == page.entry && last->section == page.section) {
		last->size += page.size;
		last->use_ns = min(last->use_ns, page.use_ns);
	} else {
		*vector_push(&listing->runs) = page;
	}
}

static void collect_runs(struct listing *listing)
{
	const struct model *model = listing->model;
	u32 file = listing->file;

	listing->next_section = vector_bisect(section, &model->sections, section->file < file);
	for (size_t i = vector_bisect(range, &model->ranges, range->file < file);
	     i < model->ranges.count && model->ranges.items[i].file == file; i++) {
		const struct model_range *range = &model->ranges.items[i];

		if (selection_has_file(listing->selection, finest_file(range)))
			for (u64 done = 0; done < range->size; done += model->page_size)
				add_page(listing, range, range->offset + done);
	}
}

static void print_place(const struct listing *listing, u32 entry,
			const struct model_section *section, const char *otherwise)
{
	if (entry && section)
		print_line(listing->out, "  %s: %s", listing->model->files.items[entry].entry_name,
			   section->name);
	else if (entry || section)
		print_line(listing->out, "  %s",
			   entry ? listing->model->files.items[entry].entry_name : section->name);
	else
		print_line(listing->out, "%s", otherwise);
}

static void print_sums(const struct listing *listing, const struct part *part, const char *otherwise)
{
	bool inexact = listing->selection->inexact[listing->file].fields & USE_FIELDS;

	for (int state = 0; state < NR_STATES; state++)
		fprintf(listing->out, "%*s", NUMBER_WIDTH,
			format_marked(format_size(part->bytes[state]), inexact).text);
	print_place(listing, part->entry, part->section, otherwise);
}

static void print_parts(const struct listing *listing)
{
	VECTOR(struct part) parts = {};
	struct index keys = {};
	struct part whole = {};

	vector_for_each(run, &listing->runs) {
		const uintptr_t key[] = { run->entry, (uintptr_t)run->section };
		struct part *part = vector_at(&parts, index_add(&keys, key, sizeof(key), NULL));

		part->entry = run->entry;
		part->section = run->section;
		part->bytes[run->state] += run->size;
		whole.bytes[run->state] += run->size;
	}
	for (int state = 0; state < NR_STATES; state++)
		fprintf(listing->out, "%*s", NUMBER_WIDTH, state_names[state]);
	fputc('\n', listing->out);
	print_sums(listing, &whole, "  (all)");
	vector_for_each(part, &parts)
		if (parts.count > 1 || part->entry || part->section)
			print_sums(listing, part, "  (the rest)");
	index_free(&keys);
	vector_free(&parts);
}

static bool is_wholly_unused(const struct listing *listing, const struct model_section *function)
{
	u64 at = function->offset, end = at + function->size;

	for (size_t i = vector_bisect(run, &listing->runs, run->offset + run->size <= at);
	     i < listing->runs.count && at < end; i++) {
		const struct run *run = &listing->runs.items[i];

		if (run->offset > at || run->state != STATE_UNUSED)
			break;
		at = run->offset + run->size;
	}
	return at >= end;
}

static void print_functions(const struct listing *listing)
{
	const struct model *model = listing->model;
	size_t shown = 0;

	for (size_t i = vector_bisect(function, &model->large_functions, function->file < listing->file);
	     i < model->large_functions.count && shown < SHOWN_FUNCTIONS; i++) {
		const struct model_section *function = &model->large_functions.items[i];

		if (function->file != listing->file)
			break;
		if (!is_wholly_unused(listing, function))
			continue;
		if (!shown++)
			fprintf(listing->out, "%*s%*s  largest functions in unused pages\n",
				NUMBER_WIDTH, "offset", NUMBER_WIDTH, "bytes");
		print_line(listing->out, "%*" PRIu64 " %*" PRIu64 "  %s", NUMBER_WIDTH,
			   function->offset, NUMBER_WIDTH - 1, function->size, function->name);
	}
}

static void print_runs(const struct listing *listing)
{
	fprintf(listing->out, "%*s%*s%*s%*s\n", NUMBER_WIDTH, "offset", NUMBER_WIDTH, "bytes",
		NUMBER_WIDTH, "state", NUMBER_WIDTH, "first use");
	vector_for_each(run, &listing->runs) {
		fprintf(listing->out, "%*" PRIu64 " %*" PRIu64 "%*s%*s", NUMBER_WIDTH, run->offset,
			NUMBER_WIDTH - 1, run->size, NUMBER_WIDTH, state_names[run->state], NUMBER_WIDTH,
			run->use_ns == NEVER ? "-" : format_duration(run->use_ns).text);
		print_place(listing, run->entry, run->section, "");
	}
}

static void print_file(FILE *out, const struct selection *selection, const struct row *row)
{
	struct listing listing = { out, selection, selection->model, row->id, 0, {} };
	const struct inexact *inexact = &selection->inexact[row->id];
	u64 lost[NR_FIELDS] = {};

	collect_runs(&listing);
	selection_sum_lost(selection, row->id, lost);
	if (!listing.runs.count && !lost[FIELD_LOADED])
		return;
	print_row_name(out, listing.model, BY_FILE, row, 0);
	if (inexact->fields & USE_FIELDS)
		print_line(out, "  " INEXACT_MARK ": not exact: %s", inexact->reason);
	if (lost[FIELD_LOADED])
		fprintf(out, "  %s more was loaded at unknown offsets\n",
			format_size(lost[FIELD_LOADED]).text);
	print_parts(&listing);
	print_functions(&listing);
	print_runs(&listing);
	fputc('\n', out);
	vector_free(&listing.runs);
}

int ranges_write(FILE *out, const struct selection *selection)
{
	struct rows files;

	if (metric_require(selection->model, metric_find("used"), "this recording"))
		return -1;
	files = group_rows(selection, BY_FILE);
	vector_for_each(row, &files.list)
		if (selection->model->files.items[row->id].kind == FILE_REGULAR)
			print_file(out, selection, row);
	rows_free(&files);
	return 0;
}
