/* SPDX-License-Identifier: GPL-2.0 */
/* Sums a selection's cells into rows, whose values add up to its totals. */
#ifndef REPORT_GROUP_H
#define REPORT_GROUP_H

#include "report/selection.h"

enum grouping {
	BY_FILE,
	BY_FUNCTION,
	BY_LIBRARY,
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

struct row {
	u32 key;		/* equal for equal rows of models that share their ids */
	u32 id;			/* in the model; NO_ID for a marker among libraries */
	const char *name;	/* for a stack, that of its leaf */
	u64 weight;		/* the selection's metric, of @values... */
	u64 total_weight;	/* ...and of @total */
	u64 values[NR_FIELDS];
	u64 total[NR_FIELDS];	/* where inclusive: of every stack that has it, once */
};

struct rows {
	VECTOR(struct row) list;
};

/*
 * The heaviest row comes first, and one with no figure is left out.  A function's
 * or a library's own share is that of the stacks whose innermost user frame, or
 * else whose marker, it is.  CPU time is the innermost frame's, also in the kernel.
 * With --dsos only those libraries' frames count.
 */
struct rows group_rows(const struct selection *selection, enum grouping by);
/* The rows of BY_ENTRY that are entries, each archive's together, and otherwise in that order. */
struct rows group_entries(const struct selection *selection);
/* The first of those that is in @archive, and how many there are. */
const struct row *entries_of(const struct rows *entries, const struct model *model, u32 archive,
			     size_t *count);
void rows_free(struct rows *rows);

enum presence {
	VALUE_ABSENT,		/* the field does not apply to such rows */
	VALUE_NULL,
	VALUE_KNOWN,
};

/* @row may be NULL, to ask about its kind of row. */
enum presence row_presence(const struct model *model, enum grouping by, const struct row *row,
			   enum field field);

void values_add(u64 sum[NR_FIELDS], const u64 values[NR_FIELDS]);

#endif
