// SPDX-License-Identifier: GPL-2.0
#include "targets.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text_file.h"
#include "code.h"
#include "input.h"
#include "recording/chunk.h"
#include "recording/reader.h"
#include "recording/writer.h"
#include "report/report.h"
#include "report/saved_plan.h"
#include "source/flight/convert.h"
#include "source/heap/blocks.h"
#include "source/heap/ring.h"
#include "source/import/import.h"
#include "source/import/inode_table.h"
#include "symbolize/finish.h"
#include "symbolize/symbols/kernel_map.h"
#include "symbolize/symbols/perf_map.h"
#include "symbolize/symbols/zip.h"

#define RING_SIZE	8192
#define KERNEL_TEXT	0xffffffff9a000000

/* The input's size chooses the view, so that every one gets its turn. */
static bool report_input(size_t choice)
{
	/* With a sysroot that is empty, no path in the input leads to a file of this machine. */
	const struct finish_options finishing = { .sysroot = input_folder };
	struct report_options options = { .format = choice % NR_FORMATS };
	struct model_options needs = report_needs(options.format);
	CLEANUP(model_free) struct model model = {};
	const char *path = input_path;
	struct reader reader;
	FILE *out;

	if (reader_open(&reader, path))
		return false;
	if (reader.raw)
		path = finished_path;
	reader_close(&reader);
	if ((path == finished_path && finish_recording(input_path, path, &finishing)) ||
	    model_load(&model, path, &needs) || report_resolve(&options, &model))
		return false;

	out = fopen("/dev/null", "we");
	if (!out)
		die("cannot open /dev/null");
	report_write(out, &model, &options);
	fclose(out);
	return true;
}

static bool report_written(struct writer *writer, int error, size_t choice)
{
	error = error ?: writer_flush(writer);
	close(writer->fd);
	writer_deinit(writer);
	return !error && report_input(choice);
}

/* Without the magic, the input is one chunk's records: no mutation passes a checksum. */
static bool parse_recording(struct bytes input)
{
	struct writer writer;

	if (input.size >= RECORDING_MAGIC_SIZE &&
	    !memcmp(input.data, RECORDING_MAGIC, RECORDING_MAGIC_SIZE)) {
		close(store_input(input));
		return report_input(input.size);
	}
	writer_init(&writer, create_input(), WRITE_FAST);
	buffer_append(&writer.records, input.data, input.size);
	return report_written(&writer, 0, input.size);
}

static bool parse_perf_data(struct bytes input)
{
	FILE *file = input.size ? fmemopen((void *)input.data, input.size, "r") : NULL;
	struct writer writer;
	int error;

	if (!file)
		return false;
	writer_init(&writer, create_input(), WRITE_FAST);
	error = import_file(file, &(struct source_options){ .input = "input" }, &writer.sink);
	fclose(file);
	return report_written(&writer, error, input.size);
}

static bool parse_zip(struct bytes input)
{
	int fd = store_input(input);
	struct zip zip = {};
	bool found = false;

	if (zip_init(&zip, fd, input.size)) {
		for (size_t i = 0; i < min(zip.entries.count, MAX_LOOKUPS); i++) {
			const struct zip_entry *entry = zip_locate(&zip, i);

			if (entry->size && entry->start + entry->size > input.size)
				abort();
			found |= zip_entry_at(&zip, entry->start) &&
				 zip_entry_named(&zip, zip_name(&zip, entry));
		}
	}
	zip_deinit(&zip);
	close(fd);
	return found;
}

static bool parse_perf_map(struct bytes input)
{
	CLEANUP(buffer_free) struct buffer text = {};
	struct symbol_list list = {};
	bool found = false;

	buffer_append(&text, input.data, input.size);
	*buffer_reserve(&text, 1) = '\0';
	text_normalize(&text);
	perf_map_parse(&list, (char *)text.data);
	for (size_t i = 0; i < min(list.symbols.count, MAX_LOOKUPS); i++) {
		const struct listed_symbol *symbol = symbol_list_find(&list, list.symbols.items[i].start);

		found |= symbol && *symbol_list_name(&list, symbol);
	}
	symbol_list_free(&list);
	return found;
}

static bool parse_kernel_map(struct bytes input)
{
	CLEANUP(kernel_map_free) struct kernel_map map = {};
	bool found = false;

	close(store_input(input));
	if (kernel_map_load(&map, input_path, "_stext", input.size % 2 ? 0 : KERNEL_TEXT))
		return false;
	for (size_t i = 0; i < min(map.symbols.count, MAX_LOOKUPS); i++) {
		const char *name = kernel_map_name(&map, map.symbols.items[i].address + map.slide + 1);

		found |= name && *name;
	}
	return found;
}

