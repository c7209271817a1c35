// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include "base/message.h"
#include "model/builder.h"
#include "recording/reader.h"

const char *const cause_names[NR_CAUSES] = {
	[CAUSE_OTHER] = "other",
	[CAUSE_FAULT] = "fault",
	[CAUSE_READ] = "read",
	[CAUSE_WRITE] = "write",
	[CAUSE_ADVICE] = "advice",
	[CAUSE_EXEC] = "exec",
	[CAUSE_READAHEAD] = "readahead",
	[CAUSE_KSWAPD] = "kswapd",
	[CAUSE_RECLAIM] = "reclaim",
	[CAUSE_DROP_CACHES] = "drop_caches",
	[CAUSE_TRUNCATE] = "truncate",
	[CAUSE_PAST_END] = "past_end",
};

const char *const end_reason_names[NR_END_REASONS] = {
	[END_CUT] = "cut",
	[END_TARGET_EXITED] = "target exited",
	[END_TIME_LIMIT] = "time limit",
	[END_INTERRUPTED] = "interrupted",
	[END_SNAPSHOT] = "dump",
	[END_RECOVERED] = "recovered",
	[END_IMPORTED] = "imported",
};

const char *const found_names[NR_FOUND] = {
	[FOUND_NOT] = "",
	[FOUND_RUNNING] = "running",
	[FOUND_AT_FORK] = "at fork",
	[FOUND_AT_EXEC] = "at exec",
	[FOUND_AT_RENAME] = "at rename",
	[FOUND_LATE] = "late",
};

static int build(struct builder *builder, struct reader *reader)
{
	struct record record;

	if (reader->raw)
		return fail("%s is not unwound yet: give it to 'pagetrail report'", reader->path);
	builder->latest_ns = reader_scan_latest(reader);
	while (reader_next(reader, &record))
		if (builder->sink.put(&builder->sink, &record))
			return -1;
	builder_complete(builder);
	return 0;
}

int model_load(struct model *model, const char *path, const struct model_options *options)
{
	CLEANUP(reader_close) struct reader reader = {};
	CLEANUP(builder_deinit) struct builder builder;

	builder_init(&builder, model, path);
	builder.options = *options;
	if (reader_open(&reader, path) || build(&builder, &reader)) {
		model_free(model);
		return -1;
	}
	return 0;
}

bool model_is_reduced(const struct model *model)
{
	return model->unavailable_fields & FIELD_BIT(FIELD_LOADED) && !model_is_sampled(model);
}

bool model_is_sampled(const struct model *model)
{
	return model->fields & FIELD_BIT(FIELD_CPU);
}

void model_free(struct model *model)
{
	vector_free(&model->unavailable);
	vector_free(&model->inexact);
	vector_free(&model->losses);
	vector_free(&model->files);
	vector_free(&model->libraries);
	vector_free(&model->functions);
	vector_free(&model->stacks);
	vector_free(&model->threads);
	vector_free(&model->cells);
	vector_free(&model->spans);
	vector_free(&model->evictions);
	vector_free(&model->memory);
	vector_free(&model->regions);
	vector_free(&model->sharers);
	vector_free(&model->crashes);
	vector_free(&model->findings);
	index_free(&model->strings);
}
