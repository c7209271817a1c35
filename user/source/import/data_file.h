/* SPDX-License-Identifier: GPL-2.0 */
/* The container that perf and simpleperf write: a header, events, records and features. */
#ifndef SOURCE_IMPORT_DATA_FILE_H
#define SOURCE_IMPORT_DATA_FILE_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/index.h"
#include "source/perf/decode.h"

#define PERF_MAGIC_SIZE		8

enum perf_feature {
	PERF_FEATURE_TRACING_DATA = 1,
	PERF_FEATURE_BUILD_IDS,
	PERF_FEATURE_RELEASE = 4,
	PERF_FEATURE_MACHINE = 6,
	PERF_FEATURE_COMMAND = 11,
	PERF_FEATURE_EVENTS,
	PERF_FEATURE_DIRECTORY = 24,
	PERF_FEATURE_CLOCK = 29,
	/* simpleperf's */
	PERF_FEATURE_FILES = 128,
	PERF_FEATURE_META,
	PERF_FEATURE_FILE_MESSAGES = 132,
	PERF_FEATURE_FIRST_RECORDS = 134,
	NR_PERF_FEATURES = 256
};

struct perf_data {
	const char *path;
	FILE *file;
	u64 size;
	u64 records_start;
	u64 records_size;
	bool is_pipe;
	bool is_simpleperf;

	/* What a file has in its header, a pipe has among its records: see perf_data_scan(). */
	VECTOR(struct perf_attr) events;
	struct index ids;
	VECTOR(u32) event_of_id;
	struct buffer features[NR_PERF_FEATURES];	/* only those named above */
	struct buffer kallsyms;
};

struct perf_visitor {
	/* One of the kernel's records, and the event that wrote it. */
	int (*record)(struct perf_visitor *visitor, const struct perf_record *record, u32 event);
	/* perf has read each ring once more.  May be NULL. */
	int (*round)(struct perf_visitor *visitor);
};

/* Whether a file that starts so is one of perf's, of a kind that we read or not. */
bool perf_data_has_magic(struct bytes start);

/* @path is for messages, and @file stays the caller's.  Close it even after a failure. */
int perf_data_open(struct perf_data *data, const char *path, FILE *file);
/* Visits the records in the file's order, and completes @data from them.  Call it once. */
int perf_data_scan(struct perf_data *data, struct perf_visitor *visitor);
/* Visits them again. */
int perf_data_replay(struct perf_data *data, struct perf_visitor *visitor);
void perf_data_close(struct perf_data *data);

/* The event that has this id, or NO_ID. */
u32 perf_data_event(const struct perf_data *data, u64 id);

static inline struct bytes perf_data_feature(const struct perf_data *data, enum perf_feature feature)
{
	return (struct bytes){ data->features[feature].data, data->features[feature].size };
}

/* Fails, saying that @part is damaged. */
int perf_data_damaged(const struct perf_data *data, const char *part);

#endif
