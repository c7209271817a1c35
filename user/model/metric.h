/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The figures that a recording yields, under their public names.  To add one, give
 * it a value in enum field and a row in fields[], and for --metric a row in metrics[].
 */
#ifndef MODEL_METRIC_H
#define MODEL_METRIC_H

#include "base/types.h"

/* Each is a sum over cells. */
enum field {
	FIELD_LOADED,
	FIELD_EVICTED,
	FIELD_RESIDENT,
	FIELD_RELOADED,
	FIELD_USED,
	FIELD_MAYBE_USED,
	FIELD_UNUSED,
	FIELD_ALREADY_CACHED,
	FIELD_MAYBE_ALREADY_CACHED,
	FIELD_MAJOR_FAULTS,
	FIELD_MINOR_FAULTS,
	FIELD_FAULT_WAIT,
	FIELD_ANON,
	FIELD_ANON_RESIDENT,
	FIELD_CPU,
	FIELD_SAMPLES,
	FIELD_PAST_END,
	FIELD_HEAP_LIVE,
	FIELD_HEAP_LIVE_BLOCKS,
	FIELD_HEAP_ALLOCATED,
	FIELD_HEAP_ALLOCATED_BLOCKS,
	FIELD_READ_WAIT,
	FIELD_INITIAL,
	FIELD_INITIAL_EVICTED,
	/* These only serve model_bounds().  They are never in model.fields, so no view has them. */
	FIELD_LOST_LOADED,
	FIELD_LOST_EVICTED,
	FIELD_HEAP_LIVE_VARIANCE,
	FIELD_HEAP_LIVE_BLOCKS_VARIANCE,
	FIELD_HEAP_ALLOCATED_VARIANCE,
	FIELD_HEAP_ALLOCATED_BLOCKS_VARIANCE,
	NR_FIELDS
};

#define FIELD_BIT(field) (1U << (field))
_Static_assert(NR_FIELDS <= 32, "a set of fields is a u32");

/* Those that depend on seeing each use of a page. */
#define USE_FIELDS	  (FIELD_BIT(FIELD_USED) | FIELD_BIT(FIELD_MAYBE_USED) | FIELD_BIT(FIELD_UNUSED))
#define CACHED_FIELDS	  (FIELD_BIT(FIELD_ALREADY_CACHED) | FIELD_BIT(FIELD_MAYBE_ALREADY_CACHED))
/* Those that only a replay of the events can give. */
#define REPLAYED_FIELDS	  (FIELD_BIT(FIELD_RELOADED) | USE_FIELDS | CACHED_FIELDS)
#define PAGE_CACHE_FIELDS (FIELD_BIT(FIELD_LOADED) | FIELD_BIT(FIELD_EVICTED) | \
			   FIELD_BIT(FIELD_RESIDENT) | REPLAYED_FIELDS)
#define FAULT_FIELDS	  (FIELD_BIT(FIELD_MAJOR_FAULTS) | FIELD_BIT(FIELD_MINOR_FAULTS) | \
			   FIELD_BIT(FIELD_FAULT_WAIT))
#define WAIT_FIELDS	  (FIELD_BIT(FIELD_FAULT_WAIT) | FIELD_BIT(FIELD_READ_WAIT))
#define INITIAL_FIELDS	  (FIELD_BIT(FIELD_INITIAL) | FIELD_BIT(FIELD_INITIAL_EVICTED))
#define ANON_FIELDS	  (FIELD_BIT(FIELD_ANON) | FIELD_BIT(FIELD_ANON_RESIDENT))
#define HEAP_LIVE_FIELDS  (FIELD_BIT(FIELD_HEAP_LIVE) | FIELD_BIT(FIELD_HEAP_LIVE_BLOCKS))
#define HEAP_FIELDS	  (HEAP_LIVE_FIELDS | FIELD_BIT(FIELD_HEAP_ALLOCATED) | \
			   FIELD_BIT(FIELD_HEAP_ALLOCATED_BLOCKS))

enum unit {
	UNIT_BYTES,
	UNIT_COUNT,
	UNIT_NANOSECONDS,
};

enum field_scope {
	SCOPE_ANY_FILE,
	SCOPE_REGULAR_FILE,	/* null in the rows of other kinds */
	SCOPE_NO_FILE,		/* absent from file rows */
};

struct field_info {
	const char *name;	/* in JSON */
	enum unit unit;
	enum field_scope scope;
	u32 seen;		/* a recording has the field if it has one of these SEEN_* bits */
	u32 maybe;		/* FIELD_BIT()s of what the true figure may also include */
	bool can_fall;		/* a later event can lower it */
	enum field variance;	/* of an estimate: the field that sums its variance; else 0 */
	u32 variance_shift;	/* ...which is that of the figure over 2^this, so that it fits */
};

/* What --metric chooses: the sum of one or more fields. */
struct metric {
	const char *name;
	const char *meaning;
	enum unit unit;
	u32 fields;		/* FIELD_BIT()s */
};

extern const struct field_info fields[NR_FIELDS];
extern const struct metric metrics[];	/* the last has no name */

/* Returns NULL for an unknown name. */
const struct metric *metric_find(const char *name);
u64 metric_value(const struct metric *metric, const u64 values[NR_FIELDS]);

#endif
