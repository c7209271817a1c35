/* SPDX-License-Identifier: GPL-2.0 */
/* Sums a selection's cells into rows, whose values add up to its totals. */
#ifndef REPORT_GROUP_H
#define REPORT_GROUP_H

#include "report/selection.h"

enum grouping {
	BY_FILE,
	BY_FUNCTION,
	BY_LIBRARY,
	BY_PROCESS,
	BY_THREAD,
	BY_STACK,
	BY_ENTRY,	/* by file, but with archives split; the archive's own row is the rest */
	NR_GROUPINGS
};

struct grouping_info {
	const char *name;	/* as --by takes it */
	const char *plural;	/* the JSON key */
	bool inclusive;		/* rows have a total beside their own share */
};

extern const struct grouping_info groupings[NR_GROUPINGS];

static inline bool rows_are_files(enum grouping by)
{
	return by == BY_FILE || by == BY_ENTRY;
}

static inline bool rows_are_tasks(enum grouping by)
{
	return by == BY_PROCESS || by == BY_THREAD;
}

/* It is small, as there may be one for each of a million files: row_figures() has the rest. */
struct row {
	u32 key;		/* equal for equal rows of models that share their ids */
	u32 id;			/* in the model; NO_ID for a marker among libraries */
	u32 first_cell;		/* in selection.cells, or NO_ID */
	u32 total;		/* in rows.totals, or NO_ID */
	const char *name;	/* for a stack, that of its leaf */
	u64 weight;		/* the selection's metric, of its own cells... */
	u64 total_weight;	/* ...and, where inclusive, of every stack that has it, once */
};

struct rows {
	const struct selection *selection;
	enum grouping by;
	VECTOR(struct row) list;
	u32 *next_cell;		/* by position in selection.cells: the next one of its row */
	VECTOR(struct figures) totals;
};

/* @place is a position in selection.cells. */
#define row_for_each_cell(place, rows, row) \
	for (u32 place = (row)->first_cell; (place) != NO_ID; (place) = (rows)->next_cell[place])

/*
 * The heaviest row comes first, and one with no figure is left out.  A function's
 * or a library's own share is that of the stacks whose innermost user frame, or
 * else whose marker, it is.  CPU time is the innermost frame's, also in the kernel.
 * With --dsos only those libraries' frames count.
 */
struct rows group_rows(const struct selection *selection, enum grouping by);
/* The rows of BY_ENTRY that are entries.  Their key is their archive, which sorts them first. */
struct rows group_entries(const struct selection *selection);
/* The first of those that is in @archive, and how many there are. */
const struct row *entries_of(const struct rows *entries, u32 archive, size_t *count);
void rows_free(struct rows *rows);

/* The sum of the row's own cells. */
struct figures row_figures(const struct rows *rows, const struct row *row);
/* Of an inclusive row, the sum of every stack that has it. */
struct figures row_total(const struct rows *rows, const struct row *row);
/* Makes @rest, which starts as rows_rest(), the sum of one more row. */
struct figures rows_rest(const struct rows *rows);
void rows_add_to_rest(const struct rows *rows, struct figures *rest, const struct row *row);

enum presence {
	VALUE_ABSENT,		/* the field does not apply to such rows */
	VALUE_NULL,
	VALUE_KNOWN,
};

/* @row and @values may be NULL, to ask about that kind of row. */
enum presence row_presence(const struct model *model, enum grouping by, const struct row *row,
			   const u64 values[NR_FIELDS], enum field field);

#endif
