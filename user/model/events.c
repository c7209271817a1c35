// SPDX-License-Identifier: GPL-2.0
#include "model/events.h"

#include "base/memory.h"

struct open_recording {
	struct event_source source;
	struct reader reader;
	struct tables tables;
};

static void close_recording(struct event_source *source)
{
	struct open_recording *recording = container_of(source, struct open_recording, source);

	reader_close(&recording->reader);
	tables_deinit(&recording->tables);
	free(recording);
}

void events_keep(struct model *model, struct reader *reader, struct tables *tables)
{
	struct open_recording *recording = xcalloc(1, sizeof(*recording));

	tables_shrink(tables);
	*recording = (struct open_recording){ { close_recording }, *reader, *tables };
	*reader = (struct reader){};
	tables_init(tables, model);
	model->events = &recording->source;
}

void model_stream_events(const struct model *model,
			 void (*visit)(void *context, const struct record *event, u32 entry),
			 void *context)
{
	struct open_recording *recording = container_of(model->events, struct open_recording, source);
	const struct entries *entries = &recording->tables.entries;
	struct record record;

	/* The model may have moved since it was loaded.  Translating only reads it. */
	recording->tables.model = (struct model *)model;
	reader_rewind(&recording->reader);
	while (reader_next(&recording->reader, &record)) {
		struct record part = {};

		if (!record_is_event(record.type) || !tables_translate(&recording->tables, &record))
			continue;
		if (record.type != RECORD_ADD && record.type != RECORD_DELETE) {
			visit(context, &record,
			      entries_find(entries, record.event.file, record.event.index, NULL));
			continue;
		}
		while (entries_next_part(entries, &record, &part))
			visit(context, &part, entries_find(entries, part.event.file, part.event.index, NULL));
	}
}
