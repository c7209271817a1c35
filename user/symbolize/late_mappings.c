// SPDX-License-Identifier: GPL-2.0
#include "symbolize/late_mappings.h"

static struct mapped_program *program_of(struct late_mappings *late, u32 pid)
{
	return vector_at(&late->programs, index_add(&late->pids, &pid, sizeof(pid), NULL));
}

static void note_mapping(struct late_mappings *late, const struct record_mapping *mapping, u64 time_ns)
{
	struct mapped_program *program = program_of(late, mapping->pid);

	if (mapping->flags & MAPPING_FIRST) {
		space_clear(&program->known);
		program->has_stack = false;
		program->first_ns = time_ns;
	} else if (mapping->flags & MAPPING_LATE && program->has_stack &&
		   !space_overlaps(&program->known, mapping->start, mapping->end)) {
		const u64 key[] = { mapping->pid, program->first_ns };
		mapping_list *list = vector_at(&late->lists, index_add(&late->firsts, key, sizeof(key), NULL));

		*vector_push(list) = *mapping;
	}
	space_map(&program->known, &(struct region){ .start = mapping->start, .end = mapping->end });
}

void late_mappings_note(struct late_mappings *late, const struct record *record)
{
	if (record->type == RECORD_MAPPING && !(record->mapping.flags & MAPPING_OF_HEAP))
		note_mapping(late, &record->mapping, record->time_ns);
	if (record->type == RECORD_USER_STACK)
		program_of(late, record->user_stack.pid)->has_stack = true;
	if (record->type == RECORD_EXIT)
		space_clear(&program_of(late, record->event.pid)->known);
}

const mapping_list *late_mappings_from(const struct late_mappings *late, u32 pid, u64 time_ns)
{
	const u64 key[] = { pid, time_ns };
	u32 number = index_find(&late->firsts, key, sizeof(key));

	return number == NO_ID ? NULL : &late->lists.items[number];
}

void late_mappings_deinit(struct late_mappings *late)
{
	vector_for_each(program, &late->programs)
		space_clear(&program->known);
	vector_free(&late->programs);
	index_free(&late->pids);
	vector_for_each(list, &late->lists)
		vector_free(list);
	vector_free(&late->lists);
	index_free(&late->firsts);
}
