/* SPDX-License-Identifier: GPL-2.0 */
/* The figures that a recording yields, under their public names. */
#ifndef MODEL_METRIC_H
#define MODEL_METRIC_H

#include "base/types.h"

/* One JSON field each. */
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
	NR_FIELDS
};

#define FIELD_BIT(field) (1U << (field))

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
	const char *name;
	enum unit unit;
	enum field_scope scope;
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
