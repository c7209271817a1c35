// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/survey.h"

#define MAX_FUNCTION_SIZE	(128U << 10)
#define MARK_SPACING		256

struct point {
	u64 entry;
	u64 address;
};

/* The frame at one address, from the stack pointer and from what may be the frame pointer. */
struct sighting {
	u64 address;
	const struct rule *by_sp;
	const struct rule *by_fp;
	bool fp_is_certain;
};

struct surveyor {
	struct observer observer;
	struct survey *survey;
	u64 entry;
	u64 wanted;		/* an address to look at besides those of calls, or 0 */
	u64 end;
	bool frame_varies;
	VECTOR(struct sighting) sightings;
	struct sighting at_switch;
};

static const struct rule *rule_from(struct surveyor *surveyor, const struct machine *machine,
				    u8 base)
{
	struct rule rule;

	if (base == NO_REGISTER || !machine_rule_by_entry(machine, base, &rule))
		return NULL;
	return rule_intern(&surveyor->survey->rules, &rule);
}

static struct sighting sight(struct surveyor *surveyor, const struct path *path)
{
	const struct machine *machine = &path->machine;
	struct sighting sighting = { .address = path->at.address };

	sighting.by_sp = rule_from(surveyor, machine, machine->abi->sp);
	sighting.by_fp = rule_from(surveyor, machine,
				   machine_frame_register(machine, &sighting.fp_is_certain));
	return sighting;
}

static enum verdict at_instruction(struct observer *observer, const struct path *path)
{
	struct surveyor *surveyor = container_of(observer, struct surveyor, observer);
	const struct machine *machine = &path->machine;

	if (path->at.address - surveyor->entry >= MAX_FUNCTION_SIZE)
		return END_PATH;
	if (path->at.address == surveyor->wanted)
		*vector_push(&surveyor->sightings) = sight(surveyor, path);
	/* With its frame taken down, a path is about to be in another function. */
	if (path->had_frame && !machine_has_frame(machine))
		return END_PATH;
	if (path->had_frame)
		surveyor->end = max(surveyor->end, path->at.address + 1);
	surveyor->frame_varies |= machine->sp_was_reset ||
				  machine->registers[machine->abi->sp].kind != PLACE_VALUE;
	return GO_ON;
}

static void at_call(struct observer *observer, const struct path *path)
{
	struct surveyor *surveyor = container_of(observer, struct surveyor, observer);
	struct path after = *path;

	machine_call(&after.machine);
	*vector_push(&surveyor->sightings) = sight(surveyor, &after);
}

static void at_switch(struct observer *observer, const struct path *path)
{
	struct surveyor *surveyor = container_of(observer, struct surveyor, observer);

	if (path->had_frame && !surveyor->at_switch.address)
		surveyor->at_switch = sight(surveyor, path);
}

/* With alloca() the stack pointer does differ between paths, and only a frame pointer holds. */
static const struct rule *choose(const struct surveyor *surveyor, const struct sighting *sighting)
{
	if (sighting->by_fp && (sighting->fp_is_certain || surveyor->frame_varies))
		return sighting->by_fp;
	return sighting->by_sp;
}

static void note_point(struct survey *survey, struct point point, const struct rule *rule)
{
	bool added;

	index_add(&survey->points, &point, sizeof(point), &added);
	if (added)
		*vector_push(&survey->point_rules) = rule;
}

static struct surveyed_function read_function(struct survey *survey, u64 entry,
					      const struct code *at, u64 wanted)
{
	struct surveyor surveyor = {
		.observer = { at_instruction, at_call, at_switch, NULL },
		.survey = survey,
		.entry = entry,
		.wanted = wanted,
	};

	explore(&(struct code){ at->binary, at->abi, entry, at->thumb, false }, &surveyor.observer);
	vector_for_each(sighting, &surveyor.sightings)
		note_point(survey, (struct point){ entry, sighting->address },
			   choose(&surveyor, sighting));
	vector_free(&surveyor.sightings);
	return (struct surveyed_function){ surveyor.end, choose(&surveyor, &surveyor.at_switch) };
}

struct surveyed_function survey_function(struct survey *survey, u64 entry, const struct code *at)
{
	bool added;
	u32 number = index_add(&survey->entries, &entry, sizeof(entry), &added);

	if (added)
		*vector_push(&survey->functions) = read_function(survey, entry, at, 0);
	return survey->functions.items[number];
}

const struct rule *survey_rule(struct survey *survey, u64 entry, const struct code *at)
{
	struct point point = { entry, at->address };
	u32 number;

	survey_function(survey, entry, at);
	/* Only calls are noted unasked, and i386's calls for its own address are not such. */
	if (index_find(&survey->points, &point, sizeof(point)) == NO_ID &&
	    (!at->after_call || at->abi == ABI_I386))
		read_function(survey, entry, at, at->address);
	number = index_find(&survey->points, &point, sizeof(point));
	return number == NO_ID ? NULL : survey->point_rules.items[number];
}

static bool is_prologue(const struct code *at, u64 address, u64 *entry)
{
	struct image *image = at->binary->image;
	const struct isa *isa = code_isa(at);

	return isa->is_prologue(image, address, entry) &&
	       !(isa->is_literal && isa->is_literal(image, address & ~3ULL));
}

/* Searches from @address down to the mark at or below it.  Returns 0 for none. */
static u64 search_to_mark(const struct code *at, u64 address)
{
	u64 entry;

	for (;; address -= code_isa(at)->alignment) {
		if (is_prologue(at, address, &entry))
			return address;
		if (!(address % MARK_SPACING))
			return 0;
	}
}

static u64 search_below_mark(struct survey *survey, const struct code *at, u64 mark)
{
	u64 key = mark | at->thumb;
	bool added;
	u32 number = index_add(&survey->marks, &key, sizeof(key), &added);

	if (added)
		*vector_push(&survey->prologues) = search_to_mark(at, mark - code_isa(at)->alignment);
	return survey->prologues.items[number];
}

bool survey_find_prologue(struct survey *survey, const struct code *at, u64 *address, u64 *entry)
{
	u64 found = search_to_mark(at, *address & -(u64)code_isa(at)->alignment);

	for (u64 mark = *address - *address % MARK_SPACING; !found; mark -= MARK_SPACING) {
		if (at->address - mark >= MAX_FUNCTION_SIZE ||
		    !image_has_code(at->binary->image, mark - 1))
			return false;
		found = search_below_mark(survey, at, mark);
	}
	*address = found;
	return is_prologue(at, found, entry);
}

void survey_deinit(struct survey *survey)
{
	vector_free(&survey->prologues);
	index_free(&survey->marks);
	vector_free(&survey->point_rules);
	index_free(&survey->points);
	vector_free(&survey->functions);
	index_free(&survey->entries);
	index_free(&survey->rules);
}
