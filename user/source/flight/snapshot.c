// SPDX-License-Identifier: GPL-2.0
#include "source/flight/snapshot.h"

#include <string.h>
#include <zlib.h>

#include "base/cursor.h"
#include "base/message.h"

#define MIN_PAGE_SIZE	(4U << 10)
#define MAX_PAGE_SIZE	(256U << 10)

/* From the worst to the best. */
enum slot_state {
	SLOT_EMPTY,
	SLOT_NOISE,
	SLOT_TORN,
	SLOT_WHOLE,
};

struct slot {
	enum slot_state state;
	struct pagetrail_snapshot_frame frame;
	const u8 *data;
};

/* A copy, as nothing says that the region's is aligned.  Our machines are little-endian. */
static bool take(struct cursor *in, void *out, size_t size)
{
	const u8 *bytes = cursor_take(in, size);

	if (bytes)
		memcpy(out, bytes, size);
	return bytes;
}

static bool is_zero(const u8 *data, size_t size)
{
	return !size || (!data[0] && !memcmp(data, data + 1, size - 1));
}

static struct slot examine(const u8 *data, size_t size)
{
	const size_t start = offsetof(struct pagetrail_snapshot_frame, size);
	struct cursor in = cursor_over(data, size);
	struct slot slot = { .data = data };

	if (!take(&in, &slot.frame, sizeof(slot.frame)) ||
	    slot.frame.magic != PAGETRAIL_SNAPSHOT_MAGIC)
		slot.state = is_zero(data, size) ? SLOT_EMPTY : SLOT_NOISE;
	else if (slot.frame.size < sizeof(slot.frame) || slot.frame.size > size ||
		 slot.frame.checksum != crc32(0, data + start, slot.frame.size - start))
		slot.state = SLOT_TORN;
	else
		slot.state = SLOT_WHOLE;
	return slot;
}

#define has_nul(array) memchr(array, '\0', sizeof(array))

static bool parse_header(struct cursor *in, struct pagetrail_snapshot *header)
{
	return take(in, header, sizeof(*header)) && header->page_size >= MIN_PAGE_SIZE &&
	       header->page_size <= MAX_PAGE_SIZE && !(header->page_size & (header->page_size - 1)) &&
	       header->start_ns <= header->time_ns && header->other.kind == PAGETRAIL_KIND_OTHER &&
	       has_nul(header->machine) && has_nul(header->release) && has_nul(header->command);
}

static bool parse_event(struct cursor *in, struct pagetrail_snapshot_event *saved)
{
	const struct pagetrail_record *header = &saved->event.header;

	return take(in, saved, sizeof(*saved)) && header->size == sizeof(saved->event) &&
	       header->type >= PAGETRAIL_RECORD_ADD && header->type <= PAGETRAIL_RECORD_FAULT &&
	       !saved->event.kernel_stack && has_nul(saved->comm);
}

static bool parse_file(struct cursor *in, u32 previous_id, struct snapshot_file *out)
{
	struct pagetrail_snapshot_file row;
	const char *path;

	if (!take(in, &row, sizeof(row)) || row.id <= previous_id ||
	    row.id > 2 * PAGETRAIL_MAX_FILES || row.path_size > PAGETRAIL_PATH_SIZE)
		return false;
	path = (const char *)cursor_take(in, row.path_size);
	*out = (struct snapshot_file){ row.id, row.file, path };
	return path && memchr(path, '\0', row.path_size);
}

static bool parse_body(struct snapshot *snapshot, const struct slot *slot)
{
	struct cursor in = cursor_over(slot->data, slot->frame.size);
	u32 id = PAGETRAIL_FILE_OTHER;

	if (!parse_header(&in, &snapshot->header))
		return false;
	for (u32 i = 0; i < snapshot->header.nr_events; i++)
		if (!parse_event(&in, vector_push(&snapshot->events)))
			return false;
	for (u32 i = 0; i < snapshot->header.nr_files; i++) {
		struct snapshot_file *file = vector_push(&snapshot->files);

		if (!parse_file(&in, id, file))
			return false;
		id = file->id;
	}
	return !cursor_left(&in);
}

/* The better first, and of two whole ones the newer. */
static int compare_slots(const void *left, const void *right)
{
	const struct slot *a = left, *b = right;

	return compare(b->state, a->state) ?: compare(b->frame.sequence, a->frame.sequence);
}

static int explain_failure(const struct slot *best, const char *name)
{
	switch (best->state) {
	case SLOT_EMPTY:
		return fail("%s is empty: no session has written to it since it was last recovered or erased",
			    name);
	case SLOT_NOISE:
		return fail("%s holds only noise: no session wrote to it, or the power was cut, or the bootloader uses that memory",
			    name);
	default:
		return fail("%s holds no whole snapshot, only a torn or damaged one: check that the bootloader leaves that memory alone",
			    name);
	}
}

int snapshot_parse(struct snapshot *snapshot, struct bytes region, const char *name)
{
	const size_t slot_size = region.size / PAGETRAIL_FLIGHT_SLOTS;
	struct slot slots[PAGETRAIL_FLIGHT_SLOTS];

	*snapshot = (struct snapshot){};
	if (!slot_size || region.size > PAGETRAIL_FLIGHT_MAX_SIZE)
		return fail("%s has not the size of a region: copy the reserved memory, whole and alone",
			    name);
	for (size_t i = 0; i < ARRAY_SIZE(slots); i++)
		slots[i] = examine(region.data + i * slot_size, slot_size);
	qsort(slots, ARRAY_SIZE(slots), sizeof(*slots), compare_slots);

	for (size_t i = 0; i < ARRAY_SIZE(slots) && slots[i].state == SLOT_WHOLE; i++) {
		const enum slot_state other = slots[!i].state;

		if (slots[i].frame.version != PAGETRAIL_SNAPSHOT_VERSION)
			return fail("%s holds a snapshot of version %u, and this tool reads %u: use the pagetrail that came with the module that wrote it",
				    name, slots[i].frame.version, PAGETRAIL_SNAPSHOT_VERSION);
		if (parse_body(snapshot, &slots[i])) {
			snapshot->other_is_damaged = other != SLOT_WHOLE && other != SLOT_EMPTY;
			return 0;
		}
		snapshot_free(snapshot);
		slots[i].state = SLOT_TORN;
	}
	return explain_failure(&slots[0], name);
}

void snapshot_free(struct snapshot *snapshot)
{
	vector_free(&snapshot->events);
	vector_free(&snapshot->files);
}

static int compare_id(const void *id, const void *file)
{
	return compare(*(const u32 *)id, ((const struct snapshot_file *)file)->id);
}

const struct snapshot_file *snapshot_find_file(const struct snapshot *snapshot, u32 id)
{
	if (!snapshot->files.count)
		return NULL;
	return bsearch(&id, snapshot->files.items, snapshot->files.count,
		       sizeof(*snapshot->files.items), compare_id);
}