static bool parse_inode_table(struct bytes input)
{
	CLEANUP(inode_table_free) struct inode_table table = {};

	close(store_input(input));
	return !inode_table_read(&table, input_path) && table.rows.count;
}

/* The input is the first slot, with its size and checksum put right.  The second is empty. */
static bool parse_snapshot(struct bytes input)
{
	const size_t summed = offsetof(struct pagetrail_snapshot_frame, size);
	size_t slot_size = max(DIV_ROUND_UP(input.size, 8) * 8, PAGETRAIL_FLIGHT_MIN_SIZE / 2);
	AUTO_FREE u8 *region = xcalloc(PAGETRAIL_FLIGHT_SLOTS, slot_size);
	struct pagetrail_snapshot_frame *frame = (struct pagetrail_snapshot_frame *)region;
	CLEANUP(snapshot_free) struct snapshot snapshot = {};
	struct writer writer;

	if (input.size < sizeof(*frame))
		return false;
	memcpy(region, input.data, input.size);
	frame->size = input.size;
	frame->checksum = crc32(0, region + summed, input.size - summed);
	if (snapshot_parse(&snapshot, (struct bytes){ region, PAGETRAIL_FLIGHT_SLOTS * slot_size },
			   "input"))
		return false;
	writer_init(&writer, create_input(), WRITE_FAST);
	return report_written(&writer, snapshot_convert(&snapshot, &writer.sink), input.size / 8);
}

/* The input is a ring's header and data, again and again, as a process could overwrite them. */
static bool parse_heap_ring(struct bytes input)
{
	const size_t whole = sizeof(struct heap_ring) + RING_SIZE;
	struct writer writer;
	struct heap_output output = { &writer.sink, .interval = input.size % 2 ? 1 : 4096, .page_size = 4096 };
	struct heap_blocks blocks = { &output, .program = 1, .pid = 1, .abi = input.size / 2 % NR_ABIS };
	int fd = create_input(), error;
	struct ring_reader ring;

	if (ring_map(&ring, fd, RING_SIZE) || unlink(input_path) || close(fd))
		die("cannot map %s", input_path);
	writer_init(&writer, create_input(), WRITE_FAST);
	error = writer_put(&writer, &(struct record){
		.type = RECORD_INFO,
		.info = { .raw = true, .seen = SEEN_HEAP, .page_size = 4096, .machine = "", .kernel = "", .command = "" },
	});
	for (size_t at = 0; at < input.size; at += whole) {
		memcpy(ring.shared, input.data + at, min(input.size - at, whole));
		ring_begin(&ring);
		for (struct heap_message *message; (message = ring_next(&ring, input.size - at <= whole));)
			error |= heap_blocks_take(&blocks, message);
	}
	error |= heap_blocks_flush(&blocks, UINT64_MAX);
	heap_blocks_deinit(&blocks);
	stack_changes_deinit(&output.stacks);
	ring_unmap(&ring);
	return report_written(&writer, error, input.size / 8) && output.nr_samples && !ring.damaged;
}

/* The input gets its checksum. */
static bool parse_plan(struct bytes input)
{
	CLEANUP(buffer_free) struct buffer whole = {};
	CLEANUP(plan_free) struct plan plan = {};

	buffer_append(&whole, input.data, input.size);
	buffer_uint(&whole, crc32(0, whole.data, whole.size), sizeof(u32));
	close(store_input((struct bytes){ whole.data, whole.size }));
	if (plan_load(&plan, input_path))
		return false;
	plan_complete(&plan, UINT64_MAX);
	return plan.bytes;
}

const struct fuzz_target fuzz_targets[] = {
	{ "recording", parse_recording },
	{ "perf-data", parse_perf_data },
	{ "exidx", parse_exidx },
	{ "zip", parse_zip },
	{ "perf-map", parse_perf_map },
	{ "inode-table", parse_inode_table },
	{ "snapshot", parse_snapshot },
	{ "heap-ring", parse_heap_ring },
	{ "plan", parse_plan },
	{ "kernel-map", parse_kernel_map },
	{ "elf", parse_elf },
	{ "go", parse_go },
	{ "dex", parse_dex },
	{ "art-list", parse_art_list },
	{}
};
